"""Timing, the rows of the table, and the data that several benchmarks use."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Collection
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from evoweight import BagOfWords
from evoweight.data.dataset import Sample
from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.support.checksums import content_digest
from evoweight.support.code_digest import code_digest

ROOT = Path(__file__).parents[1]


class Folders(NamedTuple):
    data: Path
    out: Path
    """It is named after the code, so that nothing is resumed once that has changed."""


class Row(NamedTuple):
    what: str
    ours: str
    peer: str
    result: str
    target: str = ""
    met: str = ""


def parsed(parser: argparse.ArgumentParser, known: Collection[str]) -> tuple[list[str], Folders]:
    """The names that the command line picks among the known ones, and the folders to work in."""
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(known)}")
    parser.add_argument(
        "--out", type=Path, help="keeps results, so that a second run of the same code resumes"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"unknown name: {', '.join(unknown)}")
    if "EVOWEIGHT_TEST_DATA" not in os.environ:
        parser.error("set EVOWEIGHT_TEST_DATA to the folder of data sets; see docs/results.md")
    out = arguments.out or Path(tempfile.mkdtemp(prefix="evoweight-benchmarks-"))
    out /= _digest_of_all_code()[:8]
    out.mkdir(parents=True, exist_ok=True)
    data = Path(os.environ["EVOWEIGHT_TEST_DATA"], "data")
    return arguments.names or list(known), Folders(data.resolve(), out.resolve())


def _digest_of_all_code() -> str:
    def digest(package: Path) -> str:
        files = (file.relative_to(package.parent).with_suffix("") for file in package.rglob("*.py"))
        return code_digest(*(".".join(file.parts) for file in files), root=package.parent)

    configs = (ROOT / f"config/{name}.yaml" for name in ("study", "images"))
    texts = digest(ROOT / "src/evoweight"), digest(ROOT / "benchmarks"), content_digest(*configs)
    return blake2b("".join(texts).encode()).hexdigest()


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Processor time, which on one thread is the wall time less what other programs took."""
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def duration(seconds: float) -> str:
    return (
        f"{1000 * seconds:.3g} ms"
        if seconds < 1
        else f"{seconds:.1f} s"
        if seconds < 100
        else f"{seconds:.0f} s"
    )


def verdict(met: bool) -> str:
    return "yes" if met else "NO"


def speed_up(what: str, ours: float, peer: float, target: float | None = None) -> Row:
    goal = (f"{target:g}x", verdict(peer / ours >= target)) if target else ()
    return Row(what, duration(ours), duration(peer), f"{peer / ours:.2f}x faster", *goal)


def at_most(what: str, ours: float, peer: float, limit: float) -> Row:
    ratio = f"{ours / peer:.2f}x as long"
    return Row(what, duration(ours), duration(peer), ratio, f"{limit:g}x", verdict(ours <= limit * peer))


def search_matrix(folders: Folders, shape: str) -> tuple[np.ndarray, np.ndarray]:
    stored = np.load(folders.data / f"counts/{shape}.npz")
    return stored["counts"], np.unique(stored["labels"], return_inverse=True)[1]


def samples_of(folders: Folders, dataset: str) -> tuple[Sample, ...]:
    sheet = folders.data / f"{dataset}.csv"
    return read_data(sheet, DataSettings(path=str(sheet)))[0].samples


def training_counts(folders: Folders, dataset: str) -> tuple[sparse.csr_array, np.ndarray]:
    """PHOW counts of a data set's training rows, with 12000 terms; made once."""
    samples = [sample for sample in samples_of(folders, dataset) if sample.side == "train"]
    saved = folders.out / f"{dataset}-counts.npz"
    if not saved.exists():
        sparse.save_npz(saved, BagOfWords(n_jobs=-1).fit_transform([sample.path for sample in samples]))
    return sparse.load_npz(saved), np.unique([sample.label for sample in samples], return_inverse=True)[1]

"""Runs the same studies with the release and with this checkout, and compares their results and CPU time."""

import shutil
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from PIL import Image
from skimage import data as photographs

from benchmarks.common import Folders, Row, speed_up
from benchmarks.processes import COMMAND, ROOT, warm_up, workflow_seconds

RELEASE = "da9c9d203ad0b160fcb31c51faaed6f3b5adbf5c"
_RELEASED = ["-c", "import sys, evoweight.cli; sys.exit(evoweight.cli.main())"]
_COMPARED = ("scores", "predictions", "formulas")
_TABLE = ("--ensembles", "--set", "columns.label=last")
# How many times faster each is to be, and its arguments. The demo is each version's own.
STUDIES: dict[str, tuple[float, tuple[str, ...]]] = {
    "33-images": (5, ("{out}/tiles", "--seeds", "1", "--set", "split.train_fraction=0.7")),
    "33-images-5-folds": (5, ("{out}/tiles",)),
    "demo": (4, ()),
    "blood_cells": (2.5, ("{data}/blood_cells.csv",)),
    "kth_tips": (2.5, ("{data}/kth_tips", "--seeds", "1", "--set", r"group_pattern=scale_(\d+)")),
    "skeletons": (1, ("{data}/msr_daily_skeletons", "--seeds", "1")),
    "haberman": (1, ("{data}/uci/haberman.data", *_TABLE)),
}


def _build_release(folder: Path) -> Path:
    """Both use this environment's libraries, so that only our code differs."""
    if not folder.exists():
        archive = folder.with_suffix(".tar")
        subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, folder)
    return folder


def _write_tiles(folder: Path) -> None:
    for name in ("brick", "grass", "gravel"):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for at in range(11):
            top, left = (64 * step for step in divmod(at, 8))
            tile = getattr(photographs, name)()[top : top + 64, left : left + 64]
            Image.fromarray(tile).save(folder / name / f"{at}.png")


def _run(source: Path, name: str, folder: Path, data: Path) -> float:
    arguments = [word.format(data=data, out=folder.parents[1]) for word in STUDIES[name][1]]
    program, demo = ([COMMAND], "evoweight.workflow.quiet") if source == ROOT else (_RELEASED, "snakemake")
    command: list[str | Path] = [*program, "run", *arguments, "--out", folder, "--set", "duplicates=warn"]
    if not arguments:
        command = ["-m", demo, "--snakefile", source / "Snakefile", "--directory", folder]
    return workflow_seconds(folder, *command, "--cores", "1", source=source)


def _differing(release: Path, main: Path) -> list[str]:
    """The counts and tables in which any of the release's values differs. Today's searches are other ones."""

    def is_same(name: str) -> bool:
        then, now = (pd.read_csv(f / f"reports/tables/{name}.csv", dtype=str) for f in (release, main))
        then, now = (table[table.seed.isna()].reset_index(drop=True) for table in (then, now))
        return now.iloc[:, : then.shape[1]].equals(then)

    def has_same_counts(file: Path) -> bool:
        with h5py.File(file) as then, h5py.File(main / file.relative_to(release)) as now:
            return all(np.array_equal(own[:], now[own.name][:]) for own in then["counts"].values())

    are_same = all(map(has_same_counts, release.glob("data/derived/*/*/fold-*/counts.h5")))
    return [*([] if are_same else ["counts"]), *(name for name in _COMPARED if not is_same(name))]


def compared(folders: Folders, names: Iterable[str] = STUDIES) -> Iterator[Row]:
    """A study misses its target if it is too slow, or if its results differ."""
    data, out = folders.data, folders.out / "release"
    _write_tiles(out / "tiles")
    sources = {"release": _build_release(out / "release-code"), "main": ROOT}
    for source in sources.values():
        warm_up(source)
    for name in names:
        print(f"comparing {name}", flush=True)
        # Side by side, since a virtual machine's speed drifts by a tenth from one minute to the next.
        with ThreadPoolExecutor(2) as pool:
            runs = [pool.submit(_run, sources[side], name, out / side / name, data) for side in sources]
        then, now = (run.result() for run in runs)
        row = speed_up(name, now, then, STUDIES[name][0])
        if name == "demo":
            yield row
        elif differing := _differing(*(out / side / name for side in sources)):
            yield row._replace(result=f"{row.result}, other {', '.join(differing)}", met="NO")
        else:
            yield row._replace(result=f"{row.result}, same results")

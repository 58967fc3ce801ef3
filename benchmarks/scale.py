"""Memory and time at sizes beyond the real data, each in a fresh process."""

import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from scipy import sparse

from benchmarks.common import Folders, Row, duration, search_matrix, timed, training_counts, verdict
from evoweight import EvolvedWeighting
from evoweight.data.layout import Layout
from evoweight.data.splits import Splits
from evoweight.encoders.shards import write_shard
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.evaluation.scores import read_scores
from evoweight.methods.weighted import Weighted
from evoweight.support.formats import SPLITS
from evoweight.weighting.schemes import SCHEMES
from evoweight.workflow.stages import gather_features, score
from evoweight.workflow.step import Step

_SAMPLES, _SHARD, _TRAIN = 50_000, 500, 40_000
_FOLD = "0"
_SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
_PROVENANCE = {"id": "", "warnings": []}


def _measured(function: Callable[..., Any], *arguments: Any) -> tuple[float, float]:
    seconds, _ = timed(function, *arguments)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> tuple[float, float]:
    """Its seconds, and its peak in GB."""
    # A forkserver's child starts small; a spawned one would inherit this process's peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
        return fresh.submit(_measured, function, *arguments).result()


def _memory_row(what: str, limit: float, function: Callable[..., Any], *arguments: Any) -> Row:
    seconds, peak = in_fresh_process(function, *arguments)
    return Row(what, duration(seconds), "", f"{peak:.2f} GB", f"{limit:g} GB", verdict(peak < limit))


def _resampled(counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """New rows like real ones: as many counts are non-zero, and no two rows are the same."""
    return np.where(counts > 0, np.maximum(1, rng.poisson(counts * rng.gamma(2, 0.5, counts.shape))), 0)


def _search(folders: Folders) -> None:
    counts, classes = search_matrix(folders, "scenes_1500x2000")
    rng = np.random.default_rng(0)
    rows = rng.integers(len(counts), size=6808)
    search = EvolvedWeighting(
        "paper", settings={"population": 40, "generations": 1}, random_state=0, n_jobs=2
    )
    search.fit(_resampled(counts[rows], rng), classes[rows])


def largest_search(folders: Folders) -> Iterator[Row]:
    yield _memory_row("paper search, 6808x2000, 2 threads, 80 individuals", 2, _search, folders)


def _step(stage: str, inputs: dict[str, list[Path]], output: Path) -> Step:
    return Step(stage, {}, {}, inputs, {"result": [output]})


def many_samples(folders: Folders) -> Iterator[Row]:
    counts, classes = training_counts(folders, "scenes15")
    rng, folder = np.random.default_rng(0), folders.out / "many-samples"
    rows, names = rng.integers(counts.shape[0], size=_SAMPLES), [str(row) for row in range(_SAMPLES)]
    layout = Layout(600, ((2, 2), (4, 4)))
    shards = [folder / f"{start}.h5" for start in range(0, _SAMPLES, _SHARD)]
    for shard in shards:
        part = slice(int(shard.stem), int(shard.stem) + _SHARD)
        if not shard.exists():
            made = sparse.csr_array(_resampled(counts[rows[part]].toarray(), rng).astype(np.int32))
            each = ({"": [made[[row]]]} for row in range(made.shape[0]))
            write_shard(shard, _PROVENANCE, dict.fromkeys(names[part], ""), {"": layout}, [_FOLD], each)
    fold = {"train": list(range(_TRAIN)), "test": list(range(_TRAIN, _SAMPLES))}
    splits, joined, scores = (folder / name for name in ("splits.json", "counts.h5", "scores.h5"))
    drawn = Splits(names, list(map(str, classes[rows])), [""] * _SAMPLES, {_FOLD: fold})
    SPLITS.write_json(splits, _PROVENANCE, vars(drawn))
    step = _step("gather_features", {"splits": [splits], "shards": shards}, joined)
    yield _memory_row(
        f"joining the counts of {_SAMPLES} x 12000", 8, gather_features.main, step, _FOLD, layout
    )
    step = _step("score", {"splits": [splits], f"features/{_FOLD}/words": [joined]}, scores)
    for scheme in ("log-tf", "chi2-map"):
        method, key = Weighted(formula=SCHEMES[scheme]), {"features": "words", "method": scheme}
        yield _memory_row(
            f"scoring them with {scheme}",
            8,
            score.main,
            step,
            key,
            method,
            Classes(),
            [_FOLD],
            False,
            None,
            {},
        )
        scored = read_scores(scores)[_FOLD]
        assert np.mean(scored.predicted == scored.truth) > 0.9


def extraction(folders: Folders) -> Iterator[Row]:
    sheet = pd.read_csv(folders.data / "scenes15.csv").assign(
        path=lambda rows: f"{folders.data}/" + rows.path
    )
    seconds, peaks, sizes = [], [], []
    for rows in (sheet[::10], sheet):
        folder = folders.out / f"extraction-{len(rows)}"
        folder.mkdir(exist_ok=True)
        rows.to_csv(folder / "sheet.csv", index=False)
        (folder / "study.yaml").write_text(yaml.safe_dump({"datasets": {"scenes": {"path": "sheet.csv"}}}))
        command = [sys.executable, "-m", "snakemake", "counts", "-s", str(_SNAKEFILE)]
        subprocess.run(
            [*command, "-c1", "--configfile", "study.yaml"], cwd=folder, check=True, capture_output=True
        )
        logs = (
            log
            for rule in ("sample_descriptors", "count_shard")
            for log in (folder / "logs" / rule).rglob("*.tsv")
        )
        jobs = pd.concat(pd.read_csv(log, sep="\t") for log in logs)
        seconds.append(jobs.s.sum())
        peaks.append(jobs.max_rss.max())
        sizes.append(len(rows))
    what, growth = f"extraction of {sizes[1]} images against {sizes[0]}", seconds[1] / seconds[0]
    yield Row(
        f"{what}: time",
        duration(seconds[1]),
        duration(seconds[0]),
        f"{growth:.1f}x",
        "linear",
        verdict(growth <= 12),
    )
    flat = verdict(peaks[1] <= 1.2 * peaks[0])
    yield Row(
        f"{what}: largest job",
        f"{peaks[1]:.0f} MB",
        f"{peaks[0]:.0f} MB",
        f"{peaks[1] / peaks[0]:.2f}x",
        "flat",
        flat,
    )

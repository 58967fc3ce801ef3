"""What a whole `fit` costs with folds, on the disk, on two cores, and when images are added."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.common import Folders, Row, at_most, duration, samples_of, speed_up, verdict
from benchmarks.processes import COMMAND, fit_with, fitted, warm_up, workflow_seconds
from evoweight.data.splits import Splits
from evoweight.support.formats import MEMO
from evoweight.workflow import paths

_MOST_MB_AN_IMAGE = 0.3


def _megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def _on_the_disk(what: str, out: Path, images: int) -> Row:
    each = _megabytes(out) / images
    target = f"{_MOST_MB_AN_IMAGE} MB", verdict(each <= _MOST_MB_AN_IMAGE)
    return Row(f"the disk for an image of {what}", f"{each:.2f} MB", "", "", *target)


def pace(folders: Folders) -> Iterator[Row]:
    for dataset in ("glas", "blood_cells", "uc_merced", "rbc_fields"):
        (out, seconds), count = (
            fitted(folders.data / f"{dataset}.csv", folders.out),
            len(samples_of(folders, dataset)),
        )
        yield Row(f"fit on {dataset}", duration(seconds), "", str(count))
        yield _on_the_disk(dataset, out, count)


def five_folds(folders: Folders) -> Iterator[Row]:
    """The one split trains on as many rows as a fold does."""
    warm_up()
    outs = [
        fit_with(folders, name, folders.data / "blood_cells.csv", key)
        for name, key in (("five-folds", "split.folds=5"), ("one-split", "split.train_fraction=0.8"))
    ]
    five, one = map(workflow_seconds, outs)
    yield at_most("fit on blood_cells with five folds, against one split", five, one, 2.5)
    yield _on_the_disk("blood_cells with five folds", outs[0], len(samples_of(folders, "blood_cells")))


def two_cores(folders: Folders) -> Iterator[Row]:
    """Wall time, so nothing else may run."""
    warm_up()
    sheet, seconds = folders.data / "uc_merced.csv", []
    for cores in (2, 1):
        shutil.rmtree(folders.out / "fit-uc_merced", ignore_errors=True)
        start = time.monotonic()
        fitted(sheet, folders.out, cores)
        seconds.append(time.monotonic() - start)
    yield speed_up("fit on uc_merced with 2 cores, against 1", seconds[0], seconds[1], 1.8)


def adding(folders: Folders) -> Iterator[Row]:
    """Only the check and the split are run. Every fold trains on new samples, so it is fitted anew."""
    rows = pd.read_csv(folders.data / "plankton.csv")[["path", "label"]].sample(frac=1, random_state=0)
    rows["path"] = [folders.data / path for path in rows.path]
    sheet, out, folds, checked = folders.out / "growing.csv", folders.out / "growing", [], []
    shutil.rmtree(out, ignore_errors=True)
    for count in (round(len(rows) / 1.05), len(rows)):
        rows[:count].to_csv(sheet, index=False)
        command = [COMMAND, "run", sheet, "--out", out, "--", f"data/derived/{sheet.stem}/splits.json"]
        subprocess.run(command, check=True, capture_output=True)
        checked.append(MEMO.read_json(out / paths.INSPECTIONS / f"{sheet.stem}.json")["findings"].keys())
        splits = Splits.read(out / f"data/derived/{sheet.stem}/splits.json")
        folds.append(
            {name: fold for fold in splits.scored_folds for name in splits.rows(fold, "test").samples}
        )
    before, after = folds
    moved = sum(after[name] != fold for name, fold in before.items())
    yield Row(
        "samples of plankton that change their fold when 5% are added", f"{moved} of {len(before)}", "", ""
    )
    decoded, new = len(checked[1] - checked[0]), len(after) - len(before)
    yield Row(
        "those that are decoded for the check",
        str(decoded),
        f"{new} are new",
        "",
        "the new ones",
        verdict(decoded == new),
    )

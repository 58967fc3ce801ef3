"""`evoweight fit` and `predict`, against one process, and against starting Python."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.common import Folders, Row, at_most, samples_of
from benchmarks.processes import COMMAND, fitted, python_seconds, warm_up
from evoweight.support.threads import ONE_BLAS_THREAD

_STARTS = 9
_IN_ONE_PROCESS = """
import sys, pandas, pathlib, evoweight
sheet = pandas.read_csv(sys.argv[1])
sheet["path"] = [pathlib.Path(sys.argv[1]).parent / path for path in sheet.path]
train, test = (sheet[sheet.split == side] for side in ("train", "test"))
evoweight.AutoClassifier().fit(list(train.path), train.label).score(list(test.path), test.label)
"""


def _fit(folders: Folders, dataset: str) -> tuple[float, Path]:
    """Its processor time, and its model."""
    out, seconds = fitted(folders.data / f"{dataset}.csv", folders.out)
    return seconds, out / f"reports/models/{dataset}/best.h5"


def overhead(folders: Folders) -> Iterator[Row]:
    """Side by side, since a virtual machine's speed drifts by a tenth from one minute to the next."""
    warm_up()
    with ThreadPoolExecutor(1) as pool:
        peer = pool.submit(python_seconds, "-c", _IN_ONE_PROCESS, folders.data / "flowers17.csv")
        ours = _fit(folders, "flowers17")[0]
    yield at_most("fit on flowers17, against AutoClassifier's fit and score", ours, peer.result(), 1.25)


def starting(folders: Folders) -> Iterator[Row]:
    model, image = _fit(folders, "uc_merced")[1], samples_of(folders, "uc_merced")[0].path
    commands = [("-c", "import numpy"), (COMMAND, "--help"), (COMMAND, "predict", model, image)]
    # NumPy would otherwise be charged for starting the threads of its BLAS.
    with patch.dict(os.environ, ONE_BLAS_THREAD):
        seconds = [[python_seconds(*command) for command in commands] for _ in range(_STARTS)]
    numpy, helping, predicting = np.median(seconds, axis=0)
    yield at_most("evoweight --help, against importing NumPy", helping, numpy, 2)
    yield at_most("evoweight predict of one image, likewise", predicting, numpy, 8)

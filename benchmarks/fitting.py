"""`evoweight fit` and `predict`, against a pretrained network, one process, and starting Python."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.common import Folders, Row, at_most, duration, samples_of, speed_up, timed
from benchmarks.processes import COMMAND, fitted, python_seconds, warm_up
from evoweight import load_model
from evoweight.descriptors import deep
from evoweight.support.threads import ONE_BLAS_THREAD
from evoweight.workflow.closing import closing_lines

_NETWORK_PASSES, _STARTS = 48, 9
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


def closing(folders: Folders) -> Iterator[Row]:
    """What `fit` prints last, which the README shows."""
    out, seconds = fitted(folders.data / "blood_cells.csv", folders.out)
    printed = closing_lines(out, since=0).strip().replace(str(out), "results")
    yield Row("fit on blood_cells", duration(seconds), "", printed)


def overhead(folders: Folders) -> Iterator[Row]:
    """Side by side, since a virtual machine's speed drifts by a tenth from one minute to the next."""
    warm_up()
    with ThreadPoolExecutor(1) as pool:
        peer = pool.submit(python_seconds, "-c", _IN_ONE_PROCESS, folders.data / "flowers17.csv")
        ours = _fit(folders, "flowers17")[0]
    yield at_most("fit on flowers17, against AutoClassifier's fit and score", ours, peer.result(), 1.25)


def _forward_seconds() -> float:
    """For an image, alone or in a batch, whichever is quicker. Its content does not change the time."""
    import torch

    torch.set_num_threads(1)
    descriptor = deep.Deep()
    network, seconds = descriptor._loaded()._model.cpu(), []
    with torch.inference_mode():
        for batch in (1, 8):
            images = torch.rand(batch, 3, descriptor.side, descriptor.side)
            seconds.append(
                np.median([timed(network, images)[0] for _ in range(_NETWORK_PASSES // batch)]) / batch
            )
    return float(min(seconds))


def against_a_network(folders: Folders) -> Iterator[Row]:
    seconds, file = _fit(folders, "uc_merced")
    images, forward = [sample.path for sample in samples_of(folders, "uc_merced")], _forward_seconds()
    yield speed_up(
        "fit on uc_merced, against DINOv2-small's forward passes", seconds, len(images) * forward, 1
    )
    model, some = load_model(file), images[::10]
    model.predict(some[:1])
    yield speed_up(
        "predicting an image, against one such pass", timed(model.predict, some)[0] / len(some), forward, 3
    )


def starting(folders: Folders) -> Iterator[Row]:
    model, image = _fit(folders, "uc_merced")[1], samples_of(folders, "uc_merced")[0].path
    commands = [("-c", "import numpy"), (COMMAND, "--help"), (COMMAND, "predict", model, image)]
    # NumPy would otherwise be charged for starting the threads of its BLAS.
    with patch.dict(os.environ, ONE_BLAS_THREAD):
        seconds = [[python_seconds(*command) for command in commands] for _ in range(_STARTS)]
    numpy, helping, predicting = np.median(seconds, axis=0)
    yield at_most("evoweight --help, against importing NumPy", helping, numpy, 2)
    yield at_most("evoweight predict of one image, likewise", predicting, numpy, 8)

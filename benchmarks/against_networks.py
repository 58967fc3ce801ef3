"""`fit` and `predict` against DINOv2-small in its fastest precision, and against fine-tuning ResNet-18."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

from benchmarks import rivals
from benchmarks.common import Folders, Row, at_most, samples_of, timed
from benchmarks.processes import COMMAND, fitted, workflow_seconds
from evoweight import load_model

_TIMES_THE_PASSES = {"uc_merced": 1.5, "rbc_fields": 1}


@cache
def _fastest_network() -> tuple[Any, int]:
    """With the size of its batches. Each choice is tried on this processor."""
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    trials = []
    for precision in (torch.float32, torch.bfloat16, torch.float16):
        network = AutoModel.from_pretrained("facebook/dinov2-small", dtype=precision).eval()
        for size in (1, 8):
            images = torch.rand(size, 3, rivals.DINO_SIDE, rivals.DINO_SIDE, dtype=precision)
            with torch.inference_mode():
                trials.append((min(timed(network, images)[0] for _ in range(2)) / size, network, size))
            if trials[-1][0] > 2 * trials[0][0]:
                break
    return min(trials, key=lambda trial: trial[0])[1:]


def _passes(folders: Folders, dataset: str) -> tuple[float, str]:
    """The time of the forward passes alone over all images, and their precision."""
    if not (saved := folders.out / f"passes {dataset}.json").exists():
        import torch

        (network, size), samples, seconds = _fastest_network(), samples_of(folders, dataset), 0.0
        with torch.inference_mode():
            for at in range(0, len(samples), size):
                images = rivals.squares(samples[at : at + size], rivals.DINO_SIDE).to(network.dtype)
                seconds += timed(network, images)[0]
        saved.write_text(json.dumps([seconds, str(network.dtype).removeprefix("torch.")]))
    return tuple(json.loads(saved.read_text()))


def fitting(folders: Folders) -> Iterator[Row]:
    for dataset, times in _TIMES_THE_PASSES.items():
        (passes, precision), sheet = _passes(folders, dataset), folders.data / f"{dataset}.csv"
        tuning, seconds = (
            rivals.measured(rivals.fine_tuned, folders, sheet.name)[1],
            fitted(sheet, folders.out)[1],
        )
        yield at_most(
            f"fit on {dataset}, against DINOv2-small's passes in {precision}", seconds, passes, times
        )
        yield at_most(f"fit on {dataset}, against fine-tuning ResNet-18", seconds, tuning, 0.333)


def predicting(folders: Folders) -> Iterator[Row]:
    for dataset in ("uc_merced", "glas"):
        model = load_model(
            fitted(folders.data / f"{dataset}.csv", folders.out)[0] / f"reports/models/{dataset}/best.h5"
        )
        images = [sample.path for sample in samples_of(folders, dataset)]
        model.predict(images[:1])
        (passes, precision), seconds = _passes(folders, dataset), timed(model.predict, images)[0]
        what = f"predicting an image of {dataset}, against one pass in {precision}"
        yield at_most(what, seconds / len(images), passes / len(images), 0.5)


def deep(folders: Folders) -> Iterator[Row]:
    sheet, out = folders.data / "blood_cells.csv", folders.out / "fit-blood_cells-deep"
    peer = fitted(sheet, folders.out)[1] + _passes(folders, "blood_cells")[0]
    ours = workflow_seconds(
        out, COMMAND, "fit", sheet, "--out", out, "--cores=1", "--set=duplicates=warn", "--deep"
    )
    yield at_most(
        "fit --deep on blood_cells, against its network's passes and fit without it", ours, peer, 1.2
    )

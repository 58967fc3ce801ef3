"""Unfamiliar samples, calibration and heat maps."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Folders, Row, samples_of, verdict
from benchmarks.processes import fitted
from evoweight import AutoClassifier, load_model
from evoweight.data.media.images import load_image
from evoweight.evaluation.calibration import Reliability
from evoweight.methods.heat_maps import heat_map


def _fitted(folders: Folders, name: str) -> Path:
    return fitted(folders.data / f"{name}.csv", folders.out)[0] / "reports"


def _test_rows(folders: Folders, name: str) -> pd.DataFrame:
    return pd.read_csv(_fitted(folders, name) / f"tables/class_scores/{name}.csv")


def unfamiliar(folders: Folders) -> Iterator[Row]:
    for name in ("blood_cells", "uc_merced"):
        own = _test_rows(folders, name).unfamiliar.mean()
        what = f"a model of {name} flags its own test images as unfamiliar"
        yield Row(what, f"{own:.1%}", "", "", "at most 5%", verdict(own <= 0.05))
        model = load_model(_fitted(folders, name) / f"models/{name}/best.h5")
        for other in ("kth_tips", "flowers17"):
            share = model.judged(folders.data / other)[1].mean()
            yield Row(f"it flags {other}", f"{share:.1%}", "", "", "95%", verdict(share >= 0.95))


def calibration(folders: Folders) -> Iterator[Row]:
    for name in ("blood_cells", "flowers17", "uc_merced"):
        rows = _test_rows(folders, name)
        given = rows.filter(like="probability: ").to_numpy(), (rows.truth == rows.predicted).to_numpy()
        error = max(Reliability.of(*given, bins).error for bins in (10, 15))
        what = f"points between probability and accuracy on {name}, on average"
        yield Row(what, f"{100 * error:.1f}", "", "", "5", verdict(error <= 0.05))


def planted(images: list[np.ndarray], patch: np.ndarray, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Put the patch somewhere in each image, and return its top left corners."""
    corners = [tuple(rng.integers(0, np.subtract(image.shape[:2], len(patch)) + 1)) for image in images]
    for image, (top, left) in zip(images, corners, strict=True):
        image[top : top + len(patch), left : left + len(patch)] = patch
    return corners


def peaks_inside(model: object, images: list[np.ndarray], corners: list[tuple[int, int]], side: int) -> int:
    inside = 0
    for image, corner in zip(images, corners, strict=True):
        values = heat_map(model, image).values
        peak = (
            (np.unravel_index(values.argmax(), values.shape) + np.array(0.5)) / values.shape * image.shape[:2]
        )
        inside += ((corner <= peak) & (peak <= np.add(corner, side))).all()
    return inside


def heat_maps(folders: Folders) -> Iterator[Row]:
    """The classes are aerial images with and without a patch, of a fifth of their side."""
    rng, files = np.random.default_rng(0), [sample.path for sample in samples_of(folders, "uc_merced")]
    squares = np.indices((26, 26)) // 4
    patches = {
        "a red square": np.tile([0.85, 0.1, 0.1], (26, 26, 1)),
        "a chequered square": (squares.sum(axis=0) % 2 * 0.6 + 0.2)[..., None],
        "corduroy": load_image(sorted((folders.data / "kth_tips/corduroy").iterdir())[-1])[:26, :26, None],
    }
    for what, patch in patches.items():
        images = [load_image(files[at], 128) for at in rng.permutation(len(files))[:150]]
        corners = planted(images[60:], patch, rng)
        model = AutoClassifier().fit(images[:120], ["without"] * 60 + ["with"] * 60)._model
        inside = peaks_inside(model, images[120:], corners[60:], len(patch))
        yield Row(
            f"the heat map peaks in {what}", f"{inside} of 30", "", "", "9 of 10", verdict(inside >= 27)
        )

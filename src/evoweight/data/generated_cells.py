"""Stained cells that are drawn by a program, so that the difference between their classes is known."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import scipy

Planted = Literal["ratio", "intensity", "texture"]

CONTROL, TREATED = "control", "treated"
LARGER = 1.6
"""The planted ratio: in treated cells, the nucleus takes this many times as much of the cell's area."""
_DARKER, _GRAINIER = 0.09, 1.8
_SIDE = 48
_GLASS, _CYTOPLASM, _NUCLEUS = np.array([(0.94, 0.93, 0.94), (0.78, 0.60, 0.74), (0.36, 0.25, 0.52)])


class Cell(NamedTuple):
    label: str
    donor: int
    pixels: np.ndarray


def cells(planted: Planted, seed: int, donors: int = 24, each: int = 10) -> Iterator[Cell]:
    """Every second donor is treated. Donors differ in their cells' size and in their stain."""
    rng = np.random.default_rng(seed)
    for donor in range(donors):
        change = dict.fromkeys(("ratio", "intensity", "texture"), 0) | {planted: donor % 2}
        size, tint = rng.lognormal(0, 0.08), rng.normal(0, 0.015, 3)
        for _ in range(each):
            radius = min(21, 14.5 * size * rng.lognormal(0, 0.14))
            share = 0.25 * LARGER ** change["ratio"] * rng.lognormal(0, 0.13)
            shade = rng.normal(-_DARKER * change["intensity"], 0.03)
            grain = 0.03 * _GRAINIER ** change["texture"] * rng.lognormal(0, 0.18)
            yield Cell((CONTROL, TREATED)[donor % 2], donor, _drawn(rng, radius, share, shade, grain, tint))


def _drawn(
    rng: np.random.Generator, radius: float, share: float, shade: float, grain: float, tint: np.ndarray
) -> np.ndarray:
    def oval(centre: np.ndarray, radius: float) -> np.ndarray:
        stretch, angle = rng.lognormal(0, 0.08), rng.uniform(0, np.pi)
        y, x = np.indices((_SIDE, _SIDE)) - centre[:, None, None]
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        return np.clip(radius + 0.5 - np.hypot(along / stretch, across * stretch), 0, 1)[..., None]

    def speckles() -> np.ndarray:
        smooth = scipy.ndimage.gaussian_filter(rng.normal(size=(_SIDE, _SIDE, 1)), (0.8, 0.8, 0))
        return smooth / smooth.std()

    centre = (_SIDE - 1) / 2 + rng.normal(0, 0.8, 2)
    cell, nucleus = oval(centre, radius), oval(centre + rng.normal(0, 0.06 * radius, 2), radius * share**0.5)
    pixels = _GLASS + cell * (_CYTOPLASM + tint + 0.015 * speckles() - _GLASS)
    pixels += nucleus * (_NUCLEUS + tint + shade + grain * speckles() - pixels)
    return np.rint(255 * (pixels + rng.normal(0, 0.008, pixels.shape)).clip(0, 1)).astype(np.uint8)

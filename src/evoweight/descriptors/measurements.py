"""Named measurements of size, shape, intensity and texture, in zones that thresholds find."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import scipy

from evoweight.descriptors.banded import Banded
from evoweight.descriptors.derivatives import Derivatives
from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import PixelSummary
from evoweight.descriptors.zones import border_of, central_piece, otsu, radii_of, shape_of

_LARGEST_SIDE, _MOST_STAINS_WITH_ZONES = 72, 5
_GRAINS = {"fine": 0.7, "medium": 1.7, "coarse": 4}
_RINGS = {"the middle": (0, 0.35), "the ring about the middle": (0.35, 0.7), "the rim": (0.7, np.inf)}
_FAINT, _SMOOTHING = 0.002, 0.6


class Measurement(NamedTuple):
    name: str
    value: float
    is_amount: bool = True
    """An amount is above 0, and is stored as its logarithm."""


class Measurements(Banded, PixelSummary):
    """Otsu's thresholds find the dark, darkest and bright parts of the image or of its mask, and the piece of
    each at the centre. Each stain of a fluorescence image has its bright parts. A zone has its shape, its
    edges, and the mean and the spread of each band. Lengths are in pixels of the image as it was scaled.
    """

    effort = Effort(0.01, 0.005)
    sentence = "measurements of the size, shape, intensity and texture of zones found by Otsu's thresholds"

    kind: Literal["measurements"] = "measurements"

    def describe_inside(self, pixels: np.ndarray, inside: np.ndarray) -> Described:
        _, values, are_amounts = zip(*self.measured(pixels, inside), strict=True)
        return Described(whole=np.log(values, where=are_amounts, out=np.array(values, float)))

    def measured(self, pixels: np.ndarray, inside: np.ndarray) -> Iterator[Measurement]:
        """A large image is measured in blocks of pixels."""
        block = max(1, min(round(inside.size**0.5 / _LARGEST_SIDE), *inside.shape))
        planes = {name: _in_blocks(plane, block) for name, plane in self.planes_of(pixels).items()}
        inside = _in_blocks(inside, block) >= 0.5
        inside |= not inside.any()
        radii, smooth = radii_of(inside.shape), Derivatives.of(planes["brightness"], _SMOOTHING)
        slope, stacked = smooth.slope, np.reshape([*planes.values()], (len(planes), -1))

        def intensities(name: str, zone: np.ndarray) -> Iterator[Measurement]:
            values = stacked.compress(zone.ravel(), axis=1)
            for band, mean, spread in zip(planes, values.mean(axis=1), values.std(axis=1), strict=True):
                yield Measurement(f"{band} of {name}", mean, False)
                yield Measurement(f"spread of {band} in {name}", spread + _FAINT)

        for name, zone in self._zones(smooth.value, planes, inside, radii):
            zone = zone if zone.any() else radii == radii.min()
            yield from (
                Measurement(f"{what} of {name}", value * block**power)
                for what, power, value in shape_of(zone)
            )
            yield from intensities(name, zone)
            yield Measurement(f"edge strength of {name}", slope[border_of(zone)].mean() + _FAINT)
            yield Measurement(f"graininess of {name}", slope[zone].mean() + _FAINT)
            if name.endswith("parts"):
                yield Measurement(f"number of {name}", scipy.ndimage.label(zone)[1])
        for name, (near, far) in _RINGS.items():
            ring = inside & (radii >= near) & (radii < far)
            yield from intensities(name, ring if ring.any() else inside)
        for band, plane in planes.items():
            for grain, sigma in _GRAINS.items():
                found = Derivatives.of(plane, sigma)
                yield Measurement(
                    f"{grain} texture of {band}", abs(found.xx + found.yy)[inside].mean() + _FAINT / 10
                )
        for one, other in combinations(self._first_stains(planes), 2):
            first, second = (planes[name][inside] - planes[name][inside].mean() for name in (one, other))
            overlap = first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9)
            yield Measurement(f"correlation of {one} with {other}", overlap, False)

    def _first_stains(self, planes: dict[str, np.ndarray]) -> list[str]:
        return list(planes)[1 : 1 + _MOST_STAINS_WITH_ZONES] if self.has_stains else []

    def _zones(
        self, grey: np.ndarray, planes: dict[str, np.ndarray], inside: np.ndarray, radii: np.ndarray
    ) -> Iterator[tuple[str, np.ndarray]]:
        yield "the whole", inside
        dark = inside & (grey < otsu(grey[inside]))
        bright = inside & ~dark
        zones = {"dark": dark, "darkest": dark & (grey < otsu(grey[dark])), "bright": bright}
        for name in self._first_stains(planes):
            smooth = Derivatives.of(planes[name], _SMOOTHING).value
            zones[f"{name}-positive"] = inside & (smooth >= otsu(smooth[inside]))
        for name, zone in zones.items():
            yield f"the {name} parts", zone
            yield f"the {name} centre", central_piece(zone, radii)
        # A pale cell about a dark nucleus, on a ground that is brighter still.
        yield "the central body", central_piece(inside & (grey < otsu(grey[bright])), radii)


def _in_blocks(plane: np.ndarray, block: int) -> np.ndarray:
    rows, columns = (side // block for side in plane.shape)
    strips = plane[: rows * block, : columns * block].reshape(rows, block, -1).sum(axis=1, dtype=np.float32)
    return sum((strips[:, at::block] for at in range(1, block)), strips[:, ::block]) / block**2

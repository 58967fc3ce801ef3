"""Named measurements of size, shape, intensity and texture, in zones that thresholds find."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import scipy

from evoweight.descriptors.banded import Banded
from evoweight.descriptors.derivatives import Derivatives
from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import PixelSummary, to_grey
from evoweight.descriptors.zones import (
    SIDE_BY_SIDE,
    border_of,
    central_piece,
    otsu,
    otsu_of_three,
    radii_of,
    shape_of,
)

AREA, INTENSITY = "px²", "of full scale"
_UNITS_BY_POWER = ("", "px", AREA)

_LARGEST_SIDE, _MOST_STAINS_WITH_ZONES = 72, 5
_GRAINS = {"fine": 0.7, "medium": 1.7, "coarse": 4}
_RINGS = {"the middle": (0, 0.35), "the ring about the middle": (0.35, 0.7), "the rim": (0.7, np.inf)}
_PLAIN = ("area", "length", "width", "elongation", "graininess")
_BODY = "the central body"
_MIXED = (_BODY, *_RINGS)
"""Their colour also changes if a nucleus only grows, so it is harder to read."""
_FAINT, _SMOOTHING = 0.002, 0.6


class Quantity(NamedTuple):
    name: str
    unit: str = ""
    is_amount: bool = True
    """An amount is above 0, and is compared by ratios. Any other is a level, compared by differences."""
    zone: str = ""
    is_plain: bool = True
    """Whether it is easy to picture. Among measurements that do equally well, such a one is shown."""


class Zone(NamedTuple):
    name: str
    pixels: np.ndarray
    has_pieces: bool = False
    has_shape: bool = True


class Measurements(Banded, PixelSummary):
    """Thresholds find zones in the image or in its mask, and each zone is measured. docs/finding.md says what
    the names mean. Amounts are stored as their logarithms.
    """

    effort = Effort(0.01, 0.005)
    sentence = "measurements of the size, shape, intensity and texture of zones found by Otsu's thresholds"

    kind: Literal["measurements"] = "measurements"

    def quantities(self) -> list[Quantity]:
        """What each value of the channel is."""
        blank = np.zeros((8, 8, self.bands) if self.bands > 1 else (8, 8), np.float32)
        return [quantity for quantity, _ in self.measured(blank, np.ones((8, 8), bool))]

    def describe_inside(self, pixels: np.ndarray, inside: np.ndarray) -> Described:
        quantities, values = zip(*self.measured(pixels, inside), strict=True)
        are_amounts = [quantity.is_amount for quantity in quantities]
        return Described(whole=np.log(values, where=are_amounts, out=np.array(values, float)))

    def zones(self, pixels: np.ndarray, inside: np.ndarray) -> dict[str, np.ndarray]:
        """By name, at the size at which they are measured."""
        _, planes, inside = self._reduced(pixels, inside)
        radii, grey = radii_of(inside.shape), Derivatives.of(planes["brightness"], _SMOOTHING).value
        return {
            zone.name: zone.pixels
            for zone in (*self._zones(grey, planes, inside, radii), *_rings(inside, radii))
        }

    def measured(self, pixels: np.ndarray, inside: np.ndarray) -> Iterator[tuple[Quantity, float]]:
        from evoweight.descriptors.zone_kernels import levels_in

        yield Quantity("alignment of fine edges"), _alignment(to_grey(pixels), inside, _GRAINS["fine"])
        block, planes, inside = self._reduced(pixels, inside)
        yield (
            Quantity("alignment of coarse edges"),
            _alignment(planes["brightness"], inside, _GRAINS["medium"]),
        )
        radii, smooth = radii_of(inside.shape), Derivatives.of(planes["brightness"], _SMOOTHING)
        slope, stacked = smooth.slope, np.ascontiguousarray(np.dstack([*planes.values()]))

        def intensities(
            name: str, means: np.ndarray, spreads: np.ndarray
        ) -> Iterator[tuple[Quantity, float]]:
            for band, mean, spread in zip(planes, means.tolist(), spreads.tolist(), strict=True):
                yield Quantity(f"{band} of {name}", INTENSITY, False, name, name not in _MIXED), mean
                yield (
                    Quantity(f"spread of {band} in {name}", INTENSITY, True, name, is_plain=False),
                    spread + _FAINT,
                )

        for name, zone, has_pieces, has_shape in self._zones(smooth.value, planes, inside, radii):
            zone = np.require(zone if zone.any() else radii == radii.min(), bool, ["C", "W"])
            for what, power, value in shape_of(zone) if has_shape else ():
                yield (
                    Quantity(f"{what} of {name}", _UNITS_BY_POWER[power], True, name, what in _PLAIN),
                    value * block**power,
                )
            means, spreads, graininess, edge = levels_in(zone, stacked, slope)
            yield from intensities(name, means, spreads)
            for what, value in [("graininess", graininess), *[("edge strength", edge)] * has_shape]:
                yield (
                    Quantity(f"{what} of {name}", INTENSITY, True, name, what in _PLAIN),
                    value + _FAINT,
                )
            if has_pieces:
                yield (
                    Quantity(f"number of {name.removeprefix('the ')}", zone=name),
                    scipy.ndimage.label(zone, SIDE_BY_SIDE)[1],
                )
        for name, ring, *_ in _rings(inside, radii):
            yield from intensities(name, *levels_in(np.ascontiguousarray(ring), stacked, slope)[:2])
        for band, plane in planes.items():
            for grain, sigma in _GRAINS.items():
                found = Derivatives.of(plane, sigma)
                texture = abs(found.xx + found.yy)[inside].mean() + _FAINT / 10
                yield Quantity(f"{grain} texture of {band}", INTENSITY), texture
        for one, other in combinations(self._first_stains(planes), 2):
            first, second = (planes[name][inside] - planes[name][inside].mean() for name in (one, other))
            overlap = first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9)
            yield Quantity(f"correlation of {one} with {other}", "", False), overlap

    def _reduced(
        self, pixels: np.ndarray, inside: np.ndarray
    ) -> tuple[int, dict[str, np.ndarray], np.ndarray]:
        """A large image is measured in blocks of pixels. This gives their side, the planes and the inside."""
        block = max(1, min(round(inside.size**0.5 / _LARGEST_SIDE), *inside.shape))
        planes = {name: _in_blocks(plane, block) for name, plane in self.planes_of(pixels).items()}
        inside = _in_blocks(inside, block) >= 0.5
        return block, planes, inside | (not inside.any())

    def _first_stains(self, planes: dict[str, np.ndarray]) -> list[str]:
        return list(planes)[1 : 1 + _MOST_STAINS_WITH_ZONES] if self.has_stains else []

    def _zones(
        self, grey: np.ndarray, planes: dict[str, np.ndarray], inside: np.ndarray, radii: np.ndarray
    ) -> Iterator[Zone]:
        yield Zone("the whole", inside)
        middle, (low, high) = otsu(grey[inside]), otsu_of_three(grey[inside])
        # A cell about its nucleus, on a ground that is either brighter or darker than both.
        is_ground_bright = np.median(grey[border_of(inside)]) >= grey[inside].mean()
        body = central_piece(inside & (grey < high if is_ground_bright else grey >= low), radii)
        yield Zone(_BODY, body)
        yield Zone(f"the faint part of {_BODY}", _core(body & (grey >= low) & (grey < high)), has_shape=False)
        zones = {
            "darkest": grey < low,
            "dark": grey < middle,
            "bright": grey >= middle,
            "brightest": grey >= high,
        }
        for name in self._first_stains(planes):
            smooth = Derivatives.of(planes[name], _SMOOTHING).value
            zones[f"{name}-positive"] = smooth >= otsu(smooth[inside])
        for name, zone in zones.items():
            yield Zone(f"the {name} parts", inside & zone, has_pieces=True)
            yield Zone(f"the {name} centre", central_piece(inside & zone, radii))


def _rings(inside: np.ndarray, radii: np.ndarray) -> Iterator[Zone]:
    for name, (near, far) in _RINGS.items():
        ring = inside & (radii >= near) & (radii < far)
        yield Zone(name, ring if ring.any() else inside)


def _core(zone: np.ndarray) -> np.ndarray:
    """Without its edge, whose steep slope would make a small zone seem grainy."""
    core = zone & ~border_of(zone)
    return core if core.any() else zone


def _alignment(grey: np.ndarray, inside: np.ndarray, sigma: float) -> float:
    """The coherence of the slopes within small squares: 1 where all edges are parallel, as among fibres."""
    found, side = Derivatives.of(grey, sigma), min(round(8 * sigma), *grey.shape)
    x, y = found.x * inside, found.y * inside
    straight, slanted, total = (_in_blocks(each, side) for each in (x * x - y * y, 2 * x * y, x * x + y * y))
    return float(np.hypot(straight, slanted).sum() / (total.sum() + 1e-9)) + _FAINT


def _in_blocks(plane: np.ndarray, block: int) -> np.ndarray:
    rows, columns = (side // block for side in plane.shape)
    strips = plane[: rows * block, : columns * block].reshape(rows, block, -1).sum(axis=1, dtype=np.float32)
    return sum((strips[:, at::block] for at in range(1, block)), strips[:, ::block]) / block**2

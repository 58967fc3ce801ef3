"""Which parts of an image speak for a class, and which against it. See docs/trust.md."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from evoweight.data.media.regions import mask_for
from evoweight.descriptors.descriptor import Described, Shared
from evoweight.descriptors.pixels import PixelHistogram, grey_or_rgb
from evoweight.descriptors.stains import picture_of
from evoweight.encoders.channel import Channel
from evoweight.encoders.features import Features
from evoweight.methods.method import Classifier
from evoweight.methods.model import Model
from evoweight.methods.worth import mixes, worth_of
from evoweight.support.threads import one_blas_thread

_LONGEST_SIDE = 320
_BLUR = 0.045
"""As a share of the image's side."""
_TILES, _COVERED_TILES = 12, 6


class HeatMap(NamedTuple):
    pixels: np.ndarray
    """The image as the model sees it, grey or RGB."""
    values: np.ndarray
    """What each place adds to the class's score. It has the image's proportions."""
    label: str
    is_exact: bool


def heat_map(model: Model, sample: Any, answer: Any = None) -> HeatMap:
    """The heat map of the class `answer`, or of a higher number. By default, the image picks the class."""
    classifier = model.classifier.of_samples_alone()
    shared, rows, described = Shared(), {}, {}
    for name, (channel, vocabulary) in model.channels.items():
        described[name] = shared.described(channel.descriptor, sample)
        rows[name] = _features(channel, [channel.encoder.coder(vocabulary)(described[name])])
    if answer is None or not model.outcome.has_classes:
        answer = model.classes_[classifier.scores(rows).argmax()]
    label, (linear, rest) = model.classes_.tolist().index(answer), classifier.linear_parts()
    pixels = grey_or_rgb(model.descriptor.decode(sample))
    scale = min(1, _LONGEST_SIDE / max(pixels.shape))
    values = np.zeros([max(1, round(scale * side)) for side in pixels.shape[:2]])
    with one_blas_thread():
        for name, (channel, vocabulary) in model.channels.items():
            if (parts := [part for part in linear if part.channel in ("", name)]) and len(
                described[name].vectors
            ):
                direction = np.arange(len(model.classes_)) == label
                worth = sum(worth_of(part, rows[name].values, direction) for part in parts)
                encoder: Any = channel.encoder
                values += _placed(
                    encoder.contributions(vocabulary, described[name], worth), described[name], values.shape
                )
            if rest and name in (rest.reads or [name]) and not _is_placed_by_words(channel, model):
                without = _without_each_tile(channel, vocabulary, sample, described[name])
                values += _spread(_losses(rest, rows, name, without, label), values.shape)
    is_exact = not (rest or model.design.covariates) and not any(mixes(part) for part in linear)
    shown = str(answer) if model.outcome.has_classes else "a higher value"
    return HeatMap(pixels, blurred(values), shown, is_exact)


def blurred(values: np.ndarray) -> np.ndarray:
    """Keeps the sum. A mirror at the border would keep it too, but would pull peaks to the border."""
    blur = partial(ndimage.gaussian_filter, sigma=_BLUR * values.size**0.5, mode="constant")
    return blur(values / blur(np.ones_like(values)))


def _is_placed_by_words(channel: Channel, model: Model) -> bool:
    """A network's words already show where it looks. Covering tiles for its summary takes many passes."""
    of_words = [each.descriptor for each, _ in model.channels.values() if each.encoder.layout]
    return channel.descriptor.costly and not channel.encoder.layout and channel.descriptor in of_words


def _features(channel: Channel, rows: list[Any]) -> Features:
    return Features(channel.encoder.stacked(rows), channel.encoder.layout)


def _placed(added: np.ndarray, described: Described, shape: tuple[int, ...]) -> np.ndarray:
    places = np.minimum(described.positions[:, ::-1] * shape, np.subtract(shape, 1)).astype(int)
    return np.bincount(places @ (shape[1], 1), added, shape[0] * shape[1]).reshape(shape)


def _spread(of_tiles: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    rows, columns = (np.arange(side) * len(of_tiles) // side for side in shape)
    return of_tiles[np.ix_(rows, columns)] * of_tiles.size / np.prod(shape)


def _losses(
    rest: Classifier, rows: dict[str, Features], name: str, without: Features, label: int
) -> np.ndarray:
    """By tile, how much of the score goes if this channel lacks it."""
    count = without.values.shape[0]
    if hasattr(rest, "only"):
        rest, changed = rest.only(name), {}
    else:
        changed = {
            n: Features(features.values[np.zeros(count, int)], features.layout)
            for n, features in rows.items()
        }
    losses = rest.scores(rows)[0, label] - rest.scores(changed | {name: without})[:, label]
    return losses.reshape(round(count**0.5), -1)


def _without_each_tile(channel: Channel, vocabulary: Any, sample: Any, described: Described) -> Features:
    descriptor = channel.descriptor
    if channel.encoder.layout:
        code, tiles = (
            channel.encoder.coder(vocabulary),
            (described.positions * _TILES).clip(0, _TILES - 1).astype(int),
        )
        others = (tiles @ (1, _TILES) != tile for tile in range(_TILES**2))
        return _features(
            channel, [code(Described(described.vectors[at], described.positions[at])) for at in others]
        )
    pixels = picture_of(descriptor.decode(sample), getattr(descriptor, "picture", "given"))
    if not isinstance(descriptor, PixelHistogram):
        covered = (_covered(pixels, tile) for tile in _tiles(pixels.shape, _COVERED_TILES))
        return _features(channel, [descriptor.describe(image).whole for image in covered])
    inside, rows = mask_for(sample, pixels.shape), []
    inside = np.ones(pixels.shape[:2], bool) if inside is None else inside
    for tile in _tiles(pixels.shape, _TILES):
        # Textures look two pixels to each side.
        wider = tuple(slice(max(0, along.start - 2), along.stop + 2) for along in tile)
        of_tile: Any = descriptor.describe_inside(pixels[wider], inside[wider]).whole
        share = min(0.5, inside[tile].sum() / max(1, inside.sum())) if of_tile.any() else 0
        rows.append(np.maximum(described.whole - share * of_tile, 0) / (1 - share))
    return _features(channel, rows)


def _tiles(shape: tuple[int, ...], count: int) -> Iterator[tuple[slice, ...]]:
    for place in np.ndindex(count, count):
        yield tuple(
            slice(at * side // count, (at + 1) * side // count)
            for at, side in zip(place, shape, strict=False)
        )


def _covered(pixels: np.ndarray, tile: tuple[slice, ...]) -> np.ndarray:
    covered = pixels.copy()
    covered[tile] = pixels.mean(axis=(0, 1))
    return covered

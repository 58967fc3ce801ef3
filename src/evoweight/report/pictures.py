"""The pixels that figures show: examples, measured zones, errors, doubted labels and heat maps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import PIL.Image
from scipy import ndimage

from evoweight.data.media.regions import mask_for
from evoweight.descriptors.descriptor import Descriptor
from evoweight.descriptors.measurements import Measurements
from evoweight.descriptors.pixels import PixelDescriptor, grey_or_rgb, to_grey
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.scores import Scores
from evoweight.findings.differences import Difference, weights_of
from evoweight.methods.heat_maps import HeatMap, heat_map
from evoweight.methods.model import Model
from evoweight.report.contents import AGAINST, FOR, THUMBNAIL_SIDE
from evoweight.report.outcome_report import report_of

_MOST_EXAMPLES, _SUSPECTS, _MOST_ZONES, _TYPICAL = 64, 12, 6, 4
_MAPS, _WRONG_MAPS = 6, 2
_OUTLINES = (0, 255, 60), (0, 140, 255)

Strips = list[dict[str, Any]]
"""Each with a `title`, the `classes` that fill its braces, and some `pictures`."""


def examples(
    images: Sequence[Any], labels: Sequence[str], descriptor: PixelDescriptor, outcome: Outcome
) -> Strips:
    """1, 2, 4 or 8 evenly spaced images of each class or range, as the descriptor sees them."""
    shelves = report_of(outcome).shelves(labels, outcome.arranged)
    each = next((count for count in (8, 4, 2) if count * len(shelves) <= _MOST_EXAMPLES), 1)
    chosen = {title: rows[:: max(1, len(rows) // each)][:each] for title, rows in shelves.items()}
    return [
        {
            "title": "{}",
            "classes": (title,),
            "pictures": [thumbnail(descriptor.as_seen(images[row])) for row in rows],
        }
        for title, rows in chosen.items()
    ]


def errors(tested: Scores, images: Mapping[str, Any], descriptor: Descriptor) -> Strips:
    """Pictures of the worst answers."""
    return [
        {
            "title": "{}\ntaken for {}" + ("" if np.isnan(probability) else f", {probability:.0%}"),
            "classes": (str(truth), str(predicted)),
            "pictures": [thumbnail(grey_or_rgb(descriptor.decode(images[_sample_of(tested, row)])))],
        }
        for row, truth, predicted, probability in report_of(tested.outcome).mistakes(tested)
    ]


def heat_maps(model: Model, tested: Scores, images: Mapping[str, Any]) -> Strips:
    """Heat maps of a few of the best answers, and of the worst ones. Each strip has their common `scale`.

    Under k-fold, those answers are the folds'. The maps are the saved model's.
    """
    report, strips = report_of(tested.outcome), []
    wrong, right = [row for row, *_ in report.mistakes(tested)[:_WRONG_MAPS]], report.successes(tested)
    rows = [*right[:: max(1, len(right) // _MAPS)][: _MAPS - len(wrong)], *wrong]
    maps = [heat_map(model, images[_sample_of(tested, row)], tested.predicted[row]) for row in rows]
    scale = scale_of(maps)
    for row, drawn in zip(rows, maps, strict=True):
        truth, answer = str(tested.truth[row]), tested.predicted[row]
        told = str(answer) if tested.outcome.has_classes else f"{answer:.4g}"
        title = "{0}, recognised" if told == truth else "{0} taken for {1}"
        small = thumbnail(drawn.pixels)
        strips.append(
            {
                "title": f"{title}\n{'map of exact sums' if drawn.is_exact else 'approximate map'}",
                "classes": (truth, told),
                "pictures": [small, thumbnail(overlay(drawn._replace(pixels=small / 255), scale))],
                "scale": scale,
            }
        )
    return strips


def scale_of(maps: Sequence[HeatMap]) -> float:
    """The end of the colour bar: what the score would gain if a whole image were like the strongest place."""
    return float(f"{np.median([abs(each.values).max() * each.values.size for each in maps]) or 1:.2g}")


def _sample_of(tested: Scores, row: int) -> str:
    """A group is shown by the sample that decided most."""
    return tested.samples[row] if tested.deciding is None else tested.deciding[row].partition("\n")[0]


def overlay(drawn: HeatMap, scale: float) -> np.ndarray:
    """The image in pale grey, orange where it speaks for the class, and blue where it speaks against it."""
    small = PIL.Image.fromarray((drawn.values * drawn.values.size / scale).astype(np.float32))
    heat = np.asarray(small.resize(drawn.pixels.shape[1::-1]))[..., None]
    paper, strength = 0.35 + 0.6 * to_grey(drawn.pixels)[..., None], 0.85 * abs(heat).clip(0, 1)
    return (1 - strength) * paper + strength * np.where(heat > 0, FOR, AGAINST)


def suspects(ranked: Sequence[Sequence[Any]], images: Mapping[str, Any], descriptor: Descriptor) -> Strips:
    """The first rows of the table `suspect_labels` in which the answer is not the label."""
    return [
        {
            "title": f"{rank}. labelled {{}}\nlooks like {{}}",
            "classes": (label, answer),
            "pictures": [thumbnail(grey_or_rgb(descriptor.decode(images[name])))],
        }
        for rank, name, label, answer, _ in [row for row in ranked if row[2] != row[3]][:_SUSPECTS]
    ]


def numbered(images: Sequence[Any], descriptor: Descriptor) -> Strips:
    return [
        {"title": str(number), "classes": (), "pictures": [thumbnail(grey_or_rgb(descriptor.decode(image)))]}
        for number, image in enumerate(images, 1)
    ]


def zones(
    found: Sequence[Difference],
    descriptor: Measurements,
    cells: np.ndarray,
    images: Sequence[Any],
    labels: np.ndarray,
    outcome: Outcome,
) -> Strips:
    """For each class's first difference: typical images of both sides, with the measured zones outlined."""
    firsts = {each.label: each for each in reversed(found) if each.is_confirmed}
    shelves, strips = list(report_of(outcome).shelves(labels.tolist(), outcome.arranged).items()), []
    for each in [*reversed(firsts.values())][:_MOST_ZONES]:
        values = cells @ weights_of(each.quantity, descriptor)
        own, others = shelves[-1], shelves[0]
        if each.label:
            own = each.label, np.flatnonzero(labels == each.label).tolist()
            others = each.against or "the others", np.flatnonzero(labels != each.label).tolist()
        for title, rows in (own, others):
            typical = np.array(rows)[
                np.argsort(abs(values[rows] - np.median(values[rows])), kind="stable")[:_TYPICAL]
            ]
            outlined = [
                _outlined(images[row], descriptor, each.quantity.zone.splitlines()) for row in typical
            ]
            strips.append({"title": "{}: {}", "classes": (title, each.quantity.name), "pictures": outlined})
    return strips


def _outlined(image: Any, descriptor: Measurements, names: list[str]) -> np.ndarray:
    pixels = descriptor.decode(image)
    inside = mask_for(image, pixels.shape)
    found = descriptor.zones(pixels, np.ones(pixels.shape[:2], bool) if inside is None else inside)
    picture = np.array(PIL.Image.fromarray(thumbnail(grey_or_rgb(pixels))).convert("RGB"))
    for name, colour in zip(names, _OUTLINES, strict=False):
        zone = PIL.Image.fromarray(found[name]).resize(picture.shape[1::-1])
        picture[np.asarray(zone) & ~ndimage.binary_erosion(zone, iterations=2)] = colour
    return picture


def thumbnail(pixels: np.ndarray) -> np.ndarray:
    """The picture as bytes, at the size that a figure shows. Small patches keep their square pixels."""
    picture = PIL.Image.fromarray(np.round(255 * pixels).astype(np.uint8))
    scale = THUMBNAIL_SIDE / max(picture.size)
    way = PIL.Image.Resampling.NEAREST if scale > 2 else PIL.Image.Resampling.BICUBIC
    return np.asarray(picture.resize([max(1, round(scale * side)) for side in picture.size], way))

"""The pixels that figures show: examples, the patches behind words, errors and heat maps."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import PIL.Image
from scipy import sparse

from evoweight.descriptors.descriptor import Descriptor
from evoweight.descriptors.pixels import PixelDescriptor, grey_or_rgb, to_grey
from evoweight.encoders.assignment import Assigner
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.scores import Scores
from evoweight.methods.heat_maps import HeatMap, heat_map
from evoweight.methods.method import Training, only
from evoweight.methods.model import Model
from evoweight.methods.solvers.weighted_svm import WeightedSvm
from evoweight.report.contents import THUMBNAIL_SIDE
from evoweight.report.outcome_report import report_of
from evoweight.weighting.counts import row_slices

_WORDS, _PATCHES, _MOST_EXAMPLES = 12, 6, 64
_MAPS, _WRONG_MAPS = 6, 2
_FOR, _AGAINST = (0.9, 0.33, 0), (0, 0.45, 0.8)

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
            "pictures": [_thumbnail(descriptor.as_seen(images[row])) for row in rows],
        }
        for title, rows in chosen.items()
    ]


def errors(tested: Scores, images: Mapping[str, Any], descriptor: Descriptor) -> Strips:
    """Pictures of the worst answers."""
    return [
        {
            "title": "{}\ntaken for {}" + ("" if np.isnan(probability) else f", {probability:.0%}"),
            "classes": (str(truth), str(predicted)),
            "pictures": [_thumbnail(grey_or_rgb(descriptor.decode(images[_sample_of(tested, row)])))],
        }
        for row, truth, predicted, probability in report_of(tested.outcome).mistakes(tested)
    ]


def heat_maps(model: Model, tested: Scores, images: Mapping[str, Any]) -> Strips:
    """Heat maps of a few of the best answers, and of the worst ones.

    Under k-fold, those answers are the folds'. The maps are the saved model's.
    """
    report, strips = report_of(tested.outcome), []
    wrong, right = [row for row, *_ in report.mistakes(tested)[:_WRONG_MAPS]], report.successes(tested)
    for row in (*right[:: max(1, len(right) // _MAPS)][: _MAPS - len(wrong)], *wrong):
        truth, answer = str(tested.truth[row]), tested.predicted[row]
        drawn = heat_map(model, images[_sample_of(tested, row)], answer)
        told = str(answer) if tested.outcome.has_classes else f"{answer:.4g}"
        title = "{0}, recognised" if told == truth else "{0} taken for {1}"
        strips.append(
            {
                "title": f"{title}\n{'map of exact sums' if drawn.is_exact else 'approximate map'}",
                "classes": (truth, told),
                "pictures": [_thumbnail(drawn.pixels), _thumbnail(overlay(drawn))],
            }
        )
    return strips


def _sample_of(tested: Scores, row: int) -> str:
    """A group is shown by the sample that decided most."""
    return tested.samples[row] if tested.deciding is None else tested.deciding[row].partition("\n")[0]


def overlay(drawn: HeatMap) -> np.ndarray:
    """The image in pale grey, orange where it speaks for the class, and blue where it speaks against it."""
    heat = drawn.values / (abs(drawn.values).max() or 1)
    heat = np.asarray(PIL.Image.fromarray(heat.astype(np.float32)).resize(drawn.pixels.shape[1::-1]))[
        ..., None
    ]
    paper, strength = 0.35 + 0.6 * to_grey(drawn.pixels)[..., None], 0.85 * abs(heat).clip(0, 1)
    return (1 - strength) * paper + strength * np.where(heat > 0, _FOR, _AGAINST)


def influential_patches(
    svm: WeightedSvm,
    training: Training,
    images: Sequence[Any],
    centres: np.ndarray,
    descriptor: PixelDescriptor,
) -> Strips:
    """For each word, one patch from each of the class's images that hold it most often."""
    counts, strips = only(training.channels).values, []
    for label, word in _influential_words(svm, training, len(centres)):
        held = counts[:, word :: len(centres)].sum(axis=1) * (training.labels == label)
        rows = np.argsort(-held, kind="stable")[: min(_PATCHES, np.count_nonzero(held))]
        patches = [_thumbnail(_patch(images[row], word, centres, descriptor)) for row in rows]
        strips.append({"title": f"{{}}: word {word}", "classes": (label,), "pictures": patches})
    return strips


def _influential_words(svm: WeightedSvm, training: Training, words: int) -> list[tuple[str, int]]:
    """The words that add most to a class's score on its own rows, against what they add on the others."""
    counts, is_own = only(training.channels).values, training.labels == svm.classes[:, None]
    contrast = is_own / is_own.sum(axis=1, keepdims=True) - ~is_own / (~is_own).sum(axis=1, keepdims=True)
    gaps = sum(contrast[:, rows] @ svm.weighting.transform(counts[rows]) for rows in row_slices(counts.shape))
    margins = (gaps * svm.model.weights[:-1].T).reshape(len(svm.classes), -1, words).sum(axis=1)
    by_word = counts @ sparse.vstack([sparse.eye_array(words)] * (counts.shape[1] // words))
    # A word that helps by its absence has no patch to show.
    margins[contrast @ by_word.toarray() <= 0] = 0
    best = np.argsort(-margins, axis=1, kind="stable")[:, : math.ceil(_WORDS / len(svm.classes))]
    helpful = [(at, word) for at, of_class in enumerate(best) for word in of_class if margins[at, word] > 0]
    return [
        (str(svm.classes[at]), int(word)) for at, word in sorted(helpful, key=lambda p: -margins[p])[:_WORDS]
    ]


def _patch(image: Any, word: int, centres: np.ndarray, descriptor: PixelDescriptor) -> np.ndarray:
    described, pixels = descriptor.extract(image), descriptor.as_seen(image)
    distances = np.square(described.vectors - centres[word]).sum(axis=1)
    nearest = np.argmin(np.where(Assigner(centres)(described.vectors) == word, distances, np.inf))
    side = min(descriptor.patch_side(len(pixels)), *pixels.shape[:2])
    top, left = (
        int(np.clip(round(at * extent - side / 2), 0, extent - side))
        for at, extent in zip(described.positions[nearest][::-1], pixels.shape[:2], strict=True)
    )
    return pixels[top : top + side, left : left + side]


def _thumbnail(pixels: np.ndarray) -> np.ndarray:
    """The picture as bytes, at the size that a figure shows. Small patches keep their square pixels."""
    picture = PIL.Image.fromarray(np.round(255 * pixels).astype(np.uint8))
    scale = THUMBNAIL_SIDE / max(picture.size)
    way = PIL.Image.Resampling.NEAREST if scale > 2 else PIL.Image.Resampling.BICUBIC
    return np.asarray(picture.resize([max(1, round(scale * side)) for side in picture.size], way))

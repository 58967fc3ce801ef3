"""A model's most telling words: the patches of images, or the stretches of series and sounds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import PIL.Image
from PIL import ImageDraw

from evoweight.descriptors.descriptor import Descriptor
from evoweight.descriptors.pixels import PixelDescriptor, grey_or_rgb
from evoweight.findings.words import Occurrence, Side, telling_words
from evoweight.methods.method import Training
from evoweight.methods.model import Model
from evoweight.report.contents import THUMBNAIL_SIDE
from evoweight.report.glossary import what_it_sees
from evoweight.report.outcome_report import report_of
from evoweight.report.pictures import Strips, thumbnail

_ORANGE, _MOST_MARKS, _TRACE_HEIGHT, _FINER = (230, 84, 0), 40, 100, 3


def words(model: Model, training: Training, samples: Sequence[Any], usual: Descriptor | None) -> Strips:
    """`usual` reads an image at its usual size."""
    strips = []
    classifier = model.classifier.of_samples_alone()
    for word in telling_words(classifier, model.channels, training, samples, _sides(model, training.labels)):
        descriptor = model.channels[word.channel][0].descriptor
        if isinstance(descriptor, PixelDescriptor) and usual:
            shown = [_in_image(each, descriptor, usual) for each in word.occurrences]
            pictures = [shown[0][0], *(patch for _, patch in shown)]
        else:
            pictures = [_in_sequence(each, descriptor) for each in word.occurrences]
        name = what_it_sees(word.channel).partition(",")[0] or f"word {word.number}"
        strips.append({"title": f"{{}}: {name}", "classes": (word.title,), "pictures": pictures})
    return strips


def _sides(model: Model, labels: np.ndarray) -> list[Side]:
    """Each class; or for a number, its lowest and its highest range."""
    shelves = report_of(model.outcome).shelves(labels.tolist(), model.outcome.arranged)
    directions = {title: (model.classes_ == title) - 1 / len(model.classes_) for title in shelves}
    if not model.outcome.has_classes:
        directions = {next(iter(shelves)): -np.ones(1), next(reversed(shelves)): np.ones(1)}
    return [
        Side(title, np.isin(np.arange(len(labels)), shelves[title]), way) for title, way in directions.items()
    ]


def _in_image(
    found: Occurrence, descriptor: PixelDescriptor, usual: Descriptor
) -> tuple[np.ndarray, np.ndarray]:
    """The image with the word's places marked, and the patch in the box."""
    pixels, seen = grey_or_rgb(usual.decode(found.sample)), len(descriptor.decode(found.sample))
    extents, places = np.array(pixels.shape[1::-1]), found.described.positions[found.places]
    side = max(1, min(round(descriptor.patch_side(seen) * len(pixels) / seen), *extents))
    left, top = corner = np.rint(places[0] * extents - side / 2).clip(0, extents - side).astype(int)
    whole = PIL.Image.fromarray(thumbnail(pixels)).convert("RGB")
    pen, scale = ImageDraw.Draw(whole), whole.width / extents[0]
    for place in places[1:_MOST_MARKS] * whole.size:
        pen.circle(place.tolist(), 1.5, _ORANGE)
    pen.rectangle([*(scale * corner), *(scale * (corner + side) - 1)], outline=_ORANGE, width=2)
    return np.asarray(whole), thumbnail(pixels[top : top + side, left : left + side])


def _in_sequence(found: Occurrence, descriptor: Descriptor) -> np.ndarray:
    """A series as a line with the stretch in orange, or a spectrogram with a box about it."""
    vectors, positions, _ = found.described
    values, steps = descriptor.stretch_of(found.sample, vectors[found.places[0]], positions[found.places[0]])
    levels = (values - values.min()) / (np.ptp(values) or 1)
    width, height = size = _FINER * THUMBNAIL_SIDE, _FINER * _TRACE_HEIGHT
    if values.ndim > 1:
        picture = PIL.Image.fromarray(np.uint8(255 * (1 - levels.T[::-1]))).resize(size).convert("RGB")
        left, right = (width * min(1, end / len(values)) for end in (steps.start, steps.stop))
        ImageDraw.Draw(picture).rectangle([left, 0, right, height - 1], outline=_ORANGE, width=2 * _FINER)
    else:
        pen = ImageDraw.Draw(picture := PIL.Image.new("RGB", size, "white"))
        points = np.column_stack([np.linspace(0, width, len(values)), height * (0.95 - 0.9 * levels)])
        pen.line(points.ravel().tolist(), "grey", _FINER)
        pen.line(points[steps].ravel().tolist(), _ORANGE, 2 * _FINER, "curve")
    return np.asarray(picture.reduce(_FINER))

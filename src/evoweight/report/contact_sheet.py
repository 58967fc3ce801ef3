"""A few images of each class, on one fixed scale of intensity."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import PIL.Image
from matplotlib.figure import Figure
from PIL import ImageOps

from evoweight.report.style import WIDTH

_ACROSS = 8
_SIDE, _GAP, _TITLE = 170, 6, 34


def contact_sheet(images: Mapping[str, Iterable[np.ndarray]]) -> Figure:
    strips = {label: [_thumbnail(pixels) for pixels in of_class] for label, of_class in images.items()}
    per_class = max(map(len, strips.values()))
    classes_across, pitch = max(1, _ACROSS // per_class), _SIDE + _GAP
    size = (_ACROSS * pitch, math.ceil(len(strips) / classes_across) * (pitch + _TITLE))
    sheet = PIL.Image.new("RGB", size, "white")
    figure = Figure(figsize=(WIDTH, WIDTH * size[1] / size[0]))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    for place, (label, thumbnails) in enumerate(strips.items()):
        row, column = divmod(place, classes_across)
        left, top = column * per_class * pitch + _GAP // 2, row * (pitch + _TITLE) + _TITLE
        most = 14 * per_class
        axes.text(left, top - _GAP, label if len(label) <= most else label[: most - 1] + "…", fontsize=7)
        for number, thumbnail in enumerate(thumbnails):
            sheet.paste(thumbnail, (left + number * pitch, top))
    axes.imshow(sheet)
    axes.set_axis_off()
    return figure


def _thumbnail(pixels: np.ndarray) -> PIL.Image.Image:
    """With a frame, so that a white image still shows."""
    picture = PIL.Image.fromarray(np.round(255 * pixels).astype(np.uint8)).convert("RGB")
    scale = (_SIDE - 2) / max(picture.size)
    return ImageOps.expand(picture.resize([max(1, round(scale * side)) for side in picture.size]), 1, "grey")

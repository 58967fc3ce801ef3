"""The figures that show pixels, all on one fixed scale of intensity."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import PIL.Image
from matplotlib.cm import ScalarMappable
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import ImageOps

from evoweight.report.contents import AGAINST, FOR, THUMBNAIL_SIDE
from evoweight.report.figures.labels import whole_lines
from evoweight.report.settings import Style

_SIDE, _GAP = THUMBNAIL_SIDE + 2, 6
_TALLEST = 9.0


def strips(stored: Sequence[Mapping[str, Any]], style: Style) -> Figure:
    """Under each title, a few pictures of bytes. A title has a pair of braces for each of its classes."""
    thumbnails = [strip["pictures"] for strip in stored]
    each, width, pitch = max(1, *map(len, thumbnails)), style.width(2), _SIDE + _GAP
    titles = [
        strip["title"].format(*map(style.names.label, strip["classes"])).split("\n") for strip in stored
    ]

    def wrapped(across: int) -> list[list[str]]:
        letters = int(style.letters(width / across) * 1.15) - 1
        return [[line for text in title for line in whole_lines(text, letters)] for title in titles]

    def inches_high(across: int) -> float:
        lines = max(map(len, wrapped(across)))
        return math.ceil(len(thumbnails) / across) * (width / across / each + lines * style.line)

    least = max(1, round(width / 0.85 / max(each, 2 if len(thumbnails) <= 32 else 1)))
    least = min(least, 3) if len(titles[0]) > 1 and each > 1 else least
    across = min(range(least, 3 * least), key=lambda count: max(inches_high(count), _TALLEST))
    names, lines = map("\n".join, wrapped(across)), max(map(len, wrapped(across)))
    title = math.ceil(lines * style.line * across * each * pitch / width)
    size = (across * each * pitch, math.ceil(len(thumbnails) / across) * (pitch + title))
    sheet = PIL.Image.new("RGB", size, "white")
    below = 4.5 * style.line * ("scale" in stored[0])
    figure = Figure(figsize=(width, height := width * size[1] / size[0] + below))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, below / height, 1, 1 - below / height))
    if below:
        shades = ScalarMappable(
            CenteredNorm(0, stored[0]["scale"]), LinearSegmentedColormap.from_list("", [AGAINST, "0.95", FOR])
        )
        bar = figure.add_axes((0.3, 0.75 * below / height, 0.4, 0.15 * below / height))
        label = "What the score would gain, if all of the image were like that place"
        figure.colorbar(shades, bar, orientation="horizontal", extend="both", label=label)
    for place, (name, pictures) in enumerate(zip(names, thumbnails, strict=True)):
        row, column = divmod(place, across)
        left, top = column * each * pitch + _GAP // 2, row * (pitch + title) + title
        axes.text(left, top - 0.22 * title / lines, name, fontsize="small")
        for number, thumbnail in enumerate(pictures):
            # The frame lets a white image show.
            framed = ImageOps.expand(PIL.Image.fromarray(thumbnail).convert("RGB"), 1, "grey")
            sheet.paste(framed, (left + number * (pitch - _GAP // 2), top))
    axes.imshow(sheet, interpolation="none")
    axes.set_axis_off()
    return figure

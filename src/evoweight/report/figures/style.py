"""The look of all figures, and saving them so that the same tables give the same bytes."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib.style
import PIL.Image
from fontTools import subset
from matplotlib.figure import Figure
from matplotlib.text import Text

from evoweight.report.figures.fonts import cover, require_font
from evoweight.report.settings import Style
from evoweight.support.storage import replacing

_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (2.2, 2.2)))
MARKERS = "os^Dv"

_FIXED = {
    "axes.titlesize": "medium",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "hatch.linewidth": 0.8,
    "legend.frameon": False,
    "legend.handlelength": 2.2,
    "legend.columnspacing": 1.0,
    "legend.labelspacing": 0.3,
    "figure.titlesize": "medium",
    "figure.constrained_layout.use": True,
    "svg.fonttype": "path",
    "svg.hashsalt": "evoweight",
    # A name with two dollar signs is a name, not mathematics.
    "text.parse_math": False,
}
_OPTIONS: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 2}},
}

# A PDF places each glyph itself, and trimming a font's layout tables would take a sixth of a figure's time.
# Matplotlib offers no way to say so.
getattr(subset.Options, "_drop_tables_default", []).extend(["GDEF", "GPOS", "GSUB", "kern"])


@contextmanager
def styled(style: Style) -> Iterator[None]:
    """A user's own matplotlibrc has no say."""
    require_font(style.font)
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    chosen = {
        "font.family": [style.font, "DejaVu Sans"],
        "font.size": style.font_size,
        "savefig.dpi": style.dpi,
    }
    with matplotlib.style.context(["default", _FIXED | chosen]):
        yield


def stroke(style: Style, number: int) -> dict[str, Any]:
    """Lines differ in their dashes too, for print in grey."""
    return {"color": style.colours[number % len(style.colours)], "linestyle": _DASHES[number % len(_DASHES)]}


def save(figure: Figure, paths: Sequence[Path]) -> None:
    # Matplotlib would label an OpenType font's outlines as TrueType, which is no valid PDF.
    font_type = 42 if cover(figure.findobj(Text)) else 3
    # Laid out once: that takes longer than saving, and a second pass would move things.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    fonts: Any = {"pdf.fonttype": font_type, "ps.fonttype": font_type}
    with matplotlib.rc_context({"figure.constrained_layout.use": False, **fonts}):
        figure.set_layout_engine(None)
        for path in paths:
            with replacing(path) as scratch:
                scratch.write_bytes(_bytes_of(figure, path.suffix[1:]))


def _bytes_of(figure: Figure, kind: str) -> bytes:
    figure.savefig(drawn := BytesIO(), format=kind, **_OPTIONS.get(kind, {}))
    if kind == "tiff":
        # Journals ask for LZW, and refuse an alpha channel.
        picture, drawn = PIL.Image.open(drawn), BytesIO()
        picture.convert("RGB").save(drawn, "TIFF", compression="tiff_lzw", dpi=picture.info["dpi"])
    return (
        re.sub(rb"%%CreationDate: .*\n", b"", drawn.getvalue(), count=1)
        if kind == "eps"
        else drawn.getvalue()
    )

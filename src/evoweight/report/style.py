"""The look of all figures, and saving them."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from textwrap import fill
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from evoweight.storage import replacing

WIDTH = 7.0
"""Inches: two columns of a paper."""

# Okabe and Ito's colour-blind safe palette.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")

_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
    "svg.hashsalt": "evoweight",
    # A name with two dollar signs is a name, not mathematics.
    "text.parse_math": False,
}
_WITHOUT_DATE = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def paper_style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(_STYLE)


def label(*parts: str) -> str:
    return fill(", ".join(parts), 32)


def save(figure: Figure, paths: Iterable[Path]) -> None:
    for path in paths:
        with replacing(path) as scratch:
            figure.savefig(scratch, metadata=_WITHOUT_DATE.get(path.suffix))

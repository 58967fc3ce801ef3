"""Weka's ARFF files, through SciPy's reader."""

import html
import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.tables.text import text_of
from evoweight.support.errors import InputError

_LEAST_STEPS = 8


def load(path: Path) -> tuple[np.ndarray, list[str]]:
    """A record for each row, and each attribute's type."""
    from scipy.io import arff  # Slow to import.

    text = text_of(path)[0]
    if re.search(r"(?m)^\s*\{", text):
        raise InputError(f"{path}: sparse ARFF is not read. Save it dense, or in svmlight's format.")
    try:
        # SciPy takes ASCII alone.
        records, about = arff.loadarff(
            io.StringIO(text.encode("ascii", "xmlcharrefreplace").decode(), newline=None)
        )
    except Exception as error:  # It raises many kinds on a damaged file.
        raise InputError(f"{path}: cannot be read as ARFF; is it cut short? ({error!r})") from None
    return records, about.types()


def holds_series(path: Path) -> bool:
    """Its rows have several channels, or many attributes that are named by one word and a number."""
    text = text_of(path)[0]
    *names, _ = re.findall(r"(?im)^\s*@attribute\s+(\S+)\s+(\S+)", text) or [("", "")]
    stems = {(re.sub(r"\d+", "", name), kind.lower()) for name, kind in names}
    return any(kind == "relational" for _, kind in stems) or (len(stems) == 1 and len(names) >= _LEAST_STEPS)


def as_rows(path: Path) -> tuple[list[tuple[int, list[str]]], tuple[str, ...]]:
    """The header and the rows, and the names of the nominal attributes. A last one of those is the label."""
    records, types = load(path)
    names = [html.unescape(name).strip("'\"") for name in records.dtype.names or ()]
    if types[-1:] == ["nominal"] and not {"label", "class", "target"} & {name.lower() for name in names}:
        names[-1] = "class"
    rows = [names, *(list(map(cell_text, record)) for record in records.tolist())]
    return list(enumerate(rows)), tuple(
        name for name, kind in zip(names, types, strict=True) if kind == "nominal"
    )


def cell_text(value: Any) -> str:
    if isinstance(value, bytes):
        return "" if value == b"?" else html.unescape(value.decode())
    return "" if value is None or value != value else str(value).removesuffix(".0")

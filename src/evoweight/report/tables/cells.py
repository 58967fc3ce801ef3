"""A table before it has a file format. A cell is text, which may ask for bold or for mathematics."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np


class Best(str):
    pass


class Maths(str):
    """A formula in evoweight's language. That of a rule holds users' text, as names in quotes."""


class Prose(str):
    """Sentences, which need a wider column than names do."""


class Table(NamedTuple):
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    keys: int
    """How many of the first columns name a row. They are repeated where a table is split."""
    may_turn: bool = False

    @property
    def typeset_caption(self) -> str:
        """The caption for the formats that have bold."""
        has_bold = any(isinstance(cell, Best) for row in self.rows for cell in row)
        return f"{self.caption} The best is in bold." if has_bold else self.caption

    def turned(self, separator: str) -> "Table":
        """Rows become columns. Those that would be empty are left out."""
        lines = list(zip(self.header, *self.rows, strict=True))[self.keys :]
        header = ["", *(separator.join(filter(None, row[: self.keys])) for row in self.rows)]
        return self._replace(header=header, rows=[line for line in lines if any(line[1:])], keys=1)


def number(value: float, digits: int = 2) -> str:
    return "" if np.isnan(value) else f"{value:z.{digits}f}"


def significant(value: float, size: float) -> str:
    """With the digits that show two of `size`, but at most five of its own."""
    if not np.isfinite(value):
        return ""
    places = [np.floor(np.log10(each)) if 0 < each < np.inf else None for each in (abs(value), size)]
    own = places[0] or 0
    last = int(np.clip((own if places[1] is None else places[1]) - 1, own - 4, own + 3))
    return f"{round(value, -last):z.{max(0, -last)}f}" if -7 < last < 7 else f"{value:.3g}"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def with_best(values: Iterable[float], suffixes: Iterable[str] = (), lowest: bool = False) -> list[str]:
    """Values that tie as printed are all bold."""
    texts, after = list(map(number, values)), iter(suffixes)
    best = (min if lowest else max)(map(float, filter(None, texts)), default=np.nan)
    return [(Best if text and float(text) == best else str)(text + next(after, "")) for text in texts]

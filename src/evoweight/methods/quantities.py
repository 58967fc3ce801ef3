"""Values that have plain names: the measurements of images, or the columns of a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from evoweight.descriptors.measurements import Measurements, Quantity
from evoweight.methods.aggregates import are_several
from evoweight.methods.members.columns import ColumnCoding, level_of, numbers_in
from evoweight.methods.method import State
from evoweight.weighting.indices import quoted

Source = Measurements | tuple[str, ...]
"""The descriptor that measured the values, or the headers of their columns."""

_LEAST_SHARE_OF_A_LEVEL, _TINY = 0.1, 1e-300


class Column(NamedTuple):
    quantity: Quantity
    place: int
    level: str = ""
    """For a category: the value is 1 where the cell is this, and otherwise 0."""
    usual: float = 0
    """It fills gaps."""


@dataclass(frozen=True)
class Quantities:
    columns: Sequence[Column]
    are_logarithms: bool
    """The amounts come as their logarithms."""

    @classmethod
    def learn(cls, source: Source, cells: np.ndarray, groups: np.ndarray | None) -> Self:
        """Those that vary among these rows."""
        if isinstance(source, Measurements):
            quantities = cls([Column(each, at) for at, each in enumerate(source.quantities())], True)
        else:
            quantities = cls(list(_of_table(source, cells, groups)), False)
        values = quantities(cells)
        return quantities.only(np.flatnonzero(values.std(axis=0) > 1e-6 * abs(values).mean(axis=0)))

    @property
    def symbols(self) -> list[str]:
        """As they stand in a formula."""
        return [quoted(column.quantity.name) for column in self.columns]

    @property
    def amounts(self) -> set[str]:
        return {quoted(column.quantity.name) for column in self.columns if column.quantity.is_amount}

    def only(self, places: Sequence[int] | np.ndarray) -> Self:
        return replace(self, columns=[self.columns[at] for at in places])

    def __call__(self, cells: np.ndarray) -> np.ndarray:
        """As (rows, quantities), with the amounts as their logarithms."""
        values = np.empty((len(cells), len(self.columns)))
        for at, (quantity, place, level, usual) in enumerate(self.columns):
            if level:
                values[:, at] = [level_of(cell) == level for cell in cells[:, place]]
                continue
            values[:, at] = np.nan_to_num(numbers_in(cells, np.array([place]))[:, 0], nan=usual)
            if quantity.is_amount and not self.are_logarithms:
                values[:, at] = np.log(np.maximum(values[:, at], _TINY))
        return values

    def state(self) -> State:
        return vars(self) | {"columns": tuple(self.columns)}

    @classmethod
    def restored(cls, state: State) -> Self:
        columns = [Column(Quantity(*quantity), *others) for quantity, *others in state["columns"]]
        return cls(columns, state["are_logarithms"])


def _of_table(headers: Sequence[str], cells: np.ndarray, groups: np.ndarray | None) -> Iterator[Column]:
    """A rare level might name a person, and gets no column."""
    coding, names = ColumnCoding.learn_shareable(cells, groups), _names(headers)
    for place, middle, scale in zip(coding.numeric.tolist(), coding.medians, coding.scales, strict=True):
        if scale:
            is_amount = bool(np.nanmin(numbers_in(cells, np.array([place]))) > 0)
            yield Column(Quantity(names[place], is_amount=is_amount), place, usual=float(middle))
    for place in map(int, coding.levels):
        levels = np.array(list(map(level_of, cells[:, place])))
        counts = Counter(filter(None, levels.tolist()))
        # The second of two levels says no more than the first.
        for level, count in counts.most_common(1 if len(counts) == 2 else None):
            if count >= _LEAST_SHARE_OF_A_LEVEL * len(cells) and are_several(levels == level, groups):
                name = f"{names[place]} = {_plain(level).removesuffix('.0')}"
                yield Column(Quantity(name, is_amount=False), place, level)


def _names(headers: Sequence[str]) -> list[str]:
    names = [_plain(header) for header in headers]
    names = [f"column {name}" if name.isdecimal() else name for name in names]
    times = Counter(names)
    return [
        name if name and times[name] == 1 else f"{name} (no. {at})".strip()
        for at, name in enumerate(names, 1)
    ]


def _plain(text: str) -> str:
    return " ".join(text.replace('"', "'").split())

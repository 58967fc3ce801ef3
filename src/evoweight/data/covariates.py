"""The further columns that a model may use, and what it must know to find them and the groups again."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from evoweight.data.dataset import Sample, columns_of
from evoweight.data.tables.column_roles import is_text, numbers_in_text
from evoweight.data.tables.numbers import MISSING, decimal_mark, values_of
from evoweight.data.tables.spreadsheet import folded
from evoweight.support.errors import InputError, stop_if_any, suggest

COVARIATES = "covariates"
"""The name of their channel."""
_LARGEST = 1e30

Cell = float | str | None
"""A number, which is None if it is missing; or a category, which is empty if it is missing."""


class Design(BaseModel, frozen=True, extra="forbid"):
    """What a model needs to know of a sample, beside its file or row."""

    covariates: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    """The covariates that are no numbers."""
    decimal: str | None = None
    """Their decimal mark, if the user had to name it."""
    by_group: bool = False
    group_column: str = "group"
    group_pattern: str = ""


def named_columns(columns: Mapping[str, Any], headers: Sequence[str], where: object) -> dict[str, Any]:
    """Those that have these headers, whatever their letter case."""
    by_header = {folded(header): cells for header, cells in columns.items()} | dict(columns)
    for header in headers:
        if header not in by_header and folded(header) not in by_header:
            advice = suggest(header, columns) if columns else "List the samples in a sheet that has it."
            raise InputError(f"{where}: it has no further column for the covariate '{header}'. {advice}")
    return {header: by_header[header if header in by_header else folded(header)] for header in headers}


def categories_among(columns: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    categories = tuple(header for header, cells in columns.items() if is_text(cells))
    stop_if_any(
        [
            f"the covariate '{header}' holds numbers with other signs, such as '{example}'. Take those out."
            for header in categories
            if (example := numbers_in_text(columns[header]))
        ]
    )
    return categories


def covariates_of(
    samples: Sequence[Sample], design: Design, where: object, decimal: str | None = None, separator: str = ""
) -> dict[str, list[Cell]]:
    """By header, each sample's value."""
    columns = named_columns(columns_of(samples), design.covariates, where) if samples else {}
    texts = {cell for header, cells in columns.items() if header not in design.categories for cell in cells}
    if not (mark := decimal or design.decimal or decimal_mark(texts, separator)):
        raise InputError(
            f"{where}: its covariates may be decimals or numbers in the thousands. Write them without a "
            "separator of thousands, or set 'decimal' to the decimal mark, '.' or ','."
        )
    values = {text: value for text, value in values_of(texts, mark).items() if not abs(value) > _LARGEST}
    stop_if_any(
        [
            f"{where}: the covariate '{header}' of {sample.name} is '{cell}', which is no number"
            for header, cells in columns.items()
            if header not in design.categories
            for sample, cell in zip(samples, cells, strict=True)
            if cell not in values
        ][:20]
    )
    return {
        header: [
            category(cell)
            if header in design.categories
            else None
            if np.isnan(values[cell])
            else values[cell]
            for cell in cells
        ]
        for header, cells in columns.items()
    }


def category(cell: str) -> str:
    """F and f are one category. A dash may be one too, as beside a plus."""
    plain = unicodedata.normalize("NFC", cell).casefold().strip()
    return "" if plain in MISSING - {"-"} else plain


def covariate_matrix(columns: Mapping[str, Sequence[Cell]]) -> np.ndarray:
    """One row a sample, as the cells of a table."""
    return np.array(
        [[np.nan if cell is None else cell for cell in cells] for cells in columns.values()], object
    ).T


def given_covariates(given: Any, design: Design | None = None) -> tuple[dict[str, list[Cell]], Design]:
    """From a DataFrame or a dict of columns, by name, or from a matrix, by place.

    Without the `design` of a model, all columns are taken, and those that hold text are categories.
    """
    if hasattr(given, "items") and getattr(given, "ndim", 2) == 2:
        columns = {str(header): list(cells) for header, cells in given.items()}
    else:
        by_place = np.asarray(given, object).reshape(len(given), -1).T.tolist()
        headers = design.covariates if design else [str(at + 1) for at in range(len(by_place))]
        if len(headers) != len(by_place):
            raise InputError(
                f"covariates: there are {len(by_place)} columns, but the model takes {len(headers)}"
            )
        columns = dict(zip(headers, by_place, strict=True))
    if len(set(map(len, columns.values()))) != 1:
        raise InputError("covariates: give at least one column, and a value in each for every sample")
    texts = {header: list(map(_text, cells)) for header, cells in columns.items()}
    design = design or Design(covariates=tuple(texts), categories=categories_among(texts))
    samples = [
        Sample(f"row {row}", Path(), further=tuple(zip(texts, cells, strict=True)))
        for row, cells in enumerate(zip(*texts.values(), strict=True))
    ]
    return covariates_of(samples, design, "covariates", "."), design


def _text(cell: Any) -> str:
    return "" if cell is None or str(cell) == "NaT" else str(cell)

"""A pandas DataFrame as a table: which columns are data, and how to find them again by name."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from evoweight.data.source_words import level_of_header
from evoweight.data.tables.column_roles import holds_ids, numbers_rows
from evoweight.data.tables.spreadsheet import folded
from evoweight.support.errors import InputError, some


def has_names(table: Any) -> bool:
    return hasattr(table, "iloc") and all(isinstance(name, str) for name in table.columns)


def id_columns(frame: Any, labels: Sequence[str]) -> dict[str, list[str]]:
    """The columns that name samples or their sources, as text. They are no features."""
    ids, is_sorted = {}, len(list(groupby(labels))) == len(set(labels))
    for header, column in frame.items():
        if column.dtype.kind == "f" and level_of_header(header) is None:
            continue
        cells = ["" if is_gap else str(cell) for cell, is_gap in zip(column, column.isna(), strict=True)]
        if holds_ids(header, cells, labels):
            ids[header] = cells
        elif (
            is_sorted and column.dtype.kind in "iu" and numbers_rows(column.to_numpy(float, na_value=np.nan))
        ):
            raise InputError(
                f"the column '{header}' just numbers the rows, it seems, and they are sorted by class. "
                "If so, drop it. If it is a measurement, give it as floats."
            )
    if len(ids) == frame.shape[1]:
        raise InputError(f"every column holds ids, and none is left as data: {some(list(ids))}")
    return ids


def form_of(frame: Any, ids: Mapping[str, Any]) -> dict[str, Any]:
    """What a model needs to read another DataFrame, or a file, the same way."""
    used = [at for at, header in enumerate(frame.columns) if header not in ids]
    texts = [at for at in used if frame.dtypes.iloc[at].kind not in "buif"]
    form = {"header": list(frame.columns), "headed": True, "used": used, "texts": texts}
    return form | {"places": {}, "decimal": None}


def columns_like(table: Any, form: Mapping[str, Any]) -> Any:
    """The model's columns, by name where both have names. A table without names goes by place."""
    header, used = form["header"], form["used"]
    if not (has_names(table) and form["headed"]) or list(table.columns) == header:
        is_whole = getattr(table, "shape", ())[1:] == (len(header),) and len(used) < len(header)
        return (table.iloc if hasattr(table, "iloc") else table)[:, used] if is_whole else table
    place_of = {folded(name): at for at, name in enumerate(table.columns)}
    place_of |= {name: at for at, name in enumerate(table.columns)}
    places = {header[at]: place_of.get(header[at], place_of.get(folded(header[at]))) for at in used}
    if missing := [repr(name) for name, place in places.items() if place is None]:
        raise InputError(
            f"the table lacks the model's column {some(missing)}. To go by place, give its to_numpy()."
        )
    return table.iloc[:, list(places.values())]

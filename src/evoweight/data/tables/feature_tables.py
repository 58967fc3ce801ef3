"""A table of measurements: one row a sample, with numbers, categories and missing cells."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.columns import empty_column_notes, further_columns, roles_text, unused_column_hints
from evoweight.data.settings import DataSettings
from evoweight.data.source_words import names_a_measure
from evoweight.data.tables.column_roles import (
    ABOUT_OBJECTS,
    PLACES,
    holds_ids,
    is_text,
    no_measurements,
    numbers_in_text,
    numbers_rows,
)
from evoweight.data.tables.imported import MOST_CELLS_NAMED, ImportedCounts, ImportedTable
from evoweight.data.tables.numbers import MISSING, number_values
from evoweight.data.tables.spreadsheet import Spreadsheet, folded
from evoweight.data.tables.table_shape import (
    LABEL_HEADERS,
    has_header,
    label_place,
    place_of,
    read_grid,
    starts_with_ids,
    without_second_header,
)
from evoweight.support.errors import InputError, Notice, some

_LARGEST = 1e150


def from_matrix(imported: ImportedCounts) -> ImportedTable:
    cells = imported.values.toarray().astype(float)
    problems = [
        f"row {row + 1}, column {at + 1}: too large" for row, at in np.argwhere(abs(cells) > _LARGEST)
    ]
    return ImportedTable(cells, about_rows=imported.about_rows, problems=problems[:MOST_CELLS_NAMED])


def read_feature_table(path: Path, settings: DataSettings) -> ImportedTable:
    columns = settings.columns
    given = {role: name for role, name in columns.named.items() if role != "path"}
    table, headed = _table(
        path, settings.table.header, [name for name in given.values() if not name.isdigit()]
    )
    places = {role: place_of(table, name, f"columns.{role}") for role, name in given.items() if name}
    places |= columns.located(table, *(role for role in ("sample", "group", "split") if role not in given))
    ignored = {place_of(table, name, "table.ignore") for name in settings.table.ignore}
    empty = {at for at in range(len(table.header)) if not any(table.cells(at))} - ignored
    ignored, notes = ignored | empty, [*table.warnings, *empty_column_notes(table, empty)]
    taken = {*places.values(), *ignored}
    if "sample" not in {*places, *given} and 0 not in taken and starts_with_ids(table, headed):
        taken.add(0)
        places["sample"] = 0
        notes.append(
            Notice(
                "the first column is taken for ids. If it is data, set 'columns.sample' to ''.",
                file=path.name,
            )
        )
    ids = [
        at for at, name in enumerate(table.header) if folded(name) in ("id", "sample id") and at not in taken
    ]
    if ids and "sample" not in {*places, *given} and len(set(table.cells(ids[0]))) == len(table.rows):
        taken.add(ids[0])
        places["sample"] = ids[0]
    lacks_label = "label" not in places and not settings.labels
    if len(table.header) - len(taken) < (2 if lacks_label else 1):
        raise InputError(f"{path}: it needs a label and at least one column of data")
    if lacks_label and settings.outcome == "number" and all(table.column(n) is None for n in LABEL_HEADERS):
        raise InputError(f"{path}: no column is headed 'label'. Set 'columns.label' to that of the numbers.")
    if lacks_label:
        places["label"] = label_place(table, taken)
        if folded(name := table.header[places["label"]]) != "label":
            notes.append(
                Notice(
                    f"the column '{name}' is taken for the label; 'columns.label' sets it.", file=path.name
                )
            )
    used = [at for at in range(len(table.header)) if at not in {*places.values(), *ignored}]
    texts = {
        place_of(table, name, "table.categorical")
        for name in (*settings.table.categorical, *table.categorical)
    }
    kept = {place_of(table, name, "table.keep") for name in settings.table.keep}
    kept |= (covariates := {place_of(table, name, "covariates") for name in settings.covariates})
    labels = table.cells(places["label"]) if "label" in places else []
    left_out = defaultdict[str, list[int]](list)
    for at, what in sorted(no_measurements(table, [at for at in used if at not in kept], labels).items()):
        if at not in texts or holds_ids(table.header[at], table.cells(at), labels):
            left_out[what].append(at)
            used.remove(at)
    for what, of_kind in left_out.items():
        # These follow from the class, so they would only raise a false alarm of a confound.
        ignored |= set() if what in (PLACES, ABOUT_OBJECTS) else set(of_kind)
        headers = some([repr(table.header[at]) for at in of_kind], 8)
        told = (
            f"the column {headers} holds {what}, and is"
            if len(of_kind) == 1
            else f"the columns {headers} hold {what}, and are"
        )
        notes.append(
            Notice(
                f"{told} left out; 'table.keep' keeps {'it' if len(of_kind) == 1 else 'them'}.",
                file=path.name,
            )
        )
    if not used:
        raise InputError("\n".join([*map(str, notes), f"{path}: no column of data is left"]))
    for at in (at for at in used if at not in texts and is_text(table.cells(at))):
        texts.add(at)
        if example := numbers_in_text(table.cells(at)):
            as_categories = (
                f"the column '{table.header[at]}' is read as categories, as its cells are not plain numbers. "
                "If it is a measurement, take the other signs out"
            )
            notes.append(Notice(as_categories, f"such as '{example}'", path.name))
    imported = _converted(table, used, texts, settings.decimal, places)
    imported.further = further_columns(table, places, ignored | covariates)
    imported.problems += _leaks(table, used, texts, imported.values, kept)
    imported.roles = roles_text(table, places, {"categories": texts & {*used}, "numbers": {*used} - texts})
    imported.warnings += [*notes, *unused_column_hints(table, places)]
    imported.form = {"header": table.header, "headed": headed, "used": used, "places": places}
    imported.form |= {"texts": sorted(texts), "decimal": settings.decimal}
    return imported


def read_like(path: Path, form: dict[str, Any]) -> ImportedTable:
    """Columns go by header if there is one. Otherwise the label, or all but the data, may be absent."""
    header, used, places = form["header"], form["used"], form["places"]
    table, _ = _table(path, form["headed"], [])
    everything = list(range(len(header)))
    if form["headed"] and table.header != header:
        now = {at: table.column(name) for at, name in enumerate(header) if name}
        if missing := [header[at] for at in used if now.get(at) is None]:
            raise InputError(f"{path}: lacks the model's column {some(missing)}")
    else:
        shapes = (everything, [at for at in everything if at != places.get("label")], used)
        shape = next((kept for kept in shapes if len(kept) == len(table.header)), None)
        if shape is None:
            raise InputError(
                f"{path}: has {len(table.header)} columns, but the model's table had {len(header)}"
            )
        now = {at: place for place, at in enumerate(shape)}
    moved = {at: place for at, place in now.items() if place is not None}
    ids = {"sample": moved[places["sample"]]} if places.get("sample") in moved else {}
    texts = [moved[at] for at in form["texts"] if at in moved]
    imported = _converted(table, data := [moved[at] for at in used], texts, form["decimal"], ids)
    imported.further = further_columns(table, ids, {*range(len(table.header))} - {*data})
    return imported


def _table(path: Path, headed: bool | None, names: Sequence[str]) -> tuple[Spreadsheet, bool]:
    rows, table = read_grid(path)
    if headed is None:
        headed = any(kind in path.name.lower() for kind in (".arff", ".parquet")) or has_header(
            rows, set(map(folded, names))
        )
    header = rows[0][1] if headed else [str(at + 1) for at in range(len(rows[0][1]))]
    if len(rows) <= headed:
        raise InputError(f"{path}: no rows under the header")
    # With spaces between cells, a short row cannot say which of them it lacks.
    odd = [n for n, cells in rows if len(cells) < len(header) or any(cells[len(header) :])]
    if odd and table.separator:
        raise InputError(
            f"{path}, row {some(list(map(str, odd)))}: it does not have the {len(header)} cells of the first"
        )
    body = table.under(header, rows[headed:])
    return without_second_header(body) if headed else body, headed


def _converted(
    table: Spreadsheet, used: list[int], texts: Collection[int], decimal: str | None, places: dict[str, int]
) -> ImportedTable:
    numeric = [at for at in used if at not in texts]
    values = number_values({cells[at] for _, cells in table.rows for at in numeric}, table, decimal)
    values = {text: value for text, value in values.items() if not abs(value) > _LARGEST}

    def value(cell: str, at: int) -> float | str:
        if at in texts:
            # "-" may be a category, as beside "+".
            return "" if cell.casefold() in MISSING - {"-", "."} else cell
        return values.get(cell, np.nan)

    kind = float if numeric == used else object
    faults = [(n, at, cells[at]) for n, cells in table.rows for at in numeric if cells[at] not in values]
    return ImportedTable(
        np.array([[value(cells[at], at) for at in used] for _, cells in table.rows], kind),
        about_rows={role: [cells[place] for _, cells in table.rows] for role, place in places.items()},
        separator=table.separator,
        row_numbers=[number for number, _ in table.rows],
        problems=[
            f"row {n}, column '{table.header[at]}': '{text}' is not a number. "
            "Correct it, or list the column in 'table.categorical'."
            for n, at, text in faults[:MOST_CELLS_NAMED]
        ],
    )


def _leaks(
    table: Spreadsheet, used: list[int], texts: Collection[int], cells: np.ndarray, kept: set[int]
) -> list[str]:
    """Columns that name or number the rows. In a table sorted by class, they would give the labels away."""
    return [
        f"the column '{table.header[at]}' just names or numbers the rows, it seems. If so, set "
        "'columns.sample' to it, or list it in 'table.ignore'. If it is a measurement, list it in "
        "'table.keep'."
        for at, column in zip(used, cells.T, strict=True)
        if len(column) > 5
        and at not in kept
        and not names_a_measure(table.header[at])
        and (len(set(column)) > 0.9 * len(column) if at in texts else numbers_rows(column.astype(float)))
    ]

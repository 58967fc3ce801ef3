"""Counts in a table: one row a sample, one column a term, and a column of labels."""

import re
from collections.abc import Collection

import numpy as np
from scipy import sparse

from evoweight.data.columns import ID_HEADERS, ROLES, Columns, empty_column_notes, further_columns, roles_text
from evoweight.data.tables.column_roles import holds_ids, no_measurements, numbers_rows
from evoweight.data.tables.imported import MOST_CELLS_NAMED, ImportedCounts
from evoweight.data.tables.numbers import MISSING, looks_numeric, number_values
from evoweight.data.tables.spreadsheet import Spreadsheet, folded
from evoweight.data.tables.table_shape import without_second_header
from evoweight.support.errors import InputError, some


def read_count_table(
    table: Spreadsheet,
    columns: Columns,
    decimal: str | None,
    known_terms: Collection[str] = (),
    beside: Collection[str] = (),
) -> ImportedCounts:
    """A model's `known_terms` are counts, whatever they look like in these rows. Those `beside` are not."""
    table = without_second_header(table)
    places = columns.located(table, "sample", *ROLES)
    if "sample" not in places and folded(table.header[0]) in ID_HEADERS and 0 not in places.values():
        places["sample"] = 0
    others = [place for place in range(len(table.header)) if place not in places.values()]
    labels = table.cells(places["label"]) if "label" in places else []
    covariates = set(map(table.column, beside))
    further = [
        at
        for at in others
        if at in covariates
        or (
            table.header[at] not in known_terms
            and holds_ids(table.header[at], table.cells(at), labels, among_counts=True)
        )
    ]
    terms = [at for at in others if at not in further and (table.header[at] or any(table.cells(at)))]
    if not table.rows or not terms:
        raise InputError(f"{table.path}: no counts under the header")
    values = number_values({cells[at] for _, cells in table.rows for at in terms}, table, decimal)
    matrix = np.array([[values.get(cells[at], 0) for at in terms] for _, cells in table.rows], float)
    names = [table.header[at] for at in terms]
    new = [at for at in terms if table.header[at] not in known_terms]
    imported = ImportedCounts(
        sparse.csr_array(matrix),
        names,
        about_rows={role: [cells[place] for _, cells in table.rows] for role, place in places.items()},
        further=further_columns(table, places, further),
        separator=table.separator,
        roles=roles_text(table, places, {"counts": terms}),
        row_numbers=[number for number, _ in table.rows],
        warnings=list(table.warnings),
    )
    texts = [(n, at, cells[at]) for n, cells in table.rows for at in terms if cells[at] not in values]
    for number, at, text in texts[:MOST_CELLS_NAMED]:
        imported.problems.append(f"row {number}, column '{table.header[at]}': '{text}' is not a number")
    if texts:
        imported.problems.append(
            f"with no column '{columns.path}' it is read as counts, but {len(texts)} cells are not numbers. "
            "If a column holds file names, ids or groups, name it in 'columns'. "
            "If it is a table of measurements, set 'features' to table."
        )
    imported.problems += map(str, empty_column_notes(table, [at for at in terms if not any(table.cells(at))]))
    for at, what in no_measurements(table, new, labels, among_counts=True).items():
        imported.problems.append(
            f"the column '{table.header[at]}' holds {what}, and no counts. Delete it, or set 'features' to "
            "table."
        )
    imported.problems += [
        f"row {n}: {problem}" for n, cells in table.rows if (problem := table.overflows(cells))
    ]
    if counters := [
        repr(name)
        for name, column in zip(names, matrix.T, strict=True)
        if name not in known_terms and numbers_rows(column)
    ]:
        # In a table sorted by class, such a column would give the labels away.
        imported.problems.append(
            f"the column {some(counters)} just numbers the rows, it seems. If so, set 'columns.sample' to "
            "it, or delete it. If it is a measurement, set 'features' to table and list it in 'table.keep'."
        )
    return imported


def against_counts(table: Spreadsheet, columns: Columns, beside: Collection[str]) -> str | None:
    """A column that is mostly text or negative. A few such cells are faults, to be refused by cell."""
    named = [*columns.located(table, "sample", *ROLES).values(), *map(table.column, beside)]
    for place in sorted(set(range(folded(table.header[0]) in ID_HEADERS, len(table.header))) - set(named)):
        cells = [row[place] for _, row in table.rows[:200] if row[place].casefold() not in MISSING]
        others = sum(not looks_numeric(cell) or bool(re.search(r"^[^\d.,+]|[%€]", cell)) for cell in cells)
        if others > max(2, len(cells) // 4):
            return table.header[place]
    return None

"""A sample sheet: `path` and `label`, and optionally `group` and `split`."""

import os
import re
from collections.abc import Iterator

from evoweight.errors import InputError, suggest
from evoweight.samples.dataset import Dataset, Sample, side_named
from evoweight.samples.spreadsheet import Table, folded
from evoweight.strict import Settings

ID_HEADERS = {"", "id", "sample id", "name", "index", "file", "filename", "document", "unnamed: 0"}
"""A first column with one of these headers names the samples."""

_LIKE_A_GROUP = re.compile(
    r"\b(patient|subject|donor|animal|mouse|case|slide|participant|batch|site)s?(id)?\b"
)


class Columns(Settings):
    """The header of the column that holds each thing."""

    path: str = "path"
    label: str = "label"
    group: str = "group"
    split: str = "split"
    sample: str = "sample"

    def located(self, table: Table, *roles: str) -> dict[str, int]:
        """The places of those that the table has. One that the user has named must be there."""
        places = {role: table.column(getattr(self, role)) for role in roles}
        for role, place in places.items():
            if place is None and (name := getattr(self, role)) != role:
                raise InputError(
                    f"{table.path}: 'columns.{role}' is '{name}', but no column is. "
                    f"{suggest(name, table.header[:50])}"
                )
        return {role: place for role, place in places.items() if place is not None}


def row_problems(row: dict[str, str]) -> Iterator[str]:
    yield from (f"'{role}' is empty" for role, cell in row.items() if not cell)
    if row.get("split") and side_named(row["split"]) is None:
        yield f"'split' must be train or test, not '{row['split']}'"


def read_sheet(table: Table, columns: Columns) -> Dataset:
    places, sheet = columns.located(table, "path", "label", "group", "split"), table.path
    samples, problems, first_rows = [], [], dict[str, int]()
    for number, cells in table.rows:
        row = {role: cells[place] for role, place in places.items()}
        name = row["path"].replace("\\", "/")
        sample = Sample(
            name, sheet.parent / name, row["label"], row.get("group", ""), side_named(row.get("split", ""))
        )
        found = [*row_problems(row), *filter(None, [table.overflows(cells)])]
        if name and not os.path.isfile(sample.path):  # noqa: PTH113  Unlike Path's, it takes any text.
            on_windows = re.match(r"[A-Za-z]:/", name)
            found.append(
                f"no such file: {name}" + ". Make the path relative to the sheet." * bool(on_windows)
            )
        if name and first_rows.setdefault(os.path.normpath(name), number) != number:
            found.append(f"{name} is listed in row {first_rows[os.path.normpath(name)]} too")
        problems += [f"{sheet}, row {number}: {problem}" for problem in found]
        samples += [] if found else [sample]
    if not table.rows:
        raise InputError(f"{sheet}: no rows under the header")
    return Dataset(tuple(samples), (*unused_column_hints(table, places), *table.warnings), tuple(problems))


def unused_column_hints(table: Table, places: dict[str, int]) -> Iterator[str]:
    """A group or split that goes unused changes the scores, so columns that look like one are pointed out."""
    for place, name in enumerate(table.header):
        if place not in places.values():
            for role in ("group", "split"):
                alike = "mean" in suggest(name, [role]) or (
                    role == "group" and _LIKE_A_GROUP.search(folded(name))
                )
                if alike and role not in places:
                    yield (
                        f"{table.path.name}: the column '{name}' is not used as the {role}. "
                        f"If it gives that, set 'columns.{role}' to it."
                    )

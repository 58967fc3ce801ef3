"""What the columns of a sheet or a table are for."""

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches

from evoweight.data.dataset import side_named
from evoweight.data.source_words import level_of_header
from evoweight.data.tables.spreadsheet import Spreadsheet, folded
from evoweight.support.errors import Notice, some
from evoweight.support.settings import Settings

ID_HEADERS = {"", "id", "sample id", "name", "index", "file", "filename", "document", "unnamed: 0"}
"""A first column with one of these headers names the samples."""

ROLES = ("label", "group", "split", "fold")
"""What a column may say of a sample, in any kind of table."""

_HINTS = {
    "group": r"\b(group|batch|site)s?\b",
    "split": r"\b(split|partition|subset)s?\b",
    "fold": r"^(cv |k-?)?fold( id)?$",
}


class Columns(Settings):
    """The header of the column that holds each thing."""

    path: str = "path"
    """The file of each sample."""
    label: str = "label"
    """Its class or number. In a table, also a column's number, `first` or `last`."""
    group: str = "group"
    """Its source, such as a patient."""
    split: str = "split"
    """Whether it is for training or for testing."""
    sample: str = "sample"
    """Its name, in a table. `''` says that there is no such column."""
    mask: str = "mask"
    """The file of its mask."""
    object: str = "object"
    """The value that marks it in that mask."""
    xmin: str = "xmin"
    """The left edge of its box, in pixels. `''` says that there are no boxes."""
    ymin: str = "ymin"
    """The top edge."""
    xmax: str = "xmax"
    """The right edge."""
    ymax: str = "ymax"
    """The bottom edge."""
    start: str = "start"
    """The first frame of its part of a recording."""
    end: str = "end"
    """The last frame of that part."""
    fold: str = ""
    """Each value of this column is left out in turn, as for sites."""

    @property
    def named(self) -> dict[str, str]:
        """The headers that the user has set, by role."""
        return self.model_dump(exclude_defaults=True)

    def located(self, table: Spreadsheet, *roles: str) -> dict[str, int]:
        """The places of those that the table has. One that the user has named must be there."""
        wanted = (role for role in roles if role != "fold" or self.fold)
        places = {role: table.column(getattr(self, role)) for role in wanted}
        for role, place in places.items():
            if place is None and role in self.named:
                raise table.lacks(self.named[role], f"columns.{role}")
        # A template's column of groups that nobody has filled in gives none.
        if (at := places.get("group")) is not None and "group" not in self.named and not any(table.cells(at)):
            del places["group"]
        return {role: place for role, place in places.items() if place is not None}


def row_problems(row: dict[str, str]) -> Iterator[str]:
    """A row without a label is to be predicted, and needs no side."""
    spare = ("label", "split") if row.get("label") == "" else ()
    yield from (f"'{role}' is empty" for role, cell in row.items() if not cell and role not in spare)
    if row.get("split") and side_named(row["split"]) is None:
        yield f"'split' must be train, val or test, not '{row['split']}'. For folds, set 'columns.fold'."


def further_columns(
    table: Spreadsheet, places: dict[str, int], among: Collection[int]
) -> dict[str, list[str]]:
    """The cells of the columns `among` that have a header and no role. The folds' column counts too."""
    kept = sorted({*among} - {*places.values()} | {at for role, at in places.items() if role == "fold"})
    return {table.header[at]: [cells[at] for _, cells in table.rows] for at in kept if table.header[at]}


def roles_text(table: Spreadsheet, places: dict[str, int], kinds: Mapping[str, Collection[int]]) -> str:
    """What each column is taken for."""
    taken = {at for of_role in (places.values(), *kinds.values()) for at in of_role}
    others = [at for at, name in enumerate(table.header) if name and at not in taken]
    named = {role: [at] for role, at in places.items()} | dict(kinds) | {"further": others}
    parts = (
        f"{role}: {some([repr(table.header[at]) for at in sorted(of_role)], 8)}"
        for role, of_role in named.items()
        if of_role
    )
    return f"Its columns are {'; '.join(parts)}"


def empty_column_notes(table: Spreadsheet, places: Collection[int]) -> list[Notice]:
    advice = (
        ""
        if table.separator
        else ". If it holds formulas, open the workbook and save it, to store their values"
    )
    return [
        Notice(f"the column '{table.header[at]}' is empty{advice}", file=table.path.name)
        for at in sorted(places)
        if table.header[at]
    ]


def unused_column_hints(table: Spreadsheet, places: dict[str, int]) -> Iterator[Notice]:
    """A site or a split that goes unused changes what the scores mean, so such columns are pointed out."""
    unused = (at for at in range(len(table.header)) if at not in places.values() and any(table.cells(at)))
    others = [table.header[at] for at in unused if level_of_header(table.header[at]) is None]
    for role in (role for role in _HINTS if role not in places):
        for name in others:
            # A slip of the hand keeps a word's letters, or all but one.
            is_misspelt = role != "fold" and get_close_matches(folded(name), [role], cutoff=0.8)
            if is_misspelt or re.search(_HINTS[role], folded(name)):
                advice = f"If it gives that, set 'columns.{role}' to it."
                yield Notice(f"the column '{name}' is not used as the {role}. {advice}", file=table.path.name)

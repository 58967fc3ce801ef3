"""Tables as people save them: text, xlsx, Parquet or ARFF, perhaps with a title and untidy headers.

Sheets, tables, counts, series and skeletons are all read through `readings`.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from evoweight.data.tables import arff, parquet, workbook
from evoweight.data.tables.text import read_bytes, text_of
from evoweight.support.csv_text import unescape
from evoweight.support.errors import InputError, Notice, suggest

_SEPARATORS = ",;\t|"
MOST_CELLS = 150_000_000
_MOST_ROWS_ABOVE_HEADER = 50

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""


@dataclass(frozen=True)
class Spreadsheet:
    path: Path
    header: list[str]
    rows: list[Row]
    """The rows that hold something, each at least as long as the header."""
    separator: str
    """Empty where cells come whole, as in a workbook."""
    warnings: tuple[Notice, ...] = ()
    categorical: tuple[str, ...] = ()
    """The columns that the file itself declares so."""

    def column(self, name: str) -> int | None:
        places = [at for at, cell in enumerate(self.header) if folded(cell) == folded(name)]
        if len(places) > 1:
            raise InputError(f"{self.path}: two columns are called '{name}'")
        return places[0] if places else None

    def cells(self, place: int) -> list[str]:
        return [cells[place] for _, cells in self.rows]

    def lacks(self, name: str, key: str) -> InputError:
        """The error for a column that the setting `key` names in vain."""
        advice = suggest(name, self.header[:50])
        return InputError(f"{self.path}: '{key}' is '{name}', but no column has that name. {advice}")

    def overflows(self, cells: list[str]) -> str | None:
        if any(cells[len(self.header) :]):
            return (
                f"it has more cells than the header's {len(self.header)}. Quote cells that hold a separator."
            )
        return None

    def under(self, header: list[str], rows: list[Row]) -> "Spreadsheet":
        """R leaves the column of row names without a header, so that header is one cell short."""
        if len(header) * len(rows) > MOST_CELLS:
            raise InputError(
                f"{self.path}: it has {len(rows):,} rows of {len(header):,} columns, and the limit is "
                f"{MOST_CELLS:,} cells. Save it as an array, in a .npz file."
            )
        names = {cells[0] for _, cells in rows if len(cells) == len(header) + 1 and cells[-1]}
        header = ["", *header] if len(names) == len(rows) > 1 else header
        return replace(
            self, header=header, rows=[(n, cells + [""] * (len(header) - len(cells))) for n, cells in rows]
        )


Reading = tuple[Spreadsheet, Iterator[Row]]
"""An empty table that says how the file was read, and the rows that hold something."""


def folded(header: str) -> str:
    return " ".join(header.replace("_", " ").casefold().split())


def find_table(path: Path, is_header: Callable[[list[str]], bool]) -> Spreadsheet | None:
    """The table under the first row that `is_header` accepts, which is given the folded cells."""
    for table, rows in readings(path):
        for at, (_, header) in enumerate(rows):
            if at > _MOST_ROWS_ABOVE_HEADER or (table.separator == " " and at):
                break
            if (len(header) > 1 or table.separator == "|") and is_header(list(map(folded, header))):
                headed = table.under(header, list(rows))
                # Spaces part cells only if they part every row alike.
                if table.separator != " " or all(
                    row[-1] and len(row) == len(headed.header) for _, row in headed.rows
                ):
                    return headed
    return None


def readings(path: Path) -> Iterator[Reading]:
    """Each way to read the file: every sheet of a workbook, or a text under every separator, spaces last."""
    content = read_bytes(path)
    if content.startswith(b"PK\3\4"):
        yield from (
            (Spreadsheet(path, [], [], ""), _filled(enumerate(sheet, 1)))
            for sheet in workbook.sheets(path, content)
        )
    elif content.startswith(b"PAR1"):
        yield Spreadsheet(path, [], [], ""), _filled(enumerate(parquet.rows(path, content), 1))
    elif ".arff" in path.name.lower():
        rows, nominal = arff.as_rows(path)
        yield Spreadsheet(path, [], [], "", categorical=nominal), _filled(rows)
    else:
        text, warnings = text_of(path, content)
        if stated := re.match(r"sep=([,;\t|])(?=\r?\n)", text):  # Excel's own way to name the separator.
            text = text[stated.end() :]
        for separator in stated[1] if stated else (*_SEPARATORS, " "):
            yield (
                Spreadsheet(path, [], [], separator, warnings),
                _filled(enumerate(_separated(text, separator), 1)),
            )


def _filled(rows: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    stripped = ((number, [cell.strip() for cell in cells]) for number, cells in rows)
    return ((n, [unescape(c) if c[:1] == "'" else c for c in cells]) for n, cells in stripped if any(cells))


def _separated(text: str, separator: str) -> Iterator[list[str]]:
    lines: Iterable[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)

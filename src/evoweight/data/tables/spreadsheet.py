"""Tables as people save them: CSV, TSV or xlsx, perhaps with a title, empty rows and untidy headers."""

import codecs
import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from zipfile import ZipFile

from evoweight.support.csv_text import unescape
from evoweight.support.errors import InputError, suggest

_SEPARATORS = ",;\t|"
_MOST_ROWS_ABOVE_HEADER = 50
_MOST_WORKBOOK_BYTES = 2 << 30

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: list[Row]
    """Those that hold something, each at least as long as the header."""
    separator: str
    """Empty for a workbook."""
    warnings: tuple[str, ...]

    def column(self, name: str) -> int | None:
        found = [at for at, cell in enumerate(self.header) if folded(cell) == folded(name)]
        if len(found) > 1:
            raise InputError(f"{self.path}: two columns are called '{name}'")
        return found[0] if found else None

    def lacks(self, name: str, key: str) -> InputError:
        """The error for a column that the setting `key` names in vain."""
        advice = suggest(name, self.header[:50])
        return InputError(f"{self.path}: '{key}' is '{name}', but no column is. {advice}")

    def overflows(self, cells: list[str]) -> str | None:
        if any(cells[len(self.header) :]):
            return (
                f"it has more cells than the header's {len(self.header)}. Quote cells that hold a separator."
            )
        return None


def folded(header: str) -> str:
    return " ".join(header.replace("_", " ").casefold().split())


def find_table(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first row that `is_header` accepts, which is given the folded cells."""
    for separator, lines, warnings in readings(path):
        if separator == " ":
            break
        rows = ((number, [unescape(cell.strip()) for cell in cells]) for number, cells in enumerate(lines, 1))
        try:
            for number, header in rows:
                if is_header(list(map(folded, header))):
                    body = [
                        (at, cells + [""] * (len(header) - len(cells))) for at, cells in rows if any(cells)
                    ]
                    return Table(path, header, body, separator, warnings)
                if number > _MOST_ROWS_ABOVE_HEADER:
                    break
        except csv.Error:
            continue
    return None


def filled_rows(lines: Iterator[list[str]]) -> list[Row]:
    rows = ((number, [unescape(cell.strip()) for cell in cells]) for number, cells in enumerate(lines, 1))
    return [(number, cells) for number, cells in rows if any(cells)]


def readings(path: Path) -> Iterator[tuple[str, Iterator[list[str]], tuple[str, ...]]]:
    """The rows of each sheet of a workbook, or of a text under each separator, with spaces last."""
    content = path.read_bytes()
    if content.startswith(b"PK\3\4"):
        yield from (("", iter(sheet), ()) for sheet in _workbook(path, content))
        return
    text, warnings = decoded(path, content)
    if "\0" in text:
        raise InputError(f"{path}: neither text nor an xlsx workbook. Save it as CSV in UTF-8, or as xlsx.")
    yield from ((separator, separated(text, separator), warnings) for separator in (*_SEPARATORS, " "))


def separated(text: str, separator: str) -> Iterator[list[str]]:
    if separator == " ":
        return (line.split() for line in text.splitlines())
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def decoded(path: Path, content: bytes) -> tuple[str, tuple[str, ...]]:
    """The three encodings that spreadsheets save. Statistical detectors misread some short UTF-8 files."""
    try:
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return content.decode("utf-16" if is_wide else "utf-8-sig"), ()
    except UnicodeDecodeError:
        warning = (
            f"{path.name} is not UTF-8, and is read as Windows-1252. If names look wrong, save it as UTF-8."
        )
        return content.decode("cp1252", errors="backslashreplace"), (warning,)


def _workbook(path: Path, content: bytes) -> list[list[list[str]]]:
    import openpyxl  # Slow to import, and most sheets are text.

    try:
        if sum(member.file_size for member in ZipFile(io.BytesIO(content)).infolist()) > _MOST_WORKBOOK_BYTES:
            raise ValueError("it unpacks to over 2 GB; save it as CSV")
        sheets = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # Some programs store wrong ones, which would hide rows.
        visible = (sheet for sheet in sheets if sheet.sheet_state == "visible")
        return [[list(map(_cell_text, row)) for row in sheet.iter_rows()] for sheet in visible]
    except Exception as error:  # openpyxl raises many kinds on a damaged file.
        raise InputError(f"{path}: cannot be read as an xlsx workbook ({error})") from None


def _cell_text(cell: object) -> str:
    """As near to what the spreadsheet shows as matters for labels: 7.0 is 7, and 7 formatted 000 is 007."""
    value, shown = getattr(cell, "value", None), getattr(cell, "number_format", None) or ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        return str(int(value)).zfill(len(shown) if set(shown) == {"0"} else 0)
    return "" if value is None else str(value)

"""The cells of an xlsx workbook, as text."""

import io
import warnings
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from evoweight.data.tables.text import MOST_BYTES
from evoweight.support.errors import InputError

MOST_CELLS = 20_000_000
# Merged cells are known only to a workbook that is loaded whole, which takes much memory.
_MOST_BYTES_LOADED_WHOLE = 10_000_000


def sheets(path: Path, content: bytes) -> list[list[list[str]]]:
    """The cells of the visible sheets."""
    import openpyxl  # Slow to import, and most sheets are text.

    try:
        if (size := sum(member.file_size for member in ZipFile(io.BytesIO(content)).infolist())) > MOST_BYTES:
            raise ValueError(f"it unpacks to over {MOST_BYTES // 10**6} MB")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=size > _MOST_BYTES_LOADED_WHOLE, data_only=True
            )
        return [_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except Exception as error:  # openpyxl raises many kinds on a damaged file.
        raise InputError(f"{path}: cannot be read as an xlsx workbook ({error})") from None


def _rows(sheet: Any) -> list[list[str]]:
    if not hasattr(sheet, "merged_cells"):
        sheet.reset_dimensions()  # Some programs store wrong ones, which would hide rows.
    elif sheet.max_row * sheet.max_column > MOST_CELLS:
        raise ValueError(f"its cells reach to {sheet.dimensions}; delete the empty rows and columns")
    rows, cells = [], 0
    for row in sheet.iter_rows():
        if (cells := cells + len(row)) > MOST_CELLS:
            raise ValueError(f"the limit is {MOST_CELLS:,} cells; delete the empty rows and columns")
        rows.append(list(map(_cell_text, row)))
    for merged in getattr(sheet, "merged_cells", ()):
        for row in rows[merged.min_row : merged.max_row] if merged.min_col == merged.max_col else ():
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return rows


def _cell_text(cell: object) -> str:
    """The cell as the spreadsheet shows it, as far as labels need: 7.0 is 7, and 7 formatted 000 is 007."""
    value, shown = getattr(cell, "value", None), getattr(cell, "number_format", None) or ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        return str(int(value)).zfill(len(shown) if set(shown) == {"0"} else 0)
    return "" if value is None else str(value)

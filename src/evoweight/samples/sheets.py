"""A sample sheet: `path` and `label`, and optionally `group` and `split`."""

import csv
import io
from pathlib import Path

from charset_normalizer import from_bytes

from evoweight.csv_text import unescape
from evoweight.errors import InputError, stop_if_any, suggest
from evoweight.samples.dataset import Dataset, Sample, side_named

_REQUIRED = ("path", "label")
_OPTIONAL = ("group", "split")
_SEPARATORS = ",;\t|"


def read_sheet(sheet: Path) -> Dataset:
    header, rows = _table(sheet)
    columns = {name: header.index(name) for name in (*_REQUIRED, *_OPTIONAL) if name in header}
    stop_if_any([f"{sheet}: two columns are called '{name}'" for name in columns if header.count(name) > 1])
    samples, problems, first_rows = [], [], dict[str, int]()
    for number, cells in rows:
        row = {name: unescape(cells[at]) if at < len(cells) else "" for name, at in columns.items()}
        name = row["path"].replace("\\", "/")
        sample = Sample(
            name, sheet.parent / name, row["label"], row.get("group", ""), side_named(row.get("split", ""))
        )
        found = [f"'{column}' is empty" for column, cell in row.items() if not cell]
        if any(cells[len(header) :]):
            found.append(
                f"it has more cells than the header's {len(header)}. Quote cells that hold a separator."
            )
        if name and not sample.path.is_file():
            found.append(f"no such file: {sample.path}")
        if row.get("split") and sample.side is None:
            found.append(f"'split' must be train or test, not '{row['split']}'")
        if name and first_rows.setdefault(name, number) != number:
            found.append(f"{name} is listed in row {first_rows[name]} too")
        problems += [f"{sheet}, row {number}: {problem}" for problem in found]
        samples.append(sample)
    stop_if_any(problems)
    if not samples:
        raise InputError(f"{sheet}: no rows under the header")
    unused = [name for name in header if name and name not in columns]
    absent = [name for name in _OPTIONAL if name not in columns]
    hints = ((name, suggest(name, absent)) for name in unused)
    warnings = [f"{sheet.name}: the column '{n}' is not used. {hint}" for n, hint in hints if "mean" in hint]
    return Dataset(tuple(samples), tuple(warnings))


def _table(sheet: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header, wherever it stands, and the numbered rows under it that hold something."""
    decoded = from_bytes(sheet.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None:
        raise InputError(f"{sheet}: not a text file. Save the sheet as CSV.")
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(str(decoded), newline=""), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(number, [cell.strip() for cell in cells]) for number, cells in enumerate(reader, 1)]
        except csv.Error as error:
            raise InputError(f"{sheet}, line {reader.line_num}: {error}") from None
        for number, cells in rows:
            header = [cell.casefold() for cell in cells]
            if set(_REQUIRED) <= set(header):
                return header, [row for row in rows[number:] if any(row[1])]
    raise InputError(f"{sheet}: no header row with the columns 'path' and 'label'")

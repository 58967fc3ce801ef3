"""The one entry to every layout of data."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from evoweight.errors import InputError, some
from evoweight.intake.count_files import read_count_file
from evoweight.intake.count_tables import read_count_table
from evoweight.intake.imported_counts import ImportedCounts
from evoweight.intake.settings import DataSettings
from evoweight.samples.dataset import Dataset, Sample, side_named
from evoweight.samples.demo import builtin_sheet
from evoweight.samples.folders import read_folders
from evoweight.samples.public import public_folder
from evoweight.samples.sheets import read_sheet, row_problems
from evoweight.samples.spreadsheet import Table, find_table, folded
from evoweight.vocabulary.layout import Layout


def locate(settings: DataSettings, downloads: Path) -> Path:
    if settings.builtin:
        return builtin_sheet(settings.builtin, downloads)
    if settings.public:
        return public_folder(settings.public, downloads, settings.mirror)
    return _existing(str(settings.path))


def read_data(path: Path, settings: DataSettings) -> tuple[Dataset, ImportedCounts | None]:
    """The samples, and their counts if the data is counts."""
    try:
        if path.is_dir():
            return read_folders(path), None
        imported = read_count_file(path)
        if imported is None:
            table = _table(path, settings, labelled=settings.labels is None)
            if table.column(settings.columns.path) is not None or settings.columns.path != "path":
                return read_sheet(table, settings.columns), None
            imported = read_count_table(table, settings.columns, settings.decimal)
        if settings.labels:
            table = _table(_existing(settings.labels), settings, labelled=True)
            for role, place in settings.columns.located(table, "sample", "label", "group", "split").items():
                _add_column(imported, role, [cells[place] for _, cells in table.rows], table.path)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror})") from None
    given = settings.layout.model_dump() if settings.layout else imported.layout
    imported.layout = Layout.of(given, imported.counts.shape[1])
    return _counted_samples(path, imported), imported


def read_unlabelled_counts(path: Path, settings: DataSettings) -> ImportedCounts:
    imported = read_count_file(_existing(str(path)))
    return imported or read_count_table(
        _table(path, settings, labelled=False), settings.columns, settings.decimal
    )


def _existing(text: str) -> Path:
    path = Path(text).expanduser()
    if not path.exists():
        raise InputError(f"{text}: no such folder or file")
    return path


def _table(path: Path, settings: DataSettings, *, labelled: bool) -> Table:
    label, file = folded(settings.columns.label), folded(settings.columns.path)
    # The strictest test goes first, so that a title which holds the word "label" is not taken for the header.
    tests = [
        lambda cells: label in cells and file in cells,
        lambda cells: label in cells and sum(map(bool, cells)) > 1,
        lambda cells: label in cells if labelled else sum(map(bool, cells)) > 2,
    ]
    for is_header in tests:
        if table := find_table(path, is_header):
            return table
    raise InputError(
        f"{path}: found no header row with a column '{settings.columns.label}'. A sample sheet needs "
        "the columns 'path' and 'label', and a table of counts needs 'label'. If yours have other headers, "
        "set 'columns.path' and 'columns.label' to them."
    )


def _add_column(imported: ImportedCounts, role: str, values: list[str], sheet: Path) -> None:
    if role == "sample" and list(imported.about_rows.get(role, values)) != values:
        raise InputError(f"{sheet}: its samples are not those of the counts, in the same order")
    imported.about_rows[role] = values


def _counted_samples(path: Path, imported: ImportedCounts) -> Dataset:
    count, about = imported.counts.shape[0], imported.about_rows
    if "label" not in about:
        raise InputError(
            f"{path}: it holds no 'labels'. Add them, or set 'labels' to a sheet with a column 'label'."
        )
    for role, values in about.items():
        if len(values) != count:
            raise InputError(f"{path}: {count} rows of counts, but {len(values)} of '{role}'")
    if imported.terms and len(imported.terms) != imported.counts.shape[1]:
        raise InputError(
            f"{path}: {imported.counts.shape[1]} columns of counts, but {len(imported.terms)} 'terms'"
        )
    samples, problems = [], [*imported.problems, *imported.bad_cells()]
    for at, name in enumerate(imported.names):
        row = {role: values[at] for role, values in about.items()}
        found = [f"row {imported.row_number(at)}: {problem}" for problem in row_problems(row)]
        sample = Sample(name, path, row["label"], row.get("group", ""), side_named(row.get("split", "")))
        samples += [] if found else [replace(sample, row=at)]
        problems += found
    if repeated := [name for name, times in Counter(imported.names).items() if times > 1]:
        problems.append(f"the sample {some(repeated)} has several rows")
    return Dataset(
        tuple(samples), tuple(imported.warnings), tuple(f"{path}, {problem}" for problem in problems)
    )

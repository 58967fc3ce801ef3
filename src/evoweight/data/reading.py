"""The one entry to every layout of data."""

import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from evoweight.data.annotations import label_studio
from evoweight.data.annotations.finding import annotated
from evoweight.data.columns import ROLES, Columns, further_columns, row_problems
from evoweight.data.dataset import Dataset, Sample, side_named
from evoweight.data.demo import builtin_sheet
from evoweight.data.folders import read_folders
from evoweight.data.image_stacks import read_stacks, stacks_in
from evoweight.data.layout import Layout
from evoweight.data.media import series_archive
from evoweight.data.media.excerpt import Box
from evoweight.data.media.kinds import MEDIA, suffixes_of
from evoweight.data.public import PUBLIC, public_path
from evoweight.data.settings import TABLE_IF_SPREADSHEET, DataSettings
from evoweight.data.sheet_regions import box_columns
from evoweight.data.sheets import as_sheet, read_sheet, with_label_column
from evoweight.data.tables.count_files import read_count_file
from evoweight.data.tables.count_tables import against_counts, read_count_table
from evoweight.data.tables.feature_tables import from_matrix, read_feature_table
from evoweight.data.tables.imported import ImportedCounts, ImportedRows
from evoweight.data.tables.numbers import looks_numeric
from evoweight.data.tables.spreadsheet import Spreadsheet, find_table, folded
from evoweight.data.zipped import unpacked
from evoweight.support.errors import InputError, MissingData

_MATLAB_ADVICE = " MATLAB's categorical and string arrays cannot be read; save them with cellstr(labels)."


def locate(settings: DataSettings, downloads: Path) -> Path:
    if settings.builtin:
        return builtin_sheet(settings.builtin, downloads)
    if settings.public:
        return public_path(settings.public, downloads, settings.mirror)
    return unpacked(_existing(str(settings.path)), downloads)


def read_data(
    path: Path, settings: DataSettings, wanted: str | None = None
) -> tuple[Dataset, ImportedRows | None]:
    """The samples, and their rows if one file holds them. `wanted` is a medium, "counts" or "table".

    `TABLE_IF_SPREADSHEET` leaves the formats of counts, such as svmlight, to be counts.
    """
    if (
        settings.public
        and (label := PUBLIC[settings.public].label_column)
        and "label" not in settings.columns.named
    ):
        settings = settings.model_copy(update={"columns": Columns(label=label, **settings.columns.named)})
    dataset, imported = _read(path, settings, wanted)
    texts = "".join([*dataset.problems, *(sample.name + sample.label for sample in dataset.samples)])
    if sys.getfilesystemencoding() == "ascii" and not texts.isascii():
        raise InputError(f"{path}: it has letters that this locale cannot write. Run: export PYTHONUTF8=1")
    return dataset.with_validation_settled(), imported


def _read(path: Path, settings: DataSettings, wanted: str | None) -> tuple[Dataset, ImportedRows | None]:
    try:
        if archives := series_archive.find(path, None if wanted == TABLE_IF_SPREADSHEET else wanted):
            return series_archive.read_samples(archives, settings.columns.label.casefold() == "last"), None
        if (
            wanted in (None, TABLE_IF_SPREADSHEET, "images")
            and not settings.label_pattern
            and (sheet := annotated(path))
        ):
            dataset = read_sheet(sheet, Columns())
            return replace(dataset, layout="annotations, each of which is a sample"), None
        if path.is_dir():
            medium, channels = wanted if wanted in MEDIA else None, settings.channel_pattern
            return read_folders(
                path, medium, settings.label_pattern, bool(channels and channels.pattern)
            ), None
        if stacks := stacks_in(path):
            return read_stacks(path, stacks), None
        imported = read_count_file(path, bool(settings.layout)) or _read_spreadsheet(path, settings, wanted)
        if isinstance(imported, Dataset):
            return imported, None
        if settings.labels:
            table = _table(_existing(settings.labels), settings, labelled=True)
            places = settings.columns.located(table, "sample", *ROLES)
            for role, place in places.items():
                _add_column(imported, role, [cells[place] for _, cells in table.rows], table.path)
            imported.further |= further_columns(table, places, range(len(table.header)))
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror})") from None
    if isinstance(imported, ImportedCounts):
        imported = from_matrix(imported) if wanted == "table" else _checked_counts(path, imported, settings)
    return _row_samples(path, imported), imported


def _read_spreadsheet(path: Path, settings: DataSettings, wanted: str | None) -> Dataset | ImportedRows:
    columns = settings.columns
    # A label given by its place has no header to look for.
    by_place = columns.label.isdigit() or columns.label.casefold() in ("first", "last")
    table = None if by_place else _headed_table(path, settings, labelled=settings.labels is None)
    may_guess = wanted not in ("table", "counts")
    if not by_place and (sheet := _sample_sheet(path, table, columns, may_guess)):
        return read_sheet(*sheet)
    if wanted in (None, TABLE_IF_SPREADSHEET, "series") and (
        long := series_archive.long_samples(path, columns, wanted == "series")
    ):
        return long
    if wanted == "series":
        return series_archive.read_samples({path: None}, settings.columns.label.casefold() == "last")
    reason = (
        against_counts(table, columns, settings.covariates)
        if table and wanted is None and table.separator + path.suffix != ".arff"
        else ""
    )
    if table and (wanted == "counts" or reason is None):
        return read_count_table(table, columns, settings.decimal, beside=settings.covariates)
    suffixes = tuple(suffixes_of())
    lists_files = find_table(
        path, lambda cells: any(c.endswith(suffixes) for c in cells) and sum(map(looks_numeric, cells)) <= 3
    )
    if wanted == "counts" or columns.path != "path" or (wanted != "table" and lists_files):
        table = _table(path, settings, labelled=True)
        return read_count_table(table, columns, settings.decimal, beside=settings.covariates)
    imported = read_feature_table(path, settings)
    if reason:
        imported.roles += f". It is a table and not counts, as the column '{reason}' holds text or signs"
    return imported


def _sample_sheet(
    path: Path, headed: Spreadsheet | None, columns: Columns, may_guess: bool
) -> tuple[Spreadsheet, Columns] | None:
    """`headed` is the table, if its header has the label."""
    tests = (
        lambda cells: "class" in cells or sum(bool(cell) and not looks_numeric(cell) for cell in cells) > 2,
        lambda cells: sum(map(bool, cells)) > 2,
    )
    table = headed or next(filter(None, (find_table(path, is_header) for is_header in tests)), None)
    if table and label_studio.is_export(list(map(folded, table.header))):
        return label_studio.as_sheet(table, columns)
    if "label" in columns.named and not headed:
        return None
    if not (table and (found := as_sheet(table, columns, may_guess))):
        return None
    if labelled := with_label_column(table, found):
        return labelled, found
    if len(box_columns(table, found)[0]) == len(Box._fields):
        raise InputError(f"{path}: its boxes have no column 'label'. Set 'columns.label' to their classes.")
    return None


def _checked_counts(path: Path, imported: ImportedCounts, settings: DataSettings) -> ImportedCounts:
    terms = imported.values.shape[1]
    if imported.terms and len(imported.terms) != terms:
        raise InputError(f"{path}: {terms} columns of counts, but {len(imported.terms)} 'terms'")
    imported.layout = Layout.of(settings.layout.model_dump() if settings.layout else imported.layout, terms)
    imported.form = settings.model_dump(include={"columns", "decimal"})
    imported.problems += imported.bad_cells()
    return imported


def read_unlabelled_counts(path: Path, settings: DataSettings, terms: Collection[str] = ()) -> ImportedCounts:
    imported = read_count_file(_existing(str(path)))
    if imported:
        return imported
    # New rows need none of the columns that training had beside its counts.
    table = _table(path, settings, labelled=False)
    present = {role: name for role, name in settings.columns.named.items() if table.column(name) is not None}
    return read_count_table(table, Columns(**present), settings.decimal, set(terms), settings.covariates)


def _existing(text: str) -> Path:
    path = Path(text).expanduser()
    if not path.exists():
        raise MissingData(f"{text}: no such folder or file")
    return path


def _headed_table(path: Path, settings: DataSettings, *, labelled: bool) -> Spreadsheet | None:
    label, file = folded(settings.columns.label), folded(settings.columns.path)
    # The strictest test goes first, so that a title which holds the word "label" is not taken for the header.
    tests = [
        lambda cells: label in cells and file in cells,
        lambda cells: label in cells and sum(map(bool, cells)) > 1,
        lambda cells: label in cells if labelled else sum(map(bool, cells)) > 2,
    ]
    return next(filter(None, (find_table(path, is_header) for is_header in tests)), None)


def _table(path: Path, settings: DataSettings, *, labelled: bool) -> Spreadsheet:
    if table := _headed_table(path, settings, labelled=labelled):
        return table
    raise InputError(
        f"{path}: found no header row with a column '{settings.columns.label}'. A sample sheet needs the "
        "columns 'path' and 'label', or a column of only 0 and 1 for each class, and a table of counts "
        "needs 'label'. If yours have other headers, set 'columns.path' and 'columns.label' to them."
    )


def _add_column(imported: ImportedRows, role: str, values: list[str], sheet: Path) -> None:
    if role == "sample" and list(imported.about_rows.get(role, values)) != values:
        raise InputError(f"{sheet}: its samples are not those of the counts, in the same order")
    imported.about_rows[role] = values


def _row_samples(path: Path, imported: ImportedRows) -> Dataset:
    count, about = imported.values.shape[0], imported.about_rows
    advice = _MATLAB_ADVICE if path.suffix.lower() == ".mat" else ""
    if "label" not in about:
        raise InputError(
            f"{path}: it holds no 'labels'. Add them, or set 'labels' to a sheet with a column "
            f"'label'.{advice}"
        )
    for role, values in about.items():
        if len(values) != count:
            raise InputError(f"{path}: {count} rows of counts, but {len(values)} of '{role}'.{advice}")
    samples, problems = [], list(imported.problems)
    for at, name in enumerate(imported.names):
        row = {role: values[at] for role, values in about.items()}
        faults = [f"row {imported.row_number(at)}: {problem}" for problem in row_problems(row)]
        if not faults:
            side = side_named(row.get("split", ""))
            further = tuple((header, column[at]) for header, column in imported.further.items())
            about_it = (row["label"], row.get("group", ""), side, at, None, row.get("fold", ""), further)
            samples.append(Sample(name, path, *about_it, origin=row.get("sample", "")))
        problems += faults
    return Dataset(
        tuple(samples),
        tuple(imported.warnings),
        tuple(f"{path}, {problem}" for problem in problems),
        imported.roles or f"a matrix of {imported.values.shape[1]} columns",
        imported.separator,
    )

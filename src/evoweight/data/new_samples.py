"""The samples that some paths stand for when a model is to classify them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby
from os import PathLike
from pathlib import Path
from typing import Any

from evoweight.data.annotations import label_studio
from evoweight.data.annotations.finding import annotated
from evoweight.data.by_products import by_product_notes, by_products_among
from evoweight.data.columns import Columns
from evoweight.data.cutting import in_tiles, with_objects_apart, with_scenes_apart
from evoweight.data.dataset import Dataset, Sample
from evoweight.data.dicom_series import with_series_joined
from evoweight.data.division import Division
from evoweight.data.folders import files_under, is_folder, samples_among
from evoweight.data.image_stacks import stacks_in
from evoweight.data.media.excerpt import Box, Excerpt
from evoweight.data.media.kinds import MEDIA, PICTURE_MEDIA, suffixes_of
from evoweight.data.media.series_archive import is_archive, read_archive
from evoweight.data.sheet_files import has_channel_header
from evoweight.data.sheets import as_sheet, read_sheet
from evoweight.data.stain_files import with_stains_joined
from evoweight.data.tables.long_table import read_long_table
from evoweight.data.tables.spreadsheet import Spreadsheet, find_table, folded
from evoweight.support.errors import InputError, Notice, some, stop_if_any

_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")


def new_samples(
    paths: Sequence[Path],
    medium: str,
    reading: Mapping[str, Any],
    division: Division,
    memo: Path | None = None,
) -> Iterator[tuple[Path, Dataset]]:
    """Each folder or sheet with its samples. Files that are named one by one count as their folder."""
    listings = ((path, _listed(path, medium, reading)) for path in paths)
    for is_alone, run in groupby(listings, lambda listing: listing[1] is None):
        if is_alone:
            files = [path for path, _ in run]
            root = Path(os.path.commonpath([file.absolute().parent for file in files]))
            run = iter([(root, _of_files(files, medium, reading))])
        for path, dataset in run:
            assert dataset
            if medium in PICTURE_MEDIA:
                dataset = _divided(dataset, medium, bool(reading.get("masks")), division, memo)
            stop_if_any(dataset.problems)
            yield path, dataset


def sample_list(
    given: Any, medium: str | None = None, reading: Mapping[str, Any] | None = None
) -> Iterable[Any]:
    """A folder stands for the samples below it, in the order of their paths, and a sheet for its rows."""
    if isinstance(given, str | PathLike):
        path = Path(given)
        if not (is_folder(path) or (path.is_file() and medium and _listed(path, medium, reading or {}))):
            raise InputError(
                f"expected a list of samples, a folder or a sheet, not the single text {str(given)!r}"
            )
        division = Division() if reading is None else Division.of_model(reading)
        if medium is None:
            return [
                sample.source.given for sample in with_stains_joined(_in_folder(path, None, {}), None).samples
            ]
        return [
            s.source.given
            for _, of in new_samples([path], medium, reading or {}, division)
            for s in of.samples
        ]
    if isinstance(given, Iterator):
        if (first := next(given, None)) is None:
            raise InputError("the generator of samples is empty. A generator can be used only once.")
        return chain([first], given)
    return given


def _listed(path: Path, medium: str, reading: Mapping[str, Any]) -> Dataset | None:
    """None for a file that lists no others."""
    if medium == "images" and (table := annotated(path, needs_labels=False)):
        return read_sheet(table, Columns(), ())
    if is_folder(path):
        return _in_folder(path, medium, reading)
    if path.suffix.lower() in _SHEET_SUFFIXES and (
        sheet := _sheet(path, Columns(**reading.get("sheet", {})), medium in PICTURE_MEDIA)
    ):
        return read_sheet(*sheet, ())
    if medium in PICTURE_MEDIA and (stacks := stacks_in(path)):
        return Dataset(tuple(Sample(str(each), path, excerpt=each) for of in stacks.values() for each in of))
    return None


def _sheet(path: Path, trained: Columns, lists_pictures: bool) -> tuple[Spreadsheet, Columns] | None:
    """It may have the headers of the training sheet, or the usual ones."""
    tests = [
        lambda cells: bool({"path", folded(trained.path)} & {*cells}) or has_channel_header(cells),
        *[any] * lists_pictures,
    ]
    for table in filter(None, (find_table(path, test) for test in tests)):
        if label_studio.is_export(list(map(folded, table.header))):
            return label_studio.as_sheet(table, Columns())
        present = {
            role: name for role, name in trained.named.items() if not name or table.column(name) is not None
        }
        if columns := as_sheet(table, Columns(**present)):
            return table, columns
    return None


def _in_folder(folder: Path, medium: str | None, reading: Mapping[str, Any]) -> Dataset:
    ignored = list[Path]()
    if not (files := samples_among(sorted(files_under(folder, ignored)), medium, ignored)):
        raise InputError(
            f"{folder}: holds no file ending in "
            f"{', '.join(sorted(suffixes_of([medium] if medium else MEDIA)))}"
        )
    made = by_products_among(dict.fromkeys(files))
    notes = [
        *by_product_notes(made, folder),
        *[Notice("ignored", some(sorted(map(str, ignored)), 20))] * bool(ignored),
    ]
    return replace(
        _of_files([file for file in files if file not in made], medium, reading), warnings=tuple(notes)
    )


def _of_files(files: Sequence[Path], medium: str | None, reading: Mapping[str, Any]) -> Dataset:
    return Dataset(tuple(sample for file in files for sample in _of_file(file, medium, reading)))


def _of_file(path: Path, medium: str | None, reading: Mapping[str, Any]) -> list[Sample]:
    if medium == "series" and (
        is_archive(path)
        or (reading.get("archive") and path.suffix in (".txt", ".tsv"))
        or reading.get("label_last")
        or (reading.get("archive") and path.suffix.lower() in _SHEET_SUFFIXES and read_long_table(path))
    ):
        label_last = reading.get("label_last", False)
        return [
            Sample(
                f"{path}[{series.name or row}]",
                path,
                excerpt=Excerpt(path, row=row, label_last=label_last),
                further=series.further,
            )
            for row, series in enumerate(read_archive(path, label_last))
        ]
    return [Sample(str(path), path)]


def _divided(
    dataset: Dataset,
    medium: str,
    takes_masks: bool,
    division: Division,
    memo: Path | None,
) -> Dataset:
    if medium == "volumes":
        dataset = with_series_joined(dataset, True, memo)
    dataset = with_scenes_apart(with_stains_joined(dataset, division.channel_pattern), memo)
    if not division.tiles:
        dataset = with_objects_apart(dataset, division.objects, memo)[0]
    if not (takes_masks or division.tiles):
        dataset = replace(
            dataset,
            samples=tuple(
                replace(s, excerpt=_unmasked(s.source)) if s.source.is_masked else s for s in dataset.samples
            ),
        )
    return in_tiles(dataset, division, memo)


def _unmasked(excerpt: Excerpt) -> Excerpt:
    """For a model that has seen no masks, an object is the box about it."""
    from evoweight.data.media.regions import read_mask  # Slow to import.

    if excerpt.object is None or excerpt.box:
        return replace(excerpt, mask=None, outline=())
    try:
        return replace(
            excerpt, mask=None, box=Box.of(*read_mask(excerpt.mask).inside(excerpt.object)[0][-2:])
        )
    except InputError as error:
        raise InputError(f"{excerpt}: {error}") from None

"""The samples that a path stands for when a model is to classify them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoweight.data.dataset import Sample
from evoweight.data.folders import files_under, samples_among
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import suffixes_of
from evoweight.data.media.series_archive import is_archive, read_archive
from evoweight.data.sheets import Columns, read_sheet
from evoweight.data.tables.spreadsheet import find_table
from evoweight.support.errors import InputError, stop_if_any

_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")


def new_samples(path: Path, medium: str, reading: Mapping[str, Any], ignored: list[Path]) -> list[Sample]:
    """A file, the files or folders of frames in a folder, a sheet's rows, or an archive's series."""
    if path.is_dir():
        if files := samples_among(sorted(files_under(path, ignored)), medium, ignored):
            return [sample for file in files for sample in _of_file(file, medium, reading)]
        raise InputError(f"{path}: holds no file ending in {', '.join(sorted(suffixes_of([medium])))}")
    if path.suffix.lower() in _SHEET_SUFFIXES and (table := find_table(path, lambda cells: "path" in cells)):
        listed = read_sheet(table, Columns(), roles=("path", "mask") if reading.get("masks") else ("path",))
        stop_if_any(listed.problems)
        return list(listed.samples)
    return _of_file(path, medium, reading)


def _of_file(path: Path, medium: str, reading: Mapping[str, Any]) -> list[Sample]:
    if medium == "series" and (
        is_archive(path)
        or (reading.get("archive") and path.suffix in (".txt", ".tsv"))
        or reading.get("label_last")
    ):
        label_last = reading.get("label_last", False)
        return [
            Sample(f"{path}[{row}]", path, excerpt=Excerpt(path, row=row, label_last=label_last))
            for row in range(len(read_archive(path, label_last)))
        ]
    return [Sample(str(path), path)]

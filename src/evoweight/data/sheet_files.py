"""The files that a sheet's rows name: in one column, or in one for each channel."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from natsort import natsorted

from evoweight.data.by_products import names_by_products
from evoweight.data.media.kinds import IMAGE_SUFFIXES, VOLUME_SUFFIXES, suffix_of, suffixes_of
from evoweight.data.stain_files import MOST_STAINS
from evoweight.data.tables.numbers import looks_numeric
from evoweight.data.tables.spreadsheet import Spreadsheet, folded
from evoweight.support.errors import InputError

_OF_A_CHANNEL = re.compile(r"(?:image )?(?:path|file ?name|file|url) (?!illum)(.+)")
"""It matches a folded header. The files that correct the illumination are no channels."""
_SERVED = re.compile(
    r"(?:\w+://[^/]*)?(?:/data/local-files/\?d=|/data/upload/\d+/(?:[0-9a-f]{8}-)?)(.+)|file:(.+)"
)
"""Label Studio's addresses, and CellProfiler's."""


class Finder:
    """Finds a file whose accents are stored in another form, or whose folder or suffix is not given."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.elsewhere = folder, list[str]()

    def __call__(self, name: str) -> str:
        name = name.replace("\\", "/")
        forms = (name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD")))
        if existing := next(filter(self.has, forms), ""):
            return existing
        if served := _SERVED.fullmatch(name):
            parts = unquote(served[1] or served[2]).split("/")
            fits = [end for at in range(len(parts)) if self.has(end := "/".join(parts[at:]))][:1]
            fits = fits or self._by_name.get(unicodedata.normalize("NFC", parts[-1]), [])
        else:
            fits = self._by_name.get(unicodedata.normalize("NFC", name), []) if "/" not in name else []
        self.elsewhere += fits if len(fits) == 1 else []
        return fits[0] if len(fits) == 1 else name

    def has(self, name: str) -> bool:
        return os.path.exists(self._folder / name)  # noqa: PTH110  Unlike Path's, it takes any text.

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files, suffixes = defaultdict(list), suffixes_of()
        for file in chain(self._folder.glob("*"), self._folder.glob("[!.]*/*")):
            for key in (file.name, file.stem) if suffix_of(file) in suffixes else ():
                files[unicodedata.normalize("NFC", key)].append(file.relative_to(self._folder).as_posix())
        return files


def names_an_image(cell: str) -> bool:
    return cell.lower().removesuffix(".gz").rstrip("/").endswith((*IMAGE_SUFFIXES, *VOLUME_SUFFIXES))


def marks_a_class(cell: str) -> bool | None:
    """In a sheet with one column a class. None for a cell that such a column does not hold."""
    if re.fullmatch(r"(?i)1([.,]0*)?(e[-+]?0+)?|true|yes|x", cell):
        return True
    return False if re.fullmatch(r"(?i)0([.,]0*)?(e[-+]?[0-9]+)?|false|no|", cell) else None


def has_channel_header(cells: list[str]) -> bool:
    return any(map(_OF_A_CHANNEL.fullmatch, cells))


class ChannelColumns:
    """Columns such as path_DAPI, or FileName_DAPI with PathName_DAPI."""

    def __init__(self, table: Spreadsheet) -> None:
        self._places: dict[str, tuple[int, int | None]] = {}
        self.mask: int | None = None
        headers = [
            folded(header).removeprefix("image ").replace("path name", "pathname") for header in table.header
        ]
        for at, header in enumerate(headers):
            if (named := _OF_A_CHANNEL.fullmatch(header)) and any(map(names_an_image, table.cells(at))):
                folder = next(
                    (headers.index(h) for h in (f"pathname {named[1]}", "pathname") if h in headers), None
                )
                if named[1] == "mask":
                    self.mask = at
                elif not names_by_products(named[1]):
                    self._places.setdefault(named[1].upper(), (at, folder))
        if len(self._places) > MOST_STAINS:
            raise InputError(
                f"{table.path}: it has {len(self._places)} channels, and the limit is {MOST_STAINS}"
            )

    @property
    def places(self) -> list[int]:
        return [at for pair in self._places.values() for at in pair if at is not None]

    def names(self, cells: list[str], find: Finder) -> dict[str, str]:
        """By channel. A sheet's folders are often another computer's, and the name alone then counts."""
        names = {}
        for channel, (file, folder) in natsorted(self._places.items()):
            whole = (
                f"{cells[folder]}/{cells[file]}"
                if folder is not None and cells[folder] and cells[file]
                else ""
            )
            names[channel] = found if find.has(found := find(whole or cells[file])) else find(cells[file])
        return names


def column_of_files(table: Spreadsheet, free: Collection[int], must_exist: bool) -> str | None:
    """The header of a column that names files: by their suffixes, or by being all that the sheet has."""
    find, suffixes = Finder(table.path.parent), (*suffixes_of(), ".nii.gz")
    data = {at for at in free if not all(marks_a_class(cells[at]) is not None for _, cells in table.rows)}
    for at in sorted(free) if table.rows else ():
        name = table.rows[0][1][at]
        has_data = sum(looks_numeric(table.rows[0][1][other]) for other in data - {at}) > 3
        is_named = (name.lower().endswith(suffixes) and not has_data) or (name and data == {at})
        is_there = os.path.isfile(table.path.parent / find(name)) if is_named else False  # noqa: PTH113
        if is_named and table.header[at] and (is_there or (names_an_image(name) and not must_exist)):
            return table.header[at]
    return None


def is_measured(table: Spreadsheet, free: Collection[int]) -> bool:
    """A table of measurements may name its images too, as CellProfiler's does."""
    numbers = (at for at in free if looks_numeric(table.rows[0][1][at]))
    return (
        sum(
            not re.match(
                r"(image )?(metadata|frame|series|channel|width|height|group)", folded(table.header[at])
            )
            for at in numbers
        )
        > 8
    )

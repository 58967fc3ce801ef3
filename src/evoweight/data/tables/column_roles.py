"""Which columns of a table are no measurements, though nobody has said so, and which hold categories."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from evoweight.data.source_words import (
    Level,
    is_no_source,
    level_of_header,
    may_be_a_measure,
    may_number_rows,
)
from evoweight.data.tables.numbers import MISSING, looks_numeric
from evoweight.data.tables.spreadsheet import Spreadsheet, folded

IDS, PLACES, ABOUT_OBJECTS = "ids", "places in the image", "QuPath's notes on each object"
CLOCK = re.compile(
    r"(time|time ?stamp|date|date ?time|epoch|elapsed|elapsed time|unix ?time|unix)"
    r"( ?\(.*\)| ?\[.*\]| (in )?([mun]?s|sec|seconds|min|utc))?"
)
"""It matches a folded header."""
SINCE_1970 = 1e9
_YES_OR_NO = {"0", "1", "yes", "no", "y", "n", "true", "false", "case", "control", "patient"}
_CODE = re.compile(r"([^\W\d_]+)[-_ ]?\d[\w-]*")
_DATE = re.compile(
    r"(?i)(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[- ][a-z]{3,9}\.?[- ]\d\d(\d\d)?"
    r"|[a-z]{3,9}\.? \d\d?,? \d{4})([T ]\d\d?:\d\d.*)?|\d\d?:\d\d:\d\d\S*"
)
_OF_QUPATH = {"name", "parent", "roi", "object type"}
_IMAGE_HEADERS = {"image", "image name", "source image"}
_PLACE = re.compile(
    r"centroid[ -][xyz012]( \S+)?|bbox-\d|(.* )?(location (center|centermassintensity|maxintensity)"
    r"|areashape (center|boundingbox(min|max)imum)) [xyz]( .*)?"
)
"""As QuPath, scikit-image and CellProfiler head them. It matches a folded header."""
_FILE = re.compile(r"(?i).+\.(png|jpe?g|tiff?|svs|ndpi|czi|nd2|dcm|nrrd|nii(\.gz)?|mha)")


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def no_measurements(
    table: Spreadsheet, places: Sequence[int], labels: Sequence[str], among_counts: bool = False
) -> dict[int, str]:
    """The columns that are no measurements, by place, with what each is.

    In a table that is sorted by class, they would give the labels away.
    """
    roles, restarts = {}, []
    is_of_qupath = {"parent", "roi"} <= set(map(folded, table.header))
    for at in places:
        cells, header = table.cells(at), folded(table.header[at])
        present, numbers = _present(cells), _whole_numbers(cells)
        if is_of_qupath and header in _OF_QUPATH:
            roles[at] = ABOUT_OBJECTS
        elif _PLACE.fullmatch(header):
            roles[at] = PLACES
        elif header.startswith("diagnostics "):
            roles[at] = "diagnostics"
        elif present and all(map(_FILE.fullmatch, present)) and header not in _IMAGE_HEADERS:
            roles[at] = "the names of files"
        elif present and all(map(is_date, present)):
            roles[at] = "dates or times"
        elif _is_clock(cells, header):
            roles[at] = "a clock"
        elif header.startswith("metadata "):
            roles[at] = "metadata"
        elif _numbers_blocks(cells, numbers, labels, header):
            roles[at] = "the numbers or names of blocks of rows"
            restarts.append(np.array(cells[1:]) != np.array(cells[:-1]))
        if at not in roles and holds_ids(table.header[at], cells, labels, among_counts):
            roles[at] = IDS
    for at in places if restarts else ():
        steps = None if (numbers := _whole_numbers(table.cells(at))) is None else np.diff(numbers)
        if steps is not None and any(
            (steps[~is_first] == 1).all() and (steps[is_first] <= 0).all() for is_first in restarts
        ):
            roles.setdefault(at, "the numbers of rows within blocks")
    return roles


def level_of_column(header: str, cells: Sequence[str], labels: Sequence[str]) -> Level | None:
    """The level of the source that a column names, if it names one. Its header or its cells may tell."""
    sizes = Counter(_present(cells))
    is_fraction = any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) for cell in sizes)
    if not sizes or is_fraction or {cell.casefold() for cell in sizes} <= _YES_OR_NO:
        return None
    if folded(header) in _IMAGE_HEADERS and not all(map(looks_numeric, sizes)):
        return Level.FIELD
    if (level := level_of_header(header)) is not None or is_no_source(header):
        return level
    prefixes = {code[1] if (code := _CODE.fullmatch(cell)) else None for cell in sizes}
    are_codes = None not in prefixes and len(prefixes) <= 3 and max(sizes.values()) <= len(cells) / 7
    return (
        Level.UNNAMED
        if are_codes or _numbers_blocks(cells, _whole_numbers(cells), labels, folded(header))
        else None
    )


def holds_ids(header: str, cells: Sequence[str], labels: Sequence[str], among_counts: bool = False) -> bool:
    """Whether a column that could be data names samples or their sources.

    `among_counts`, a header such as patient may be a word that is counted. Most counts are then the same.
    """
    if cells and _whole_numbers(cells) is not None:
        commonest = max(Counter(cells).values())
        if commonest == 1 and may_number_rows(header):
            return True
        if may_be_a_measure(header) or (among_counts and commonest > len(cells) / 4):
            return False
    return level_of_column(header, cells, labels) is not None


def numbers_rows(values: np.ndarray) -> bool:
    """Whether whole numbers only rise or only fall, as record numbers do, with or without gaps."""
    steps = np.diff(values)
    if len(values) <= 5 or not (values == np.round(values)).all():
        return False
    return bool((steps == 1).all() or (len(values) >= 10 and ((steps > 0).all() or (steps < 0).all())))


def _present(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.casefold() not in MISSING]


def _whole_numbers(cells: Sequence[str]) -> np.ndarray | None:
    return np.array(cells, float) if all(cell.isascii() and cell.isdecimal() for cell in cells) else None


def _is_clock(cells: Sequence[str], header: str) -> bool:
    try:
        values = np.array([cell.replace(",", ".") for cell in cells], float)
    except ValueError:
        return False
    rises = len(values) > 5 and (values[1:] >= values[:-1]).all() and len(set(cells)) > len(cells) / 2
    return bool(rises and (CLOCK.fullmatch(header) or values[0] > SINCE_1970))


def _numbers_blocks(
    cells: Sequence[str], numbers: np.ndarray | None, labels: Sequence[str], header: str
) -> bool:
    """Each value has one run of rows, and a class has several runs to itself. Numbers count those runs."""
    runs = len(list(groupby(cells)))
    if runs != len(set(cells)) or not 4 <= runs <= len(cells) / 1.5:
        return False
    counts = numbers is not None and set(np.diff(numbers)) == {0, 1}
    if counts and re.search(r"(number|\bno|\bnr|id|index)\.?$", header):
        return True
    is_nested = len(set(zip(cells, labels, strict=False))) == runs >= 2 * len(set(labels))
    return is_nested and (
        (counts and numbers is not None and numbers[0] <= 1) or not any(map(looks_numeric, cells))
    )


def is_text(cells: Sequence[str]) -> bool:
    """A word for "not measured" may fill most of a column of numbers, so different values count too."""
    present = _present(cells)
    distinct = [cell for cell in set(present) if looks_numeric(cell)]
    is_mostly_text = sum(map(looks_numeric, present)) < len(present) / 2
    return is_mostly_text and not (len(distinct) >= 5 and len(distinct) > len(set(present)) / 2)


def numbers_in_text(cells: Sequence[str]) -> str:
    """An example, if many different cells are a number with something else, as "12 mg" is."""
    distinct = sorted(set(_present(cells)))
    examples = [cell for cell in distinct if re.match(r"[<>≤≥~(]?\s*[-+]?\d", cell)]
    return examples[0] if len(examples) > max(0.8 * len(distinct), 4) else ""

"""Files of many labelled series, as the UCR and UEA archives publish them: text, ARFF or `.ts`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import dropwhile, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evoweight.data.columns import ROLES, Columns, further_columns, row_problems
from evoweight.data.dataset import Dataset, Sample, Side, side_named
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.tables import arff
from evoweight.data.tables.long_table import LABEL_HEADERS, read_long_table
from evoweight.data.tables.spreadsheet import Spreadsheet
from evoweight.data.tables.text import text_of
from evoweight.data.tables.text_rows import is_number, numbers, read_rows
from evoweight.support.errors import InputError, listed, some

_SUFFIXES = (".tsv", ".txt", ".ts", ".arff", ".csv", "")
_SIDE = re.compile(r"(.*)_(TRAIN|TEST)")


class Labelled(NamedTuple):
    label: str
    values: np.ndarray
    """(steps, channels), with NaN for gaps and padding."""
    name: str = ""
    channels: tuple[str, ...] = ()
    further: tuple[tuple[str, str], ...] = ()
    """Only a long table gives these three. It has its label among the further columns."""


def is_archive(path: Path) -> bool:
    return path.suffix.lower() in (".arff", ".ts") or (
        path.suffix in _SUFFIXES and bool(_SIDE.fullmatch(path.stem))
    )


def find(path: Path, wanted: str | None) -> dict[Path, Side | None]:
    """The training and test file, from either of them or from their folder; or one file without a split."""
    is_arff = path.suffix.lower() == ".arff" and path.is_file()
    if is_arff and wanted != "series" and (wanted == "table" or not arff.holds_series(path)):
        return {}
    if wanted not in (None, "series") and not is_arff:
        return {}
    if path.is_dir():
        files = [f for suffix in _SUFFIXES for f in sorted(path.glob(f"*_TRAIN{suffix}")) if f.is_file()]
        each = [file for file in files if file.stem == f"{path.resolve().name}_TRAIN"] or files
        if len(stems := sorted({file.stem for file in each})) > 1:
            raise InputError(f"{path}: it holds several data sets ({some(stems)}). Name one of the files.")
        return find(each[0], "series") if each else {}
    # A CSV file of this name is as likely to be a sample sheet or a table.
    if not is_archive(path) or (path.suffix == ".csv" and not wanted):
        return {}
    if named := _SIDE.fullmatch(path.stem):
        train, test = (path.with_stem(f"{named[1]}_{side}") for side in ("TRAIN", "TEST"))
        if train.exists() and test.exists():
            return {train: "train", test: "test"}
    return {path: None}


def read_samples(files: Mapping[Path, Side | None], label_last: bool = False) -> Dataset:
    samples = [
        Sample(
            f"{path.name}:{row + 1}",
            path,
            series.label,
            "",
            side,
            excerpt=Excerpt(path, row=row, label_last=label_last),
        )
        for path, side in files.items()
        for row, series in enumerate(read_archive(path, label_last))
    ]
    unlabelled = [sample.name for sample in samples if not sample.label]
    problems = (f"{next(iter(files))}: these series have no class: {some(unlabelled)}",) if unlabelled else ()
    layout = f"one series a row, in {listed(path.name for path in files)}"
    return Dataset(tuple(sample for sample in samples if sample.label), (), problems, layout)


def long_samples(path: Path, columns: Columns, is_wanted: bool) -> Dataset | None:
    """The series of a long table. Unless series are wanted, they must be long enough to be no visits."""
    if not (table := read_long_table(path)) or not (is_wanted or table.is_clear):
        return None
    about = Spreadsheet(
        path, [*table.series[0].about], [(0, [*each.about.values()]) for each in table.series], ","
    )
    label = next(
        (
            name
            for name in (columns.label, *LABEL_HEADERS * (columns.label == "label"))
            if about.column(name) is not None
        ),
        "",
    )
    if not label:
        return None
    places = columns.model_copy(update={"label": label}).located(about, *ROLES)
    further, samples, problems = further_columns(about, places, range(len(about.header))), [], []
    for row, (series, (_, cells)) in enumerate(zip(table.series, about.rows, strict=True)):
        roles = {role: cells[at] for role, at in places.items()}
        problems += (
            faults := [f"{path}, series {series.name}: {problem}" for problem in row_problems(roles)]
        )
        told = (
            roles["label"],
            roles.get("group", ""),
            side_named(roles.get("split", "")),
            0,
            Excerpt(path, row=row),
        )
        others = tuple((header, column[row]) for header, column in further.items())
        samples += [] if faults else [Sample(series.name, path, *told, roles.get("fold", ""), others)]
    layout = (
        f"a long table, with a row for each step. Its label is '{label}'. To make a sample of each row, set "
        "'features' to table"
    )
    return Dataset(tuple(samples), (), tuple(problems), layout)


def read_archive(path: Path, label_last: bool = False) -> list[Labelled]:
    stat = path.stat()
    return _parsed(path, label_last, (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size))


@lru_cache(maxsize=2)
def _parsed(path: Path, label_last: bool, _stamp: tuple[int, ...]) -> list[Labelled]:
    suffix = path.suffix.lower()
    if suffix not in (".arff", ".ts") and (table := read_long_table(path)):
        return [
            Labelled("", s.values, s.name, tuple(table.channels), tuple(s.about.items()))
            for s in table.series
        ]
    listed_series = (
        _arff(path) if suffix == ".arff" else _ts(path) if suffix == ".ts" else _text(path, label_last)
    )
    if not listed_series:
        raise InputError(f"{path}: it holds no series")
    *others, last = (len(series.values) for series in listed_series)
    if suffix != ".ts" and len(set(others)) == 1 < len(others) and last < others[0]:
        raise InputError(
            f"{path}: the file seems cut short; its last series has {last} of {others[0]} values"
        )
    return listed_series


def _text(path: Path, label_last: bool) -> list[Labelled]:
    """The label is first, unless only the last column can be classes."""
    rows = read_rows(path).rows
    rows = list(dropwhile(lambda row: not any(row[1][1:]), rows)) or rows  # A title.
    if bad := next(
        (number for number, cells in rows if not any(c and is_number(c) for c in cells[1:])), None
    ):
        raise InputError(
            f"{path}, row {bad}: expected a label and then numbers in each row, without a header. "
            "For one file a series, give class folders or a sheet with the columns 'path' and 'label'."
        )
    firsts, lasts = ({cells[at] for _, cells in rows} for at in (0, -1))
    if label_last or (_are_classes(lasts) and not _are_classes(firsts) and len(lasts) < len(rows)):
        rows = [(number, [cells[-1], *cells[:-1]]) for number, cells in rows]
    return [
        Labelled(_label(path, n, cells[0]), np.array(numbers(path, (n, cells[1:])))[:, None])
        for n, cells in rows
    ]


def _are_classes(cells: set[str]) -> bool:
    return all(cell not in ("", "?") and (not is_number(cell) or float(cell).is_integer()) for cell in cells)


def _label(path: Path, row: int, text: str) -> str:
    """The archive writes class 2 as 2.0000000e+00."""
    if not text:
        raise InputError(f"{path}, row {row}: the label is empty")
    is_float = is_number(text) and "." in text and "e" in text.lower()
    return f"{float(text):g}" if is_float else text


def _ts(path: Path) -> list[Labelled]:
    """aeon's and sktime's format: colons part the channels and the class. Time stamps are passed over."""
    lines = [(number, line.strip()) for number, line in enumerate(text_of(path)[0].splitlines(), 1)]
    tags = {
        words[0].lower(): words[1:] for _, line in lines if line.startswith("@") and (words := line.split())
    }
    is_labelled, *classes = [word.lower() for word in tags.get("@classlabel") or ["false"]]
    has_numbers = [word.lower() for word in tags.get("@targetlabel", ())] == ["true"]
    if "@data" not in tags:
        raise InputError(f"{path}: it has no line '@data'")
    listed_series = []
    for number, line in ((number, line) for number, line in lines if line and line[0] not in "@#%"):
        channels = re.sub(r"\([^()]*,([^(),]*)\)", r"\1", line).split(":")
        # Without labels, aeon still ends each row in a colon.
        label = channels.pop().strip() if is_labelled == "true" or has_numbers or not channels[-1] else ""
        if not channels or not (is_number(label) if has_numbers else label.lower() in (classes or [""])):
            what = "number" if has_numbers else "listed class"
            raise InputError(f"{path}, row {number}: it ends in no {what}. The file may be cut short.")
        values = [numbers(path, (number, [cell.strip() for cell in each.split(",")])) for each in channels]
        listed_series.append(Labelled(label, np.array(list(zip_longest(*values, fillvalue=np.nan)))))
    return listed_series


def _arff(path: Path) -> list[Labelled]:
    """The class is the last attribute. Channels are the rows of a relational one."""
    (*signals, last), rows = arff.load(path)
    if (
        last.kind != "nominal"
        or not signals
        or not {each.kind for each in signals} <= {"numeric", "relational"}
    ):
        raise InputError(
            f"{path}: expected numbers, and last an attribute that lists the classes, as in {{walk,run}}"
        )
    listed_series = []
    for number, (*cells, label) in rows:
        channels = map(arff.cells_of, cells[0].splitlines()) if signals[0].kind == "relational" else [cells]
        values = [numbers(path, (number, channel)) for channel in channels]
        listed_series.append(Labelled(label, np.array(list(zip_longest(*values, fillvalue=np.nan)))))
    return listed_series

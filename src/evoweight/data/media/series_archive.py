"""Files of many labelled series, as the UCR and UEA archives publish them: text, ARFF or `.ts`."""

import csv
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evoweight.data.dataset import Dataset, Sample, Side
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.tables.text_rows import is_number, numbers, read_rows, read_text
from evoweight.support.errors import InputError, some, stop_if_any

_SUFFIXES = (".tsv", ".txt", ".ts", ".arff", ".csv", "")
_SIDE = re.compile(r"(.*)_(TRAIN|TEST)")


class Labelled(NamedTuple):
    label: str
    values: np.ndarray
    """(steps, channels), with NaN for gaps and padding."""


def is_archive(path: Path) -> bool:
    return path.suffix.lower() in (".arff", ".ts") or (
        path.suffix in _SUFFIXES and bool(_SIDE.fullmatch(path.stem))
    )


def find(path: Path, wanted: str | None) -> dict[Path, Side | None]:
    """The training and test file, from either of them or from their folder; or one file without a split."""
    if wanted not in (None, "series") and path.suffix.lower() != ".arff":
        return {}
    if path.is_dir():
        files = [f for suffix in _SUFFIXES for f in sorted(path.glob(f"*_TRAIN{suffix}")) if f.is_file()]
        own = [file for file in files if file.stem == f"{path.resolve().name}_TRAIN"] or files
        if len(stems := sorted({file.stem for file in own})) > 1:
            raise InputError(f"{path}: it holds several data sets ({some(stems)}). Name one of the files.")
        return find(own[0], "series") if own else {}
    # A CSV file of this name is as likely to be a sample sheet or a table.
    if not is_archive(path) or (path.suffix == ".csv" and not wanted):
        return {}
    if named := _SIDE.fullmatch(path.stem):
        train, test = (path.with_stem(f"{named[1]}_{side}") for side in ("TRAIN", "TEST"))
        if train.exists() and test.exists():
            return {train: "train", test: "test"}
    return {path: None}


def read_samples(files: Mapping[Path, Side | None]) -> Dataset:
    stop_if_any([f"{path}: its series have no classes" for path in files if not read_archive(path)[0].label])
    return Dataset(
        tuple(
            Sample(f"{path.name}:{row + 1}", path, series.label, "", side, excerpt=Excerpt(path, row=row))
            for path, side in files.items()
            for row, series in enumerate(read_archive(path))
        )
    )


def read_archive(path: Path) -> list[Labelled]:
    stat = path.stat()
    return _parsed(path, (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size))


@lru_cache(maxsize=2)
def _parsed(path: Path, _stamp: tuple[int, ...]) -> list[Labelled]:
    found = {".arff": _arff, ".ts": _ts}.get(path.suffix.lower(), _text)(path)
    if not found:
        raise InputError(f"{path}: it holds no series")
    *others, last = (len(series.values) for series in found)
    if path.suffix.lower() != ".ts" and len(set(others)) == 1 < len(others) and last < others[0]:
        raise InputError(
            f"{path}: the file seems cut short; its last series has {last} of {others[0]} values"
        )
    return found


def _text(path: Path) -> list[Labelled]:
    rows = read_rows(path)
    if bad := next((number for number, cells in rows if not any(map(is_number, cells[1:]))), None):
        raise InputError(
            f"{path}, row {bad}: expected a label and then numbers in each row, without a header. "
            "For one file a series, give class folders or a sheet with the columns 'path' and 'label'."
        )
    return [
        Labelled(_label(path, number, cells[0]), np.array(numbers(path, (number, cells[1:])))[:, None])
        for number, cells in rows
    ]


def _label(path: Path, row: int, text: str) -> str:
    """The archive writes class 2 as 2.0000000e+00."""
    if not text:
        raise InputError(f"{path}, row {row}: the label is empty")
    is_float = is_number(text) and "." in text and "e" in text.lower()
    return f"{float(text):g}" if is_float else text


def _ts(path: Path) -> list[Labelled]:
    """aeon's and sktime's format: colons part the channels and the class. Time stamps are passed over."""
    lines = [(number, line.strip()) for number, line in enumerate(read_text(path).splitlines(), 1)]
    tags = {
        words[0].lower(): words[1:] for _, line in lines if line.startswith("@") and (words := line.split())
    }
    is_labelled, *classes = [word.lower() for word in tags.get("@classlabel") or ["false"]]
    if "@data" not in tags or "@targetlabel" in tags:
        raise InputError(f"{path}: it has no line '@data', or holds numbers to predict and not classes")
    found = []
    for number, line in ((number, line) for number, line in lines if line and line[0] not in "@#%"):
        channels = re.sub(r"\([^()]*,([^(),]*)\)", r"\1", line).split(":")
        label = channels.pop().strip() if is_labelled == "true" else ""
        if not channels or label.lower() not in (classes or [""]):
            raise InputError(f"{path}, row {number}: it ends in no listed class. The file may be cut short.")
        values = [numbers(path, (number, [cell.strip() for cell in own.split(",")])) for own in channels]
        found.append(Labelled(label, np.array(list(zip_longest(*values, fillvalue=np.nan)))))
    return found


def _cells(line: str) -> list[str]:
    quote = '"' if line.rstrip().endswith('"') or line.startswith('"') else "'"
    csv.field_size_limit(max(csv.field_size_limit(), len(line)))
    return [cell.strip() for cell in next(csv.reader([line], quotechar=quote, skipinitialspace=True))]


def _arff(path: Path) -> list[Labelled]:
    """The class is the last attribute. Channels are the rows of a relational one."""
    lines = [(number, line.strip()) for number, line in enumerate(read_text(path).splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("%")]
    start = next((at for at, (_, line) in enumerate(lines) if line.lower().startswith("@data")), None)
    if start is None:
        raise InputError(f"{path}: it has no line '@data'. The file is cut short, or is not ARFF.")
    attributes = [line for _, line in lines[:start] if line.lower().startswith("@attribute")]
    if not (attributes and (listed := re.search(r"\{(.*)\}", attributes[-1]))):
        raise InputError(f"{path}: its last attribute must list the classes, as in {{walk,run}}")
    classes, found = {*_cells(listed[1]), "?"}, []
    for number, line in lines[start + 1 :]:
        *values, label = _cells(line)
        if not values or label not in classes:
            raise InputError(f"{path}, row {number}: it ends in no listed class. The file may be cut short.")
        channels = [text.split(",") for text in values[0].split("\\n")] if len(values) == 1 else [values]
        if len(set(map(len, channels))) > 1:
            raise InputError(f"{path}, row {number}: its channels differ in length")
        found.append(Labelled(label, np.array([numbers(path, (number, cells)) for cells in channels]).T))
    return found

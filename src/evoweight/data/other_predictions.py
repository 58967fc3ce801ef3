"""Another tool's predictions, from a table with a row a sample, for a comparison on the same test rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from unicodedata import normalize

import numpy as np

from evoweight.data.splits import Splits
from evoweight.data.tables.numbers import number_values
from evoweight.data.tables.spreadsheet import Row, Spreadsheet, find_table
from evoweight.support.errors import InputError, some, stop_if_any, suggest

_SAMPLE = ("sample", "path", "file", "filename", "id", "group")
_LABEL = ("predicted", "prediction", "value", "label")


@dataclass(frozen=True)
class OtherPredictions:
    labels: dict[str, str]
    """By our name of each test sample. A number has none, and is its one score."""
    classes: list[str]
    """Empty unless it gives a score for every class."""
    scores: dict[str, list[float]]


def read_predictions(path: Path, splits: Splits, has_numbers: bool = False) -> OtherPredictions:
    try:
        table = find_table(path, lambda cells: bool({*cells} & {*_SAMPLE} and {*cells} & {*_LABEL}))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    if not table:
        raise InputError(f"{path}: found no header row with the columns 'sample' and 'predicted'")
    tested = [splits.samples[row] for fold in splits.scored_folds for row in splits.folds[fold]["test"]]
    sample, label = (
        next(at for n in names if (at := table.column(n)) is not None) for names in (_SAMPLE, _LABEL)
    )
    rows = _rows_of(table, sample, splits.samples)
    if missing := [name for name in tested if name not in rows]:
        raise InputError(f"{path}: it has no prediction for the test sample {some(missing)}")
    if has_numbers:
        return OtherPredictions(
            {}, ["value"], _numbers(table, {name: rows[name] for name in tested}, [label])
        )
    known = sorted(set(splits.labels))
    labels = {name: normalize("NFC", rows[name][1][label]) for name in tested}
    strange = ((rows[name][0], text) for name, text in labels.items() if text not in known)
    stop_if_any(
        [f"{path}, row {n}: there is no class '{text}'. {suggest(text, known)}" for n, text in strange][:5]
    )
    places = [table.header.index(name) if name in table.header else table.column(name) for name in known]
    if None in places:
        return OtherPredictions(labels, [], {})
    scored = [at for at in places if at is not None]
    return OtherPredictions(labels, known, _numbers(table, {name: rows[name] for name in tested}, scored))


def _numbers(table: Spreadsheet, rows: dict[str, Row], places: list[int]) -> dict[str, list[float]]:
    values = number_values({cells[at] for _, cells in rows.values() for at in places}, table, None)
    for number, cells in rows.values():
        if bad := [cells[at] for at in places if not np.isfinite(values.get(cells[at], np.nan))]:
            raise InputError(f"{table.path}, row {number}: the score '{bad[0]}' is not a number")
    return {name: [values[cells[at]] for at in places] for name, (_, cells) in rows.items()}


def _rows_of(table: Spreadsheet, place: int, samples: Sequence[str]) -> dict[str, tuple[int, list[str]]]:
    """A row may name its sample by a longer or a shorter path, as long as only one sample fits."""
    exact, by_ending, rows = set(samples), defaultdict(list), dict[str, tuple[int, list[str]]]()
    for name in samples:
        for ending in _endings(name):
            by_ending[ending].append(name)
    for number, cells in table.rows:
        given = cells[place].replace("\\", "/")
        fits = [ending for ending in (given, *_endings(given)) if ending in exact][:1] or by_ending[given]
        if len(fits) > 1:
            raise InputError(
                f"{table.path}, row {number}: '{given}' may be {some(fits)}. Give more of its path."
            )
        if fits and (first := rows.setdefault(fits[0], (number, cells))[0]) != number:
            raise InputError(f"{table.path}, row {number}: {fits[0]} is listed in row {first} too")
    return rows


def _endings(name: str) -> Iterable[str]:
    parts = PurePosixPath(name).parts
    return ("/".join(parts[start:]) for start in range(len(parts)))

"""Keeps the models and the report of other data from being replaced. They could not be made again."""

from collections.abc import Collection, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

from filelock import FileLock

from evoweight.support.errors import InputError
from evoweight.support.formats import MEMO
from evoweight.support.set_aside import SetAside
from evoweight.workflow import ownership, paths


def keep_results_of_other_samples(root: Path, dataset: str, marks: Collection[int]) -> None:
    """`marks` stand for the samples with their labels. Results stay only while all of theirs are there."""
    file, earlier = root / paths.SAMPLE_MARKS / f"{dataset}.json", set[int]()
    with suppress(InputError, KeyError):
        earlier.update(MEMO.read_json(file)["marks"])
    if not earlier or not earlier.issubset(marks):
        # The jobs of several data sets get here at once, and they share one report.
        with FileLock(file.with_name("report.lock")) if _reported(root) else nullcontext():
            report = _report(root) if dataset in _reported(root) else []
            _move(root, [*models_of(root, dataset), *report])
    if earlier != set(marks):
        MEMO.write_json(file, {}, {"marks": sorted(set(marks))})


def keep_report_of_other_datasets(root: Path, datasets: Collection[str]) -> None:
    if (reported := _reported(root)) and reported.isdisjoint(datasets):
        _move(root, _report(root))


def models_of(root: Path, dataset: str) -> Iterator[Path]:
    for pattern in (paths.BEST_MODEL, paths.RULE_MODEL, paths.MODEL):
        yield from root.glob(pattern.format(dataset=dataset, features="*", preset="*", method="*"))


def _report(root: Path) -> list[Path]:
    records = (root / paths.TABLES_RECORD, root / paths.PAGE_RECORD)
    return sorted(file for record in records for file in (*ownership.listed_in(record), record))


def _reported(root: Path) -> set[str]:
    return {file.stem for file in _report(root) if file.parent == (root / paths.CLASS_SCORES).parent}


def _move(root: Path, files: list[Path]) -> None:
    SetAside(root).move(filter(Path.is_file, files), "made from other data, or by an earlier version")
    for file in files:
        ownership.remove_empty_folders(file, root)

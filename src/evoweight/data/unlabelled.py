"""Rows without a label: the labels that are given back for them, and setting the others aside."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from evoweight.data.dataset import Dataset, Sample, Side
from evoweight.data.labels import spelt_like
from evoweight.data.tables.spreadsheet import find_table
from evoweight.support.errors import InputError, Notice, some, stop_if_any


def with_further_labels(dataset: Dataset, sheets: Sequence[str]) -> Dataset:
    """A sheet's `sample` may also name a group. A newly labelled sample trains, unless its group tests."""
    by_name: dict[str, list[int]] = {}
    for at, sample in enumerate(samples := list(dataset.samples) if sheets else []):
        by_name.setdefault(sample.group, []).append(at)
    by_name |= {sample.name: [at] for at, sample in enumerate(samples)}
    known, problems = {sample.label for sample in samples} - {""}, []
    sides: dict[str, Side | None] = {
        sample.group: sample.side for sample in samples if sample.side and sample.group
    }
    usual: Side | None = "train" if any(sample.side for sample in samples) else None
    for where, name, typed in (row for sheet in sheets for row in _filled_rows(Path(sheet).expanduser())):
        (label,) = spelt_like([typed], known)
        if not name or name not in by_name:
            problems.append(f"{where}: the data has no sample '{name}'")
        for at in by_name.get(name, ()) if name else ():
            if (sample := samples[at]).label not in ("", label):
                problems.append(
                    f"{where}: {sample.name} has the label '{sample.label}' already, not '{typed}'"
                )
            samples[at] = replace(sample, label=label, side=sample.side or sides.get(sample.group, usual))
    stop_if_any(problems)
    return replace(dataset, samples=tuple(samples)) if sheets else dataset


def _filled_rows(sheet: Path) -> Iterator[tuple[str, str, str]]:
    if not sheet.is_file():
        raise InputError(f"further_labels: no such file: {sheet}")
    table = find_table(sheet, lambda cells: "sample" in cells and "label" in cells)
    if not table or (name := table.column("sample")) is None or (label := table.column("label")) is None:
        raise InputError(f"{sheet}: found no header row with the columns 'sample' and 'label'")
    if not any(table.cells(label)):
        raise InputError(f"{sheet}: its column 'label' is empty. Fill it in, and save the file.")
    stop_if_any(
        [
            f"{sheet}, row {number}: {fault}"
            for number, cells in table.rows
            if (fault := table.overflows(cells))
        ]
    )
    return (
        (f"{sheet}, row {number}", cells[name], cells[label]) for number, cells in table.rows if cells[label]
    )


def labelled_and_others(dataset: Dataset, path: Path) -> tuple[Dataset, tuple[Sample, ...]]:
    """If no test sample has a label, the others are split as if the data gave no split."""
    if not (others := tuple(sample for sample in dataset.samples if not sample.label)):
        return dataset, ()
    samples = tuple(sample for sample in dataset.samples if sample.label)
    # A merged cell holds its value in its first row.
    if max(Counter(sample.label for sample in samples).values(), default=0) < 2 and len(samples) < 10:
        raise InputError(
            f"{path}: 'label' is empty in {len(others)} of {len(dataset.samples)} rows, and no class has two "
            "samples. If cells are merged, unmerge them and fill every row."
        )
    if all(sample.side == "train" for sample in samples):
        samples = tuple(replace(sample, side=None) for sample in samples)
    note = Notice(
        f"{len(others)} sample(s) have no label, so they are neither trained on nor scored",
        some([sample.name for sample in others]),
    )
    return replace(dataset, samples=samples, warnings=(*dataset.warnings, note)), others

"""The stored tables of findings, joined with what only the plan knows of the samples."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from evoweight.data.source_words import SHARED_BY_SOURCES, level_of_header, plain
from evoweight.report.evidence import Context
from evoweight.report.stored import rounded, table_of
from evoweight.report.tables.cells import counted

Found = Sequence[tuple[str, Mapping[str, Sequence[Sequence[Any]]]]]
"""Each with its data set: by table, the rows without that column."""

_MOST_VALUES = 14


def finding_tables(found: Found, contexts: Mapping[str, Context]) -> dict[str, pd.DataFrame]:
    rows = defaultdict[str, list[list[Any]]](list)
    for dataset, tables in found:
        for name, of_table in tables.items():
            rows[name] += ([dataset, *row] for row in of_table)
    sites = {dataset: _site(context) for dataset, context in contexts.items()}
    for row in rows["sample_map"]:
        (header, cells), group = sites[row[0]], row.pop()
        # Where a label belongs to a group, the columns are known by group.
        row += (
            (header, cells.get(row[1], cells.get(group, "")))
            if header
            else ("group", group * (not contexts[row[0]].groups_are_copies))
        )
    return {name: rounded(table_of(name, of_table)) for name, of_table in rows.items()}


def _site(context: Context) -> tuple[str, dict[str, str]]:
    """The column that colours the map: a site or a batch, or else another source."""
    few = {
        header: cells
        for header, cells in context.columns.items()
        if 1 < len(set(cells.values())) <= _MOST_VALUES
    }
    shared = (header for header in few if any(word in plain(header) for word in SHARED_BY_SOURCES))
    header = next(shared, next((header for header in few if level_of_header(header) is not None), ""))
    return header, few.get(header, {})


def notes_on_labels(
    tables: Mapping[str, pd.DataFrame],
    unlabelled: Mapping[str, pd.DataFrame],
    has_classes: Mapping[str, bool],
) -> Iterator[tuple[str, str, str]]:
    """Rows of the table `about`."""
    for dataset, rows in (
        tables["suspect_labels"].groupby("dataset", sort=False) if "suspect_labels" in tables else ()
    ):
        if not has_classes.get(str(dataset), True):
            yield (
                "labels",
                str(dataset),
                "The table suspect_labels.csv ranks the training labels by how far they lie from the "
                "model's held-out answers.",
            )
        elif count := int((rows.label != rows.predicted).sum()):
            yield (
                "labels",
                str(dataset),
                f"For {count} of {len(rows)} training labels, a model that had not seen them gave another "
                "answer. The table suspect_labels.csv ranks them, so check the first ones.",
            )
    for dataset, answers in unlabelled.items():
        asked = (tables["to_label"].dataset == dataset).sum()
        advice = f" The sheet to_label.csv lists the {asked} that would teach the model most." * bool(asked)
        yield (
            "labels",
            dataset,
            "The folder unlabelled, among the tables, has the answers for "
            f"{counted(len(answers), answers.columns[0])} without a label.{advice}",
        )

"""The groups that an estimator's validation keeps whole: those given, and those that it finds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from evoweight.data.dataset import Sample
from evoweight.data.folds import validation_groups
from evoweight.data.groups import Grouping, group_samples
from evoweight.data.media.excerpt import Excerpt, file_of
from evoweight.data.media.kinds import Finding, digest_of
from evoweight.data.tables.imported import ImportedCounts, ImportedTable
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.support.errors import InputError, stop_if_any


def grouping_of_files(
    given: Sequence[Any],
    findings: Sequence[Finding],
    kind: str,
    y: np.ndarray,
    groups: Any,
    independent: bool,
) -> Grouping:
    """`given` are files, parts of files or arrays, and `findings` what the check found in them."""
    samples = []
    for row, (sample, label, group) in enumerate(zip(given, y, _texts(groups, y), strict=True)):
        # The images of one array are no regions of one image.
        name = "" if getattr(sample, "array", None) is not None else file_of(sample)
        part = Excerpt(Path(name)) if name else None
        samples.append(
            Sample(name or str(row), Path(name), str(label), group, row=row, excerpt=part, origin=name)
        )
    return group_samples(dict(zip(samples, findings, strict=True)), kind, finds_sources=not independent)


def grouping_of_rows(
    rows: Any,
    y: np.ndarray,
    groups: Any,
    ids: Mapping[str, list[str]] | None = None,
    independent: bool = False,
) -> Grouping:
    """`rows` are a table's cells or sparse counts, and `ids` its columns that are no features."""
    table = ImportedCounts(sparse.csr_array(rows)) if sparse.issparse(rows) else ImportedTable(rows)
    is_numeric = table.kind == "table" and rows.dtype.kind in "buif"
    findings = {}
    for row, (label, group) in enumerate(zip(y, _texts(groups, y), strict=True)):
        further = tuple((header, cells[row]) for header, cells in (ids or {}).items())
        sample = Sample(str(row), Path(), str(label), group, row=row, further=further)
        findings[sample] = Finding(digest=digest_of(rows[row])) if is_numeric else table.seen(row)
    return group_samples(
        findings, table.kind, finds_sources=not independent, finds_copies=not table.is_coarse
    )


def _texts(groups: Any, y: np.ndarray) -> list[str]:
    if groups is not None and len(groups) != len(y):
        raise InputError(f"there are {len(y)} samples, but groups has {len(groups)} entries")
    return [""] * len(y) if groups is None else [str(group) or "''" for group in groups]


def groups_to_validate(
    grouping: Grouping, y: np.ndarray, outcome: Outcome | None = None
) -> np.ndarray | None:
    outcome = outcome or Classes()
    stop_if_any(list(grouping.problems("", outcome.has_classes)) if grouping.sources else [])
    names = np.array([sample.group for sample in grouping.findings])
    return validation_groups(outcome.strata(y, names), names) if grouping.grouped_by else None

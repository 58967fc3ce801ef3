"""The groups of new samples, for a model that answers by group."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from evoweight.data.covariates import Design
from evoweight.data.dataset import Sample, columns_of, found_in
from evoweight.data.groups import group_samples
from evoweight.data.media.kinds import MEDIA, Finding
from evoweight.data.tables.spreadsheet import folded
from evoweight.support.errors import InputError, some, stop_if_any


def new_groups(
    findings: Mapping[Sample, Finding], kind: str, design: Design, root: Path
) -> tuple[list[str], str]:
    """Each sample's group, and what shows it. `root` is their sheet, table or folder."""
    samples = list(findings)
    columns = {folded(header): cells for header, cells in columns_of(samples).items()}
    header = next((name for name in (design.group_column, "group") if folded(name) in columns), "")
    given, phrase = [""] * len(samples), ""
    if header:
        given, phrase = columns[folded(header)], f"the column '{header}'"
        if empty := [sample.name for sample, group in zip(samples, given, strict=True) if not group]:
            raise InputError(f"{root}: the column '{header}' is empty for {some(empty)}")
    elif design.group_pattern:
        names = [_name_under(root, sample) for sample in samples]
        given, phrase = found_in(names, re.compile(design.group_pattern), "group_pattern"), "group_pattern"
    named = {
        replace(sample, group=group): findings[sample] for sample, group in zip(samples, given, strict=True)
    }
    grouping = group_samples(named, kind, finds_sources=not phrase, finds_copies=False)
    stop_if_any(list(grouping.problems("", has_classes=False)))
    if grouping.grouped_by:
        return [sample.unit for sample in grouping.findings], phrase or grouping.grouped_by
    if all(sample.source.box and sample.origin for sample in samples):
        return [sample.origin for sample in samples], "the file that they are cut from"
    if root.is_dir() and kind in MEDIA:
        return [str(sample.path.parent) for sample in samples], "their folders"
    raise InputError(
        f"{root}: it needs a column '{design.group_column}', which says which samples belong together"
    )


def _name_under(root: Path, sample: Sample) -> str:
    return (
        sample.path.relative_to(root).as_posix()
        if root.is_dir() and sample.path.is_relative_to(root)
        else sample.name
    )

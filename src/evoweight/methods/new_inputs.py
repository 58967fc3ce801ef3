"""From the paths that a user names to what a model takes. All is checked before any is scored."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evoweight.data.covariates import Cell, covariates_of
from evoweight.data.dataset import Sample
from evoweight.data.inspection import inspect_samples, notes_of
from evoweight.data.likeness import differences, refuse_unlike
from evoweight.data.media.kinds import Finding
from evoweight.data.new_samples import new_samples
from evoweight.methods.model import Model
from evoweight.support.errors import DataWarning, Notice, some, stop_if_any

Listings = list[tuple[Path, dict[Sample, Finding]]]
"""Each sheet, table or folder, with its samples."""


class Inputs(NamedTuple):
    names: list[str]
    samples: Any
    covariates: dict[str, list[Cell]] | None
    groups: list[str] | None


def inputs_in(model: Model, paths: Sequence[Path], wants_groups: bool = False) -> Inputs:
    stop_if_any([f"{path}: no such folder or file" for path in paths if not path.exists()])
    if model.channels:
        names, samples, listings = _files(model, paths)
    else:
        from evoweight.methods.new_rows import new_rows  # Slow to import.

        names, samples, listings = new_rows(model, paths)
    covariates = defaultdict[str, list[Cell]](list)
    for path, listed in listings:
        for header, cells in covariates_of(list(listed), model.design, path).items():
            covariates[header] += cells
    groups = _groups(model, listings) if wants_groups or model.design.by_group else None
    return Inputs(names, samples, dict(covariates) or None, groups)


def compared_with_training(model: Model, findings: Mapping[str, Finding]) -> list[str]:
    """Refuse samples that the model cannot take, and name what else differs from its training samples."""
    refuse_unlike(model.reading or {}, findings)
    images = getattr(model.descriptor, "images", None)
    rescale = images.learned.rescale if images and images.learned else None
    return list(
        differences(model.reading or {}, findings.values(), bool(images and images.size), rescale or 1)
    )


def warn(message: str | Notice) -> None:
    warnings.warn(DataWarning(message), stacklevel=2)


def _groups(model: Model, listings: Listings) -> list[str]:
    from evoweight.data.new_groups import new_groups  # Slow to import.

    kind, groups, phrases = model.descriptor.takes if model.channels else "table", list[str](), list[str]()
    if all(sample.path == path for path, listed in listings for sample in listed) and model.channels:
        # Files that are named one by one are read as if their folder had been.
        files = {sample: finding for _, listed in listings for sample, finding in listed.items()}
        listings = [(Path(os.path.commonpath([sample.path.absolute().parent for sample in files])), files)]
    for path, listed in listings:
        of_path, phrase = new_groups(listed, kind, model.design, path)
        groups, phrases = groups + of_path, [*phrases, phrase]
    warn(f"the samples form {len(set(groups))} group(s), going by {' and '.join(dict.fromkeys(phrases))}")
    return groups


def _files(model: Model, paths: Sequence[Path]) -> tuple[list[str], Any, Listings]:
    descriptor, reading, ignored = model.descriptor, model.reading or {}, list[Path]()
    by_path = [(path, new_samples(path, descriptor.takes, reading, ignored)) for path in paths]
    samples = [sample.source for _, listed in by_path for sample in listed]
    repeated = {path for path, times in Counter(sample.path for sample in samples).items() if times > 1}
    names = [f"{s}[{s.mask}]" if s.mask and s.path in repeated else str(s) for s in samples]
    seen = inspect_samples(samples, descriptor.takes, descriptor.reading(), memo=None)
    findings, each = dict(zip(names, seen, strict=True)), iter(seen)
    stop_if_any([finding.problem for finding in findings.values() if finding.problem])
    for difference in compared_with_training(model, findings):
        warn(difference)
    if ignored:
        warn(f"ignored: {some(sorted(map(str, ignored)), 20)}")
    if blank := [name for name, finding in findings.items() if finding.blank]:
        warn(f"these are blank, so their labels mean nothing: {some(blank, 20)}")
    for note in notes_of(findings):
        warn(note)
    listings = [(path, {sample: next(each) for sample in listed}) for path, listed in by_path]
    return names, [sample.given for sample in samples], listings

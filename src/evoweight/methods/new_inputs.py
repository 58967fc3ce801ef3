"""From the paths that a user names to what a model takes. All is checked before any is scored."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evoweight.data.covariates import Cell, covariates_of
from evoweight.data.dataset import Sample
from evoweight.data.division import Division
from evoweight.data.inspection import inspect_samples, notes_of
from evoweight.data.likeness import differences, refuse_unlike
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import Finding
from evoweight.data.new_samples import new_samples
from evoweight.methods.model import Model
from evoweight.support.errors import DataWarning, InputError, Notice, some, stop_if_any

Listings = list[tuple[Path, dict[Sample, Finding]]]
"""Each sheet, table or folder, with its samples."""


class Inputs(NamedTuple):
    names: list[str]
    samples: Any
    covariates: dict[str, list[Cell]] | None = None
    groups: list[str] | None = None


def inputs_in(
    model: Model,
    paths: Sequence[Path],
    wants_groups: bool = False,
    division: Division | None = None,
    wants_covariates: bool = True,
) -> Inputs:
    """By default, files are divided as in training."""
    stop_if_any([f"{path}: no such folder or file" for path in paths if not path.exists()])
    if model.channels:
        names, samples, listings = _files(model, paths, division or Division.of_model(model.reading))
    else:
        from evoweight.methods.new_rows import new_rows  # Slow to import.

        names, samples, listings = new_rows(model, paths)
    covariates = defaultdict[str, list[Cell]](list)
    for path, listed in listings if wants_covariates else ():
        for header, cells in covariates_of(list(listed), model.design, path).items():
            covariates[header] += cells
    groups = _groups(model, listings) if wants_groups or model.design.by_group else None
    return Inputs(names, samples, dict(covariates) or None, groups)


def checked(model: Model, samples: Mapping[str, Excerpt]) -> dict[str, Finding]:
    """It stops at what the model cannot take, and warns of what may mislead it."""
    seen = inspect_samples(
        list(samples.values()), model.descriptor.takes, model.descriptor.reading(), memo=None
    )
    findings = dict(zip(samples, seen, strict=True))
    stop_if_any([finding.problem for finding in seen if finding.problem])
    for difference in compared_with_training(model, findings):
        warn(difference)
    if blank := [name for name, finding in findings.items() if finding.blank]:
        warn(f"these are blank, so their labels mean nothing: {some(blank, 20)}")
    for note in notes_of(findings):
        warn(note)
    return findings


def compared_with_training(model: Model, findings: Mapping[str, Finding]) -> list[str]:
    """Refuse samples that the model cannot take, and name what else differs from its training samples."""
    refuse_unlike(model.reading or {}, findings)
    images = getattr(model.descriptor, "images", None)
    rescale = images.learned.rescale if images and images.learned else None
    is_cut = Division.of_model(model.reading).tiles or (images and images.size_is == "cropping")
    is_resized = bool(images and images.size and not is_cut)
    return list(differences(model.reading or {}, findings.values(), is_resized, rescale or 1))


def warn(message: str | Notice) -> None:
    warnings.warn(DataWarning(message), stacklevel=2)


def _groups(model: Model, listings: Listings) -> list[str]:
    from evoweight.data.new_groups import new_groups  # Slow to import.

    kind, groups, phrases = model.descriptor.takes if model.channels else "table", list[str](), list[str]()
    for path, listed in listings:
        of_path, phrase = new_groups(listed, kind, model.design, path)
        groups, phrases = groups + of_path, [*phrases, phrase]
    warn(f"the samples form {len(set(groups))} group(s), going by {' and '.join(dict.fromkeys(phrases))}")
    return groups


def _files(model: Model, paths: Sequence[Path], division: Division) -> tuple[list[str], Any, Listings]:
    datasets = list(new_samples(paths, model.descriptor.takes, model.reading or {}, division))
    notices = [notice for _, dataset in datasets for notice in dataset.warnings]
    if not (samples := [sample.source for _, dataset in datasets for sample in dataset.samples]):
        raise InputError("\n".join([*map(str, notices), "no sample is left"]))
    times = Counter(map(str, samples))
    names = [f"{s}[{s.mask}]" if s.mask and times[str(s)] > 1 else str(s) for s in samples]
    findings, each = checked(model, dict(zip(names, samples, strict=True))), iter(names)
    for notice in notices:
        warn(notice)
    listings = [(path, {sample: findings[next(each)] for sample in of.samples}) for path, of in datasets]
    return names, [sample.given for sample in samples], listings

"""Reads a data set and decodes every sample, to find what it holds and what is wrong with that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import mode
from typing import Any

import xxhash

from evoweight.data.checks import duplicate_warnings, identical_sets, label_problems
from evoweight.data.columns import ROLES
from evoweight.data.confounds import confound_warnings
from evoweight.data.covariates import Cell, Design, categories_among, covariates_of, named_columns
from evoweight.data.cutting import in_tiles, with_objects_apart, with_scenes_apart
from evoweight.data.dataset import Dataset, Sample, columns_of
from evoweight.data.dicom_series import with_series_joined
from evoweight.data.division import Division
from evoweight.data.inspection import inspect_samples, names_by, notes_of
from evoweight.data.labels import NUMBER, read_labels
from evoweight.data.layout import Layout
from evoweight.data.likeness import traits_of
from evoweight.data.media.kinds import MEDIA, PICTURE_MEDIA, Finding, ImageSettings, medium_of
from evoweight.data.reading import locate, read_data
from evoweight.data.settings import DataSettings
from evoweight.data.source_words import level_of_header
from evoweight.data.splits import Splits
from evoweight.data.stain_files import with_stains_joined
from evoweight.data.tables.imported import ImportedRows
from evoweight.data.tables.spreadsheet import folded
from evoweight.data.unlabelled import labelled_and_others, with_further_labels
from evoweight.support.errors import InputError, Notice, some


@dataclass
class Survey:
    path: Path
    kind: str
    """A medium, "counts" or "table"."""
    findings: dict[Sample, Finding]
    """What the check found in the samples that are used, in order."""
    warnings: list[Notice]
    problems: list[str]
    splits: Splits = field(default_factory=lambda: Splits([], [], [], {}))
    columns: int = 0
    layout: Layout | None = None
    terms: Sequence[str] = ()
    reading: dict[str, Any] = field(default_factory=dict)
    """What a model needs to read new samples the same way."""
    layout_read: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The options that the samples were read with."""
    grouped_by: str = ""
    """What makes the groups, in words that name no sample."""
    flaws: list[str] = field(default_factory=list)
    """What the user's settings, or too few samples, have left wrong with the scores. They name no sample."""
    outcome: dict[str, Any] = field(default_factory=lambda: {"kind": "classes"})
    """The keys of its `Outcome`."""
    design: Design = field(default_factory=Design)
    covariates: dict[str, dict[str, Cell]] = field(default_factory=dict)
    """By header, and then by the samples' names."""
    is_only_auto: bool = False
    unlabelled: dict[Sample, Finding] = field(default_factory=dict)

    @property
    def has_numbers(self) -> bool:
        return self.outcome["kind"] == NUMBER

    @cached_property
    def doubts(self) -> list[str]:
        """All that puts the scores themselves in doubt."""
        images = self.options.get("images") or ImageSettings()
        is_scaled = bool(images.size or self.is_only_auto)
        is_settled = is_scaled if images.size_is == "resolution" else bool(images.size_is)
        return [
            *confound_warnings(self.findings, self.kind, self.splits, self.has_numbers, is_settled),
            *self.flaws,
        ]

    def training_findings(self, fold: str) -> dict[str, Finding]:
        """By the samples' names."""
        findings = list(self.findings.values())
        return {self.splits.samples[row]: findings[row] for row in self.splits.folds[fold]["train"]}

    @property
    def model_reading(self) -> dict[str, Any]:
        """`reading`, with what new samples are compared to."""
        training = self.training_findings(self.splits.model_fold).values()
        return self.reading | (traits_of(training, self.kind) if self.kind in MEDIA else {})

    @property
    def marks(self) -> list[int]:
        """A number for each sample, from its content and its label. Names and places may change."""
        pairs = ((finding.digest, sample.label) for sample, finding in self.findings.items())
        return sorted(xxhash.xxh3_64_intdigest(repr(pair).encode()) for pair in pairs)

    @property
    def digest(self) -> str:
        """Of all samples' contents and labels."""
        pairs = sorted((finding.digest, sample.label) for sample, finding in self.findings.items())
        return xxhash.xxh3_128_hexdigest(repr(pairs).encode())

    def keep(self, wanted: set[Sample], reason: str) -> None:
        if dropped := [sample.name for sample in self.findings if sample not in wanted]:
            self.warnings.append(Notice(f"{len(dropped)} sample(s) left out as {reason}", some(dropped, 20)))
            self.findings = {sample: finding for sample, finding in self.findings.items() if sample in wanted}


def read_samples(
    settings: DataSettings,
    options_for: Callable[[str], Mapping[str, Any]],
    downloads: Path,
    memo: Path | None,
    wanted: str | None,
    design: Design | None = None,
) -> tuple[Survey, ImportedRows | None]:
    """A survey that has no split yet, and the samples' rows if one file holds them.

    `design` is that of a model that is to be tested on them.
    """
    path = locate(settings, downloads)
    dataset, imported = read_data(path, settings, wanted)
    is_flattened = settings.images.plane is not None or bool(settings.images.projection)
    if not imported and (wanted == "volumes" or not (wanted in MEDIA or is_flattened)):
        dataset = with_series_joined(dataset, wanted == "volumes", memo)
    if not imported and (wanted in PICTURE_MEDIA or wanted not in MEDIA):
        dataset = with_scenes_apart(with_stains_joined(dataset, settings.channel_pattern), memo)
    if settings.classes:
        dataset = dataset.only_classes(settings.classes)
    if settings.group_pattern:
        dataset = dataset.grouped_by(settings.group_pattern)
    kind = imported.kind if imported else wanted if wanted in MEDIA else _commonest_medium(dataset)
    if kind == "volumes" and wanted != kind and (is_flattened or settings.tiles):
        kind = "images"
    dataset, division = _divided(dataset, kind, settings, memo)
    dataset, unlabelled = labelled_and_others(with_further_labels(dataset, settings.further_labels), path)
    dataset, outcome = read_labels(dataset, settings, settings.classes or (), settings.decimal)
    design = design or _design(dataset, settings, path)
    covariates = covariates_of(
        [*dataset.samples, *unlabelled], design, path, settings.decimal, dataset.separator
    )
    dataset = _without_columns(dataset, design.covariates)
    samples = [*dataset.samples, *unlabelled]
    if imported:
        findings = [imported.seen(sample.row) for sample in samples]
    else:
        findings = inspect_samples([s.source for s in samples], kind, options := options_for(kind), memo)
    checked = Survey(
        path, kind, dict(zip(samples, findings, strict=True)), list(dataset.warnings), list(dataset.problems)
    )
    checked.layout_read, checked.outcome, checked.design = dataset.layout, outcome, design
    names = [sample.name for sample in samples]
    checked.covariates = {
        header: dict(zip(names, cells, strict=True)) for header, cells in covariates.items()
    }
    if imported:
        checked.columns, checked.layout, checked.terms = (
            imported.values.shape[1],
            imported.layout,
            imported.terms,
        )
        checked.reading = imported.form
    else:
        checked.options = options
        checked.reading = {
            "archive": kind == "series" and any(sample.source.row is not None for sample in dataset.samples)
        }
        if any(sample.source.label_last for sample in dataset.samples):
            checked.reading["label_last"] = True
        if any(masked := [sample.source.is_masked for sample in dataset.samples]):
            checked.reading["masks"] = "all" if all(masked) else "some"
        if kind in PICTURE_MEDIA:
            checked.reading["division"] = division.model_dump(mode="json")
            checked.reading["sheet"] = {
                role: name for role, name in settings.columns.named.items() if role not in ROLES
            }
    if settings.skip_unreadable:
        checked.keep(
            {sample for sample, finding in checked.findings.items() if not finding.problem}, "unreadable"
        )
    checked.problems += [finding.problem for finding in checked.findings.values() if finding.problem]
    checked.unlabelled = {each: checked.findings.pop(each) for each in unlabelled if each in checked.findings}
    _check_contents(checked, settings)
    return checked, imported


def _divided(
    dataset: Dataset, kind: str, settings: DataSettings, memo: Path | None
) -> tuple[Dataset, Division]:
    """With the way in which a model is to divide new files."""
    if kind != "images" and (settings.tiles or settings.level):
        raise InputError(f"tiles: only images have tiles and levels, and this data holds {kind}")
    if kind not in PICTURE_MEDIA and any(sample.source.is_region for sample in dataset.samples):
        raise InputError(f"only images and volumes take masks and boxes, and this data holds {kind}")
    keys = {key: getattr(settings, key) for key in Division.model_fields}
    if not any(sample.source.stains for sample in dataset.samples):
        keys["channel_pattern"] = ""
    if not settings.tiles:
        dataset, keys["objects"] = with_objects_apart(dataset, settings.objects, memo)
    return in_tiles(dataset, settings, memo), Division(**keys)


def _design(dataset: Dataset, settings: DataSettings, path: Path) -> Design:
    columns = named_columns(columns_of(dataset.samples), settings.covariates, path) if dataset.samples else {}
    declared = (header for header in columns if folded(header) in map(folded, settings.table.categorical))
    return Design(
        covariates=settings.covariates,
        categories=(*categories_among(columns), *declared),
        decimal=settings.decimal,
        by_group=settings.unit == "group",
        group_column=settings.columns.group,
        group_pattern=settings.group_pattern.pattern if settings.group_pattern else "",
    )


def _without_columns(dataset: Dataset, covariates: Sequence[str]) -> Dataset:
    """A covariate is meant to predict the label, so it is no confound. One that names a source stays one."""
    if not (taken := {folded(header) for header in covariates if not level_of_header(header)}):
        return dataset
    samples = (
        replace(sample, further=tuple(pair for pair in sample.further if folded(pair[0]) not in taken))
        for sample in dataset.samples
    )
    return replace(dataset, samples=tuple(samples))


def _commonest_medium(dataset: Dataset) -> str:
    """The commonest medium of a few samples, so that one damaged file does not decide."""
    few = dataset.samples[:: len(dataset.samples) // 5 + 1]
    return mode([medium_of(sample.source) for sample in few] or ["images"])


def _check_contents(checked: Survey, settings: DataSettings) -> None:
    if settings.duplicates == "drop":
        first: dict[str, Sample] = {}
        for sample in sorted(checked.findings, key=lambda sample: sample.side == "test"):
            first.setdefault(
                checked.findings[sample].content or checked.findings[sample].digest or sample.name, sample
            )
        checked.keep(set(first.values()), "copies of others")
    if settings.duplicates == "refuse":
        checked.problems += map(
            str, duplicate_warnings(identical_sets(checked.findings), list(checked.findings), checked.splits)
        )
    if not (settings.classes or checked.has_numbers):
        checked.problems += label_problems(checked.findings)
    if blank := [sample.name for sample, finding in checked.findings.items() if finding.blank]:
        checked.warnings.append(Notice(f"{len(blank)} sample(s) are blank", some(blank, 20)))
    by_name = {sample.name: finding for sample, finding in checked.findings.items()}
    checked.warnings += notes_of(by_name)
    if len(forms := names_by("form", by_name)) > 1:
        mixture = "; ".join(f"{len(names)} of {form} ({some(names, 3)})" for form, names in forms.items())
        if warning := MEDIA[checked.kind].mixed_forms:
            checked.warnings.append(Notice(f"{warning} may betray a class", mixture))
        else:
            checked.problems.append(f"the samples' {checked.kind} differ in form: {mixture}")

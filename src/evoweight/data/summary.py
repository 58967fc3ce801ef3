"""What was understood of a data set: in a line at the start of a run, and in full for `evoweight check`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import prod

from tabulate import tabulate

from evoweight.data.confounds import confound_warnings
from evoweight.data.contents import Survey
from evoweight.data.division import Division
from evoweight.data.groups import ONLY_COPIES
from evoweight.data.labels import arranged
from evoweight.data.media.kinds import PICTURE_MEDIA
from evoweight.support.errors import listed, some


def understood(survey: Survey) -> str:
    seen = [finding for finding in survey.findings.values() if not finding.problem]
    forms, facts = sorted({finding.form for finding in seen} - {""}), []
    if lengths := sorted(finding.length for finding in seen if finding.length):
        unit = {"series": "steps", "audio": "values"}.get(survey.kind, "frames")
        facts.append(f"of {_span(lengths)} {unit}")
    if seen and survey.kind in ("images", "video"):
        ends = (min(seen, key=lambda finding: finding.size), max(seen, key=lambda finding: finding.size))
        sizes = (
            f"{finding.size // (finding.length or 1) // finding.shorter_side} x {finding.shorter_side}"
            for finding in ends
        )
        facts.append(f"{' to '.join(dict.fromkeys(sizes))} pixels")
    if seen and survey.kind == "volumes":
        shapes = sorted((finding.shape[::-1] for finding in seen), key=prod)
        facts.append(
            " to ".join(dict.fromkeys(" x ".join(map(str, shapes[end])) for end in (0, -1))) + " voxels"
        )
        spacings = sorted(
            {" x ".join(f"{size:.4g}" for size in f.spacing[::-1]) for f in seen if all(f.spacing)}
        )
        facts.append(f"spaced {some(spacings, 2)} micrometres" if spacings else "taken to be cubes")
    if seen and survey.kind in PICTURE_MEDIA:
        names = f" ({', '.join(seen[0].stain_names)})" if seen[0].stain_names else ""
        facts.append(f"{_span(finding.bands for finding in seen)} channel(s){names}")
        facts.append(
            f"values from {min(finding.darkest for finding in seen):g} to "
            f"{max(finding.brightest for finding in seen):g}"
        )
    kind = f"{survey.kind} ({some(forms)})" if forms else survey.kind
    first = ", ".join([f"{len(survey.findings)} samples, read as {kind}", *facts, _labels(survey)])
    layout = (
        f"\nLayout: {survey.layout_read[:1].lower()}{survey.layout_read[1:]}." if survey.layout_read else ""
    )
    return f"{first}.{layout}\n{_groups_line(survey)}"


def how_divided(survey: Survey) -> Iterator[str]:
    """What a sample is, for the methods paragraph."""
    (first, seen), division = next(iter(survey.findings.items())), Division.of_model(survey.reading)
    if division.tiles:
        yield (
            f"A sample was a tile of {division.tiles} pixels, at level {division.level} of its image. Blank "
            f"tiles were left out, and an image gave at most {division.tiles_per_image}"
        )
    elif first.source.is_region:
        yield f"A sample was the part of an image within its {'mask' if first.source.is_masked else 'box'}"
    if seen.stain_names:
        yield f"The stains were {listed(seen.stain_names)}"


def _labels(survey: Survey) -> str:
    labels, covariates = {sample.label for sample in survey.findings}, survey.design.covariates
    text = f"in {len(labels)} classes"
    if survey.has_numbers and labels:
        text = f"with a number from {min(map(float, labels)):g} to {max(map(float, labels)):g}"
    elif survey.outcome["kind"] == "ordered":
        text += f" in the order {some(survey.outcome['order'], 10)}"
    text += ", one answer a group" * survey.design.by_group
    return f"{text}, with the covariates {listed(covariates)}" if covariates else text


def _groups_line(survey: Survey) -> str:
    if not survey.grouped_by:
        return "No groups: samples count as independent."
    sizes = Counter(sample.group for sample in survey.findings)
    if survey.grouped_by == ONLY_COPIES:
        return "Copies share a group. All other samples count as independent."
    return f"{len(sizes)} groups, by {survey.grouped_by}: {some(sorted(sizes), 10)}."


def _span(numbers: Iterable[int]) -> str:
    ordered = sorted(numbers)
    return " to ".join(map(str, dict.fromkeys((ordered[0], ordered[-1]))))


def describe(survey: Survey, given: str | None = None) -> str:
    """`given` is the path that the user gave, if any."""
    samples, splits = list(survey.findings), survey.splits
    sizes = Counter(s.label for s in samples)
    groups_of = Counter(label for label, group in {(s.label, s.group) for s in samples} if group)
    labels = arranged(sizes, survey.outcome.get("order", ()))
    classes = [[label, sizes[label], groups_of[label] or ""] for label in labels]
    sections = [
        f"{given or survey.path}: {understood(survey)}",
        ""
        if survey.has_numbers
        else tabulate(classes, ["class", "samples", "groups"], disable_numparse=bool(classes)),
    ]
    if splits.folds:
        folds = [[fold, *map(len, splits.folds[fold].values())] for fold in splits.scored_folds]
        sections.append(tabulate(folds, ["fold", "train", "test"]))
    confounds = confound_warnings(survey.findings, survey.kind, splits, survey.has_numbers)
    sections += ["\n".join(f"warning: {warning}" for warning in (*confounds, *survey.warnings))]
    return "\n\n".join(filter(None, sections))

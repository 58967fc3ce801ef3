"""What was understood of a data set: in a line at the start of a run, and in full for `evoweight check`."""

from collections import Counter
from collections.abc import Iterable

from tabulate import tabulate

from evoweight.data.confounds import confound_warnings
from evoweight.data.contents import Survey
from evoweight.data.groups import ONLY_COPIES
from evoweight.support.errors import some


def understood(survey: Survey) -> str:
    seen = [own for own in survey.findings.values() if not own.problem]
    forms, facts = sorted({own.form for own in seen} - {""}), []
    if lengths := sorted(own.length for own in seen if own.length):
        unit = {"series": "steps", "audio": "values"}.get(survey.kind, "frames")
        facts.append(f"of {_span(lengths)} {unit}")
    if seen and survey.kind in ("images", "video"):
        ends = (min(seen, key=lambda own: own.size), max(seen, key=lambda own: own.size))
        sizes = (f"{own.size // (own.length or 1) // own.shorter_side} x {own.shorter_side}" for own in ends)
        facts.append(f"{' to '.join(dict.fromkeys(sizes))} pixels")
    if seen and survey.kind == "images":
        facts.append(f"{_span(own.bands for own in seen)} channel(s)")
        facts.append(
            f"values from {min(own.darkest for own in seen):g} to {max(own.brightest for own in seen):g}"
        )
    kind = f"{survey.kind} ({some(forms)})" if forms else survey.kind
    classes = len({sample.label for sample in survey.findings})
    first = ", ".join([f"{len(survey.findings)} samples, read as {kind}", *facts, f"in {classes} classes"])
    layout = (
        f"\nLayout: {survey.layout_read[:1].lower()}{survey.layout_read[1:]}." if survey.layout_read else ""
    )
    return f"{first}.{layout}\n{_groups_line(survey)}"


def _groups_line(survey: Survey) -> str:
    if not survey.grouped_by:
        return "No groups: samples count as independent."
    sizes = Counter(sample.group for sample in survey.findings)
    if survey.grouped_by == ONLY_COPIES:
        return "Copies share a group. All other samples count as independent."
    return f"{len(sizes)} groups, by {survey.grouped_by}: {some(sorted(sizes), 10)}."


def _span(numbers: Iterable[int]) -> str:
    found = sorted(numbers)
    return " to ".join(map(str, dict.fromkeys((found[0], found[-1]))))


def describe(survey: Survey) -> str:
    samples, splits = list(survey.findings), survey.splits
    sizes = Counter(s.label for s in samples)
    groups_of = Counter(label for label, group in {(s.label, s.group) for s in samples} if group)
    classes = [[label, size, groups_of[label] or ""] for label, size in sorted(sizes.items())]
    sections = [
        f"{survey.path}: {understood(survey)}",
        tabulate(classes, ["class", "samples", "groups"], disable_numparse=bool(classes)),
    ]
    if splits.folds:
        folds = [[fold, *map(len, splits.folds[fold].values())] for fold in splits.scored_folds]
        sections.append(tabulate(folds, ["fold", "train", "test"]))
    confounds = confound_warnings(survey.findings, survey.kind, splits)
    sections += ["\n".join(f"warning: {warning}" for warning in (*confounds, *survey.warnings))]
    return "\n\n".join(filter(None, sections))

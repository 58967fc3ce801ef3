"""What `evoweight check` prints."""

from collections import Counter

from tabulate import tabulate

from evoweight.data.confounds import confound_warnings
from evoweight.data.survey import Survey
from evoweight.support.errors import some


def describe(survey: Survey) -> str:
    samples = list(survey.findings)
    sizes, groups = Counter(s.label for s in samples), sorted({s.group for s in samples} - {""})
    forms = sorted({finding.form for finding in survey.findings.values()} - {""})
    classes = [
        [label, size, len({s.group for s in samples if s.label == label} - {""}) or ""]
        for label, size in sorted(sizes.items())
    ]
    if survey.kind == "video":
        sizes_seen = (
            (s.size // s.length // s.shorter_side, s.shorter_side)
            for s in survey.findings.values()
            if s.length
        )
        forms += sorted({f"described at {longer} x {shorter}" for longer, shorter in sizes_seen})
    kind = f"{survey.kind} ({', '.join(forms)})" if forms else survey.kind
    sections = [
        f"{survey.path}: {len(samples)} samples, read as {kind}",
        tabulate(classes, ["class", "samples", "groups"], disable_numparse=True),
        f"{len(groups)} groups: {some(groups, 30)}" if groups else "No groups: samples count as independent.",
    ]
    if lengths := sorted(seen.length for seen in survey.findings.values() if seen.length):
        unit = {"series": "steps", "audio": "values"}.get(survey.kind, "frames")
        sections[0] += f", of {lengths[0]} to {lengths[-1]} {unit} (median {lengths[len(lengths) // 2]})"
    splits = survey.splits
    if splits.folds:
        folds = [[fold, *map(len, splits.folds[fold].values())] for fold in splits.scored_folds]
        sections.append(tabulate(folds, ["fold", "train", "test"]))
    confounds = confound_warnings(survey.findings, survey.kind, splits)
    sections += ["\n".join(f"warning: {warning}" for warning in (*confounds, *survey.warnings))]
    return "\n\n".join(filter(None, sections))

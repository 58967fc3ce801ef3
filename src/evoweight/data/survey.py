"""The check of a data set: everything that is wrong with it, found at once, and its split."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import mode
from typing import Any, Literal

import xxhash

from evoweight.data.checks import duplicate_warnings, spelling_warnings, split_warnings
from evoweight.data.confounds import confound_warnings
from evoweight.data.dataset import ON_BOTH_SIDES, Dataset, Sample
from evoweight.data.folders import SAME_SUBFOLDERS
from evoweight.data.folds import can_validate, inner_fold_count, sole_groups, validation_groups
from evoweight.data.inspection import inspect_samples, names_by, notes_of
from evoweight.data.layout import Layout
from evoweight.data.media.kinds import MEDIA, Seen, medium_of
from evoweight.data.reading import locate, read_data
from evoweight.data.settings import DataSettings
from evoweight.data.splits import ALL_ROWS, DEFAULT_FOLDS, Splits, fold_names, split_samples
from evoweight.support.code_digest import code_digest
from evoweight.support.errors import InputError, some
from evoweight.support.formats import SPLITS

UNSCORED = (
    "a class has only one sample, so nothing can be tested. The model is trained on all samples, and gets "
    "no score and no page. To score it later, use evoweight evaluate"
)
UNVALIDATED = (
    "most classes have one training sample, so no validation is possible. The model takes the fixed recipe "
    "without a search, and its probabilities mean little"
)

_FEW_COLUMNS = 20


@dataclass
class Survey:
    path: Path
    kind: str
    """A medium, "counts" or "table"."""
    findings: dict[Sample, Seen]
    """What the check found in the samples that are used, in order."""
    warnings: list[str]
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

    @cached_property
    def doubts(self) -> list[str]:
        """The warnings that put the scores themselves in doubt. They name no sample."""
        leaks = [warning.partition(": ")[0] for warning in self.warnings if ON_BOTH_SIDES in warning]
        # In a table of a few coarse columns, different samples are often equal.
        leaks = [] if self.kind == "table" and self.columns <= _FEW_COLUMNS else leaks
        leaks += [warning.partition(". ")[0] for warning in self.warnings if SAME_SUBFOLDERS in warning]
        few = [UNVALIDATED] if UNVALIDATED in self.warnings else []
        return [*confound_warnings(self.findings, self.kind, self.splits), *leaks, *few]

    def keep(self, wanted: set[Sample], reason: str) -> None:
        if dropped := [sample.name for sample in self.findings if sample not in wanted]:
            self.warnings.append(f"{len(dropped)} sample(s) left out as {reason}: {some(dropped, 20)}")
            self.findings = {sample: found for sample, found in self.findings.items() if sample in wanted}


def survey(
    settings: DataSettings,
    options_for: Callable[[str], Mapping[str, Any]],
    inner_folds: Mapping[str, tuple[int, int]],
    downloads: Path,
    memo: Path | None,
    wanted: str | None = None,
    purpose: Literal["usual", "few", "cohort"] = "usual",
) -> Survey:
    """`inner_folds` gives the number of folds and their seed, by the key that sets them.

    For "few", the split makes do with few samples a class. A "cohort" is not split, but all tested on.

    `options_for` gives the options that a medium is read with.
    """
    path = locate(settings, downloads)
    dataset, imported = read_data(path, settings, wanted)
    if settings.classes:
        dataset = dataset.only_classes(settings.classes)
    pattern = settings.group_pattern
    dataset = dataset.grouped_by(pattern) if pattern else dataset.by_subject_if_msr().by_source_if_copied()
    if imported:
        kind, findings = imported.kind, [imported.seen(sample.row) for sample in dataset.samples]
    else:
        kind = wanted if wanted in MEDIA else _commonest_medium(dataset)
        findings = inspect_samples(
            [s.source for s in dataset.samples], kind, options := options_for(kind), memo
        )
    by_sample = dict(zip(dataset.samples, findings, strict=True))
    found = Survey(path, kind, by_sample, list(dataset.warnings), list(dataset.problems))
    found.layout_read = dataset.layout
    if imported:
        found.columns, found.layout, found.terms = imported.values.shape[1], imported.layout, imported.terms
        found.reading = imported.form
    else:
        found.options = options
        form = "" if MEDIA[kind].mixed_forms else next((seen.form for seen in findings if seen.form), "")
        found.reading = {"form": form, "archive": any(s.source.row is not None for s in dataset.samples)}
        if any(sample.source.label_last for sample in dataset.samples):
            found.reading["label_last"] = True
        if kind == "images":
            found.reading["stains"] = max(seen.stains for seen in findings) if findings else 0
            found.reading["in_colour"] = all(seen.is_in_colour for seen in findings)
        if any(masked := [sample.source.mask for sample in dataset.samples]):
            found.reading["masks"] = "all" if all(masked) else "some"
            if kind != "images":
                found.problems.append(f"{path}: only images take masks, and it lists {kind}")
    if settings.skip_unreadable:
        found.keep({sample for sample, finding in by_sample.items() if not finding.problem}, "unreadable")
    found.problems += [finding.problem for finding in found.findings.values() if finding.problem]
    _check_contents(found, settings)
    inner_folds = {} if kind == "table" else inner_folds
    if purpose == "few":
        settings, notes = _for_few_samples(list(found.findings), settings)
        found.warnings += notes
    if purpose == "cohort":
        found.splits = _splits_of(
            list(found.findings), {"0": {"train": [], "test": [*range(len(found.findings))]}}
        )
    elif purpose == "few" and found.warnings[-1:] == [UNSCORED]:
        found.splits = _splits_of(
            list(found.findings), {ALL_ROWS: {"train": [*range(len(found.findings))], "test": []}}
        )
    else:
        found.splits, notes, problems = _remembered_split(list(found.findings), settings, inner_folds, memo)
        found.warnings += [*notes, *split_warnings(found.splits)]
        found.problems += problems
    trained = (found.splits.rows(fold, "train").labels for fold in found.splits.folds)
    if purpose == "few" and kind != "table" and not all(map(can_validate, trained)):
        found.warnings.append(UNVALIDATED)
    duplicates = duplicate_warnings(
        {sample: f.content or f.digest for sample, f in found.findings.items()}, found.splits
    )
    (found.problems if settings.duplicates == "refuse" else found.warnings).extend(duplicates)
    found.warnings += spelling_warnings(found.findings)
    return found


def _for_few_samples(samples: list[Sample], settings: DataSettings) -> tuple[DataSettings, list[str]]:
    """Where no split is given or asked for, a small class gets fewer folds. With one sample, it gets none."""
    sizes = Counter(sample.label for sample in samples).values()
    if len(sizes) < 2 or samples[0].side or samples[0].fold or settings.split.model_fields_set - {"seed"}:
        return settings, []
    if min(sizes) == 1:
        return settings, [UNSCORED] if max(sizes) < DEFAULT_FOLDS else []
    folds = min(*sizes, len({sample.group or sample.name for sample in samples}))
    if min(sizes) >= DEFAULT_FOLDS or folds < 2:
        return settings, []
    split = settings.split.model_copy(update={"folds": folds})
    return settings.model_copy(update={"split": split}), [
        f"a class has only {min(sizes)} samples, so there are {folds} folds"
    ]


def _commonest_medium(dataset: Dataset) -> str:
    """The commonest medium of a few samples, so that one damaged file does not decide."""
    few = dataset.samples[:: len(dataset.samples) // 5 + 1]
    return mode(["series" if s.source.row is not None else medium_of(s.path) for s in few] or ["images"])


def _check_contents(found: Survey, settings: DataSettings) -> None:
    if settings.duplicates == "drop":
        first: dict[str, Sample] = {}
        for sample in sorted(found.findings, key=lambda sample: sample.side == "test"):
            first.setdefault(
                found.findings[sample].content or found.findings[sample].digest or sample.name, sample
            )
        found.keep(set(first.values()), "copies of others")
    if blank := [sample.name for sample, finding in found.findings.items() if finding.blank]:
        found.warnings.append(f"{len(blank)} sample(s) are blank: {some(blank, 20)}")
    by_name = {sample.name: finding for sample, finding in found.findings.items()}
    found.warnings += notes_of(by_name)
    if len(forms := names_by("form", by_name)) > 1:
        mixture = "; ".join(f"{len(names)} of {form} ({some(names, 3)})" for form, names in forms.items())
        if warning := MEDIA[found.kind].mixed_forms:
            found.warnings.append(f"{warning} may betray a class: {mixture}")
        else:
            found.problems.append(f"the samples' {found.kind} differ in form: {mixture}")


def _remembered_split(
    samples: list[Sample],
    settings: DataSettings,
    inner_folds: Mapping[str, tuple[int, int]],
    memo: Path | None,
) -> tuple[Splits, list[str], list[str]]:
    """The split, how its folds adapt to the data, and what makes them infeasible."""
    facts = (
        [(s.name, s.label, s.group, s.side, s.fold) for s in samples],
        settings.split,
        inner_folds,
        code_digest(__name__),
    )
    recipe, file = xxhash.xxh3_128_hexdigest(repr(facts).encode()), memo and memo.with_suffix(".split")
    with contextlib.suppress(InputError):
        if file and (stored := SPLITS.read_json(file)["provenance"])["recipe"] == recipe:
            return Splits.read(file), stored["notes"], []
    try:
        splits = _split(samples, settings)
    except InputError as error:
        return Splits([], [], [], {}), [], [str(error)]
    try:
        notes = [*_outer_notes(samples, splits, settings), *_inner_notes(splits, inner_folds)]
    except InputError as error:
        return splits, [], [str(error)]
    if file:
        SPLITS.write_json(file, {"recipe": recipe, "notes": notes}, vars(splits))
    return splits, notes, []


def _split(samples: list[Sample], settings: DataSettings) -> Splits:
    if not samples:
        raise InputError("no usable samples")
    folds = {
        str(number): {"train": train.tolist(), "test": test.tolist()}
        for number, (train, test) in enumerate(split_samples(samples, settings.split))
    }
    if len(folds) > 1:
        folds[ALL_ROWS] = {"train": list(range(len(samples))), "test": []}
    return _splits_of(samples, folds)


def _splits_of(samples: list[Sample], folds: dict[str, dict[str, list[int]]]) -> Splits:
    return Splits([s.name for s in samples], [s.label for s in samples], [s.group for s in samples], folds)


def _outer_notes(samples: list[Sample], splits: Splits, settings: DataSettings) -> Iterator[str]:
    if settings.split.folds or len(folds := splits.scored_folds) < 2:
        return
    if samples[0].fold:
        each = [
            f"fold {fold} tests on '{name}'" for fold, name in zip(folds, fold_names(samples), strict=True)
        ]
        source = (
            f"the column '{settings.columns.fold}' gives" if settings.columns.fold else "the top folders give"
        )
        yield f"{source} the folds: {some(each, 10)}"
    elif len(folds) < DEFAULT_FOLDS:
        yield f"there are only {len(folds)} groups, so each is left out in turn"


def _inner_notes(splits: Splits, wanted: Mapping[str, tuple[int, int]]) -> Iterator[str]:
    counts, sole = set[int](), set[str]()
    for fold in splits.folds:
        _, labels, groups = splits.rows(fold, "train")
        if len(set(labels)) < 2:
            raise InputError(f"fold {fold} trains on the class '{labels[0]}' alone; it needs at least two")
        sole.update(() if groups is None else sole_groups(labels, groups))
        for most, seed in set(wanted.values()):
            try:
                counts |= {inner_fold_count(labels, validation_groups(labels, groups), most, seed)} - {most}
            except InputError as error:
                raise InputError(f"in the training rows of fold {fold}, {error}") from None
    if counts:
        made = " or ".join(map(str, sorted(counts)))
        yield f"the training rows hold few groups or samples, so validation within them uses {made} folds"
    if sole:
        yield (
            "a class has all its training rows in one group, so validation has to split that group. "
            f"It then runs high, but the test scores are not inflated: {some(sorted(sole))}"
        )

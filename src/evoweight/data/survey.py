"""The whole check of a data set: its samples, their groups and its split, with all that is wrong."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import xxhash

from evoweight.data.checks import (
    ON_BOTH_SIDES,
    duplicate_warnings,
    identical_sets,
    on_both_sides,
    split_warnings,
    vocabulary_problems,
)
from evoweight.data.contents import Survey, read_samples
from evoweight.data.covariates import Design
from evoweight.data.dataset import Sample
from evoweight.data.folds import can_validate, inner_folds, sole_groups, validation_groups
from evoweight.data.groups import Grouping, Parting, group_samples
from evoweight.data.labels import LEAST_NUMBERS, stratified
from evoweight.data.settings import DataSettings
from evoweight.data.splits import ALL_ROWS, DEFAULT_FOLDS, Splits, fold_names, split_samples
from evoweight.data.tables.imported import ImportedRows
from evoweight.data.tables.numbers import looks_numeric
from evoweight.data.units import unit_problems
from evoweight.support.code_digest import code_digest
from evoweight.support.errors import InputError, Notice, some
from evoweight.support.formats import SPLITS

UNSCORED = (
    "a class has only one sample, so nothing can be tested. The model is trained on all samples, and gets "
    "no score and no page. To score it later, use evoweight evaluate"
)
UNVALIDATED = (
    "most classes have one training sample, so no validation is possible. The model takes the fixed recipe "
    "without a search, and its probabilities mean little"
)


def survey(
    settings: DataSettings,
    options_for: Callable[[str], Mapping[str, Any]],
    validations: Mapping[str, tuple[int, int]],
    downloads: Path,
    memo: Path | None,
    wanted: str | None = None,
    purpose: Literal["usual", "few"] = "usual",
) -> Survey:
    """`validations` gives the number of folds and their seed, by the key that sets them.

    For "few", the split makes do with few samples a class.

    `options_for` gives the options that a medium is read with.
    """
    checked, imported = read_samples(settings, options_for, downloads, memo, wanted)
    first, checked.is_only_auto = next(iter(checked.findings), None), purpose == "few"
    parting: Parting = (
        "" if settings.split.is_drawn or not first else "fold" if first.fold else "side" if first.side else ""
    )
    grouping = _group(checked, settings, imported, parting)
    if problems := [
        *grouping.problems(parting, not checked.has_numbers),
        *_design_problems(checked, settings),
    ]:
        checked.problems += [problem + _if_numbers(checked, settings) for problem in problems]
        return checked
    samples, is_scored = stratified(list(checked.findings), checked.outcome["kind"]), True
    if purpose == "few":
        is_scored = not _is_too_small_to_score(samples, settings)
        settings, notes = _with_fewer_folds(samples, settings)
        checked.warnings += notes if is_scored else [Notice(UNSCORED)]
    if is_scored:
        validations = {} if checked.kind == "table" else validations
        checked.splits, notes, problems = _remembered_split(
            samples, settings, validations, memo, checked.has_numbers
        )
        checked.warnings += [*notes, *split_warnings(checked.splits, not checked.has_numbers)]
        ungrouped = [replace(sample, group="") for sample in samples] if problems else []
        are_groups_to_blame = problems and not _remembered_split(ungrouped, settings, validations, None)[2]
        checked.problems += [
            problem + (grouping.advice if are_groups_to_blame else "") + _if_numbers(checked, settings)
            for problem in problems
        ]
    else:
        checked.splits = _splits_of(samples, {ALL_ROWS: {"train": [*range(len(samples))], "test": []}})
    trained = (checked.splits.rows(fold, "train").labels for fold in checked.splits.folds)
    if purpose == "few" and checked.kind != "table" and not all(map(can_validate, trained)):
        checked.warnings.append(Notice(UNVALIDATED))
        checked.flaws.append(UNVALIDATED)
    _complete_splits(checked)
    _check_identical(checked, settings, imported)
    if imported:
        checked.problems += vocabulary_problems(
            checked.path, imported.vocabulary_rows, samples, checked.splits
        )
    return checked


def survey_cohort(
    settings: DataSettings,
    options: Mapping[str, Any],
    downloads: Path,
    wanted: str,
    were_trained_on: Callable[[Iterable[str]], Iterable[bool]],
    design: Design,
) -> Survey:
    """A cohort is not split, but all tested on. `were_trained_on` takes the samples' digests."""
    checked, imported = read_samples(settings, lambda _: options, downloads, None, wanted, design)
    if not (imported and imported.is_coarse):
        is_known = dict(
            zip(checked.findings, were_trained_on(s.digest for s in checked.findings.values()), strict=True)
        )
        known, count = sum(is_known.values()), len(is_known)
        if known and settings.duplicates == "warn":
            checked.flaws.append(
                f"{known} of the {count} samples were used in training, which inflates the scores"
            )
        elif known and known == count:
            checked.problems.append(
                f"{checked.path}: the model was trained on all of these samples, so they cannot test it. "
                "Give new samples, or set 'duplicates' to warn to score these all the same."
            )
        else:
            checked.keep({sample for sample in is_known if not is_known[sample]}, "used in training")
    _group(checked, settings, imported, "")
    checked.splits = _splits_of(
        list(checked.findings), {"0": {"train": [], "test": [*range(len(checked.findings))]}}
    )
    checked.problems += unit_problems(list(checked.findings)) if design.by_group else ()
    _complete_splits(checked)
    _check_identical(checked, settings, imported)
    return checked


def _design_problems(checked: Survey, settings: DataSettings) -> Iterator[str]:
    samples = list(checked.findings)
    if checked.design.by_group and (problems := list(unit_problems(samples))):
        yield from problems
    elif checked.has_numbers and samples:
        count = len({sample.unit for sample in samples}) if checked.design.by_group else len(samples)
        if count < LEAST_NUMBERS:
            yield f"a number is learned from at least {LEAST_NUMBERS} {settings.unit}s, and there are {count}"
        if len({sample.label for sample in samples if sample.side != "test"}) == 1:
            yield "all training samples have the same number, so there is nothing to learn"
        if settings.split.train_per_class:
            yield (
                "split.train_per_class: a number has no classes. Set 'split.train_fraction' or 'split.folds'."
            )


def _if_numbers(checked: Survey, settings: DataSettings) -> str:
    """Advice for a split that fails on classes which may be none."""
    labels = {sample.label for sample in checked.findings}
    may_be = (
        len(labels) > 5 and all(map(looks_numeric, labels)) and not (settings.outcome or checked.has_numbers)
    )
    return " If the labels are measurements, set 'outcome' to number." * may_be


def _complete_splits(checked: Survey) -> None:
    """A split is drawn from strata alone. Now it gets the real labels, and what else a model is given."""
    samples = list(checked.findings) if checked.splits.samples else []
    checked.splits = replace(
        checked.splits,
        labels=[sample.label for sample in samples],
        units=[sample.unit for sample in samples if checked.design.by_group],
        covariates={header: [cells[s.name] for s in samples] for header, cells in checked.covariates.items()},
    )
    positive = checked.outcome.get("positive", ())
    for fold, sides in checked.splits.folds.items() if positive else ():
        if len({samples[row].label in positive for row in sides["train"]}) == 1:
            checked.problems.append(f"positive: fold {fold} must train on both positive and negative samples")


def _group(
    checked: Survey, settings: DataSettings, imported: ImportedRows | None, parting: Parting
) -> Grouping:
    grouping = group_samples(
        checked.findings,
        checked.kind,
        parting,
        finds_sources=not settings.independent,
        finds_copies=settings.duplicates != "warn" and not (imported and imported.is_coarse),
    )
    checked.warnings += grouping.notes
    if left := grouping.test_copies:
        checked.warnings.append(
            Notice(f"{len(left)} test sample(s) left out as copies of training samples", some(left, 20))
        )
    checked.findings, checked.grouped_by = grouping.findings, grouping.grouped_by
    return grouping


def _check_identical(checked: Survey, settings: DataSettings, imported: ImportedRows | None) -> None:
    """Tells of identical samples where they were not made a group."""
    if settings.duplicates != "warn":
        return
    sets = identical_sets(checked.findings)
    checked.warnings += duplicate_warnings(sets, list(checked.findings), checked.splits)
    if (parted := on_both_sides(sets, checked.splits)) and not (imported and imported.is_coarse):
        checked.flaws.append(f"{len(parted)} set(s) of {ON_BOTH_SIDES}")


def _is_split_given(samples: list[Sample], settings: DataSettings) -> bool:
    return bool(samples[0].side or samples[0].fold or settings.split.model_fields_set - {"seed"})


def _is_too_small_to_score(samples: list[Sample], settings: DataSettings) -> bool:
    sizes = Counter(sample.label for sample in samples).values()
    is_small = len(sizes) > 1 and min(sizes) == 1 and max(sizes) < DEFAULT_FOLDS
    return is_small and not _is_split_given(samples, settings)


def _with_fewer_folds(samples: list[Sample], settings: DataSettings) -> tuple[DataSettings, list[Notice]]:
    """Where no split is given or asked for, a small class gets fewer folds."""
    sizes = Counter(sample.label for sample in samples).values()
    if len(sizes) < 2 or _is_split_given(samples, settings):
        return settings, []
    folds = min(*sizes, len({sample.group or sample.name for sample in samples}))
    if min(sizes) >= DEFAULT_FOLDS or folds < 2:
        return settings, []
    split = settings.split.model_copy(update={"folds": folds})
    return settings.model_copy(update={"split": split}), [
        Notice(f"a class has only {min(sizes)} samples, so there are {folds} folds")
    ]


def _remembered_split(
    samples: list[Sample],
    settings: DataSettings,
    validations: Mapping[str, tuple[int, int]],
    memo: Path | None,
    has_numbers: bool = False,
) -> tuple[Splits, list[Notice], list[str]]:
    """The split, how its folds adapt to the data, and what makes them infeasible."""
    facts = (
        [(s.name, s.label, s.group, s.side, s.fold) for s in samples],
        settings.split,
        validations,
        has_numbers,
        code_digest(__name__),
    )
    recipe, file = xxhash.xxh3_128_hexdigest(repr(facts).encode()), memo and memo.with_suffix(".split")
    with contextlib.suppress(InputError):
        if file and (stored := SPLITS.read_json(file)["provenance"])["recipe"] == recipe:
            return Splits.read(file), [Notice(**note) for note in stored["notes"]], []
    try:
        splits = _split(samples, settings)
    except InputError as error:
        return Splits([], [], [], {}), [], [str(error)]
    try:
        notes = [
            *_outer_notes(samples, splits, settings),
            *(() if has_numbers else _inner_notes(splits, validations)),
        ]
    except InputError as error:
        return splits, [], [str(error)]
    if file:
        SPLITS.write_json(file, {"recipe": recipe, "notes": list(map(vars, notes))}, vars(splits))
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


def _outer_notes(samples: list[Sample], splits: Splits, settings: DataSettings) -> Iterator[Notice]:
    if settings.split.folds or len(folds := splits.scored_folds) < 2:
        return
    if samples[0].fold:
        each = [
            f"fold {fold} tests on '{name}'" for fold, name in zip(folds, fold_names(samples), strict=True)
        ]
        source = (
            f"the column '{settings.columns.fold}' gives" if settings.columns.fold else "the top folders give"
        )
        yield Notice(f"{source} the folds", some(each, 10))
    elif len(folds) < DEFAULT_FOLDS:
        yield Notice(f"there are only {len(folds)} groups, so each is left out in turn")


def _inner_notes(splits: Splits, wanted: Mapping[str, tuple[int, int]]) -> Iterator[Notice]:
    counts, sole = set[int](), set[str]()
    for fold in splits.folds:
        _, labels, groups = splits.rows(fold, "train")
        if len(set(labels)) < 2:
            raise InputError(f"fold {fold} trains on the class '{labels[0]}' alone; it needs at least two")
        sole.update(() if groups is None else sole_groups(labels, groups))
        for most, seed in set(wanted.values()):
            try:
                counts |= {len(inner_folds(labels, validation_groups(labels, groups), most, seed))} - {most}
            except InputError as error:
                raise InputError(f"in the training rows of fold {fold}, {error}") from None
    if counts:
        made = " or ".join(map(str, sorted(counts)))
        yield Notice(
            f"the training rows hold few groups or samples, so validation within them uses {made} folds"
        )
    if sole:
        yield Notice(
            "a class has all its training rows in one group, so validation has to split that group. "
            "It then runs high, but the test scores are not inflated",
            some(sorted(sole)),
        )

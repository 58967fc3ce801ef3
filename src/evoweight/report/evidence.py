"""The stored tables that say how sure a score is, and where it holds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evoweight.data.other_predictions import OtherPredictions
from evoweight.evaluation.bootstrap import paired_gain
from evoweight.evaluation.calibration import Reliability
from evoweight.evaluation.chance import chance
from evoweight.evaluation.intervals import by_class, overall
from evoweight.evaluation.permutation import permutation_p
from evoweight.evaluation.results import AUTO, BEST, CHANCE, Result
from evoweight.evaluation.scores import Scores
from evoweight.report.contents import METHOD
from evoweight.report.outcomes import Method
from evoweight.report.stored import table_of

_MOST_STRATA, _MOST_MISTAKES = 20, 12

Row = list[Any]
Folds = list[list[Scores]]
"""For each fold, the scores of each seed."""


@dataclass(frozen=True)
class Context:
    """What is known of a data set beside its scores."""

    doubts: list[str] = field(default_factory=list)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each further column's value, by sample."""
    others: dict[str, OtherPredictions] = field(default_factory=dict)
    groups_are_copies: bool = False
    """They then stand for no patient or other source, and get no scores of their own."""


def of_leaders(
    results: Sequence[Result],
    leading: Mapping[Method, list[Scores]],
    contexts: Mapping[str, Context],
    schemes: Collection[str],
    permutations: int,
) -> dict[str, pd.DataFrame]:
    """The tables of evidence on each data set's leading method, by their names."""
    runs, tables = runs_of(results), defaultdict[str, list[Row]](list)
    for leader, folds in leading.items():
        context, pooled = contexts.get(leader[0], Context()), Scores.pooled(folds)
        rivals = {
            m: own for m, own in runs.items() if m[0] == leader[0] and m != leader and m[2] not in schemes
        }
        for name, other in context.others.items():
            rivals[leader[0], "", name, ""] = [[_as_scores(other, found)] for found in folds]
        rows = {
            "estimates": [*_estimates(runs[leader], context), *_of_the_model(folds, pooled, permutations)],
            "class_estimates": _of_classes(pooled),
            "strata": _strata(pooled, context),
            "calibration": zip(*_reliability(pooled), strict=True)
            if pooled.probabilities is not None
            else (),
            "channel_gains": _channel_gains(folds),
            "mistakes": ([pooled.samples[at], *cells] for at, *cells in mistakes(pooled)),
        }
        for name, own in rows.items():
            tables[name] += ([*leader, *row] for row in own)
        for method, theirs in rivals.items():
            gain = paired_gain(list(zip(runs[leader], theirs, strict=True)))
            own = [*_estimates(theirs, context), ["samples", "against_leader", *gain[:4]]]
            has_scores = method[1] or context.others[method[2]].classes
            tables["estimates"] += ([*method, *row] for row in own if has_scores or row[1] != "auc")
        if leader[1:3] == (AUTO, BEST):
            tables["estimates"] += ([*leader[:2], CHANCE, "", *row] for row in _of_chance(runs[leader]))
    return {name: table_of(name, rows).round(6) for name, rows in tables.items()}


def runs_of(results: Sequence[Result]) -> dict[Method, Folds]:
    found: dict[Method, dict[str, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for key, scores in results:
        found[tuple(key[name] for name in METHOD)][key["fold"]].append(scores)
    return {method: list(folds.values()) for method, folds in found.items()}


def _as_scores(other: OtherPredictions, ours: Scores) -> Scores:
    """Another tool's scores on our rows. If it gives none, the class that it names gets 1."""
    labels = np.array([other.labels[name] for name in ours.samples])
    classes = np.array(other.classes) if other.classes else np.union1d(labels, ours.truth)
    scores = [other.scores[name] for name in ours.samples] if other.classes else labels[:, None] == classes
    return Scores(np.array(scores, float), classes, ours.samples, ours.groups, ours.truth, {}, named=labels)


def _units(folds: Folds) -> int:
    firsts = [seeds[0] for seeds in folds]
    return len({unit for s in firsts for unit in (s.groups if any(s.groups) else s.samples)})


def _estimates(folds: Folds, context: Context) -> Iterator[Row]:
    levels = {"samples": folds}
    if not context.groups_are_copies and any(seeds[0].is_grouped for seeds in folds):
        pure = ([scores.of_pure_groups() for scores in seeds] for seeds in folds)
        levels["groups"] = [seeds for seeds in pure if len(seeds[0].truth)]
    for level, tested in levels.items():
        units = _units(tested)
        yield from ([level, name, *ends, units] for name, ends in (overall(tested) if tested else {}).items())


def _of_chance(folds: Folds) -> Iterator[Row]:
    """The level is known exactly, so its difference from the leader has the leader's interval."""
    level, units, f1 = chance([seeds[0] for seeds in folds]), _units(folds), overall(folds)["macro_f1"]
    yield from (["samples", name, value, np.nan, np.nan, units] for name, value in level.items())
    yield [
        "samples",
        "against_leader",
        *(level["macro_f1"] - end for end in (f1.value, f1.high, f1.low)),
        units,
    ]


def _of_the_model(folds: list[Scores], pooled: Scores, permutations: int) -> Iterator[Row]:
    sizes = np.unique(pooled.truth, return_counts=True)[1]
    plain = {"chance": chance(folds)["macro_f1"], "commonest": sizes.max() / sizes.sum()}
    if pooled.probabilities is not None:
        plain["calibration_error"] = _reliability(pooled).error
    if pooled.unfamiliar is not None:
        plain["unfamiliar"] = pooled.unfamiliar.mean()
    if permutations:
        plain["permutation_p"] = permutation_p(folds, permutations)
    return (["samples", name, value, np.nan, np.nan, len(pooled.truth)] for name, value in plain.items())


def _of_classes(pooled: Scores) -> Iterator[Row]:
    for label, measures in by_class(pooled).items():
        yield from ([label, np.sum(pooled.truth == label), name, *own] for name, own in measures.items())


def _strata(pooled: Scores, context: Context) -> Iterator[Row]:
    by_header = {
        header: np.array([cells[name] for name in pooled.samples])
        for header, cells in context.columns.items()
    }
    is_listed = any(np.array_equal(cells, pooled.groups) for cells in by_header.values())
    if any(pooled.groups) and not is_listed and not context.groups_are_copies:
        by_header["group"] = pooled.groups
    for header, cells in by_header.items():
        if 1 < len(values := np.unique(cells)) <= min(_MOST_STRATA, len(cells) // 2):
            for value in values:
                measured = overall([[own := pooled.rows(cells == value)]])
                yield from (
                    [header, value, len(own.truth), n, *measured[n]] for n in ("macro_f1", "accuracy")
                )


def _reliability(pooled: Scores) -> Reliability:
    return Reliability.of(pooled.probability_of_predicted[:, None], pooled.predicted == pooled.truth)


def _channel_gains(folds: list[Scores]) -> Iterator[Row]:
    sums: dict[str, float] = defaultdict(float)
    for channel, gain in (pair for scores in folds for pair in scores.gains.items()):
        sums[channel] += gain
    # A model that does no better than chance has no gain to share out.
    if (total := sum(sums.values())) > sum(map(abs, sums.values())) / 2:
        yield from ([channel, gain / total] for channel, gain in sums.items())


def mistakes(found: Scores) -> list[tuple[int, str, str, float]]:
    """The errors, most confident first.

    Each has the row, its true and its predicted class, and that one's probability.
    """
    has_none = found.probabilities is None
    sureness = found.scores.max(axis=1) if has_none else found.probability_of_predicted
    predicted, order = found.predicted, np.argsort(-sureness, kind="stable")
    wrong = order[(predicted != found.truth)[order]][:_MOST_MISTAKES]
    return [(at, found.truth[at], predicted[at], np.nan if has_none else sureness[at]) for at in wrong]


def curves(points: Sequence[Result], leading: Mapping[Method, list[Scores]], by_rows: bool) -> Iterator[Row]:
    """Macro-F1 against the training rows, or against the percent seen. It ends in the leading method."""
    found: dict[str, dict[int, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for key, scores in points:
        found[key["dataset"]][int(key["percent"])].append(scores)
    for leader, whole in leading.items():
        curve = {percent: folds for percent, folds in found[leader[0]].items() if len(folds) == len(whole)}
        placed = {
            round(np.mean([own.learned["rows"] for own in folds])) if by_rows else percent: folds
            for percent, folds in (curve | {100: whole} if curve else {}).items()
        }
        yield from (
            [*leader, at, *overall([[own] for own in placed[at]])["macro_f1"]] for at in sorted(placed)
        )

"""The stored tables that say how sure a score is, and where it holds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from evoweight.data.labels import in_natural_order
from evoweight.data.other_predictions import OtherPredictions
from evoweight.evaluation.results import AUTO, BEST, Result
from evoweight.evaluation.scores import Scores
from evoweight.report.contents import METHOD
from evoweight.report.measures import MEASURES
from evoweight.report.outcome_report import Row, report_of
from evoweight.report.shown import Method
from evoweight.report.stored import rounded, table_of

_MOST_STRATA = 20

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
            m: theirs
            for m, theirs in runs.items()
            if m[0] == leader[0] and m != leader and m[2] not in schemes
        }
        for name, other in context.others.items():
            rivals[leader[0], "", name, ""] = [[_as_scores(other, ours)] for ours in folds]
        report = report_of(pooled.outcome)
        rows = {
            "estimates": [*_estimates(runs[leader], context), *_of_the_model(folds, pooled, permutations)],
            "strata": _strata(pooled, context),
            "channel_gains": _channel_gains(folds),
            **report.of_leader(folds),
        }
        for name, cells in rows.items():
            tables[name] += ([*leader, *row] for row in cells)
        for method, theirs in rivals.items():
            gain = report.gain(list(zip(runs[leader], theirs, strict=True)))
            cells = [*_estimates(theirs, context), _difference(folds[0], gain[:3], gain.units)]
            has_scores = method[1] or context.others[method[2]].classes
            tables["estimates"] += ([*method, *row] for row in cells if has_scores or row[1] != "auc")
        if leader[1:3] == (AUTO, BEST):
            tables["estimates"] += ([*leader[:2], report.floor, "", *row] for row in _of_chance(runs[leader]))
    return {name: rounded(table_of(name, rows)) for name, rows in tables.items()}


def runs_of(results: Sequence[Result]) -> dict[Method, Folds]:
    grouped: dict[Method, dict[str, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for key, scores in results:
        grouped[tuple(key[name] for name in METHOD)][key["fold"]].append(scores)
    return {method: list(folds.values()) for method, folds in grouped.items()}


def _as_scores(other: OtherPredictions, ours: Scores) -> Scores:
    """Another tool's scores on our rows. If it gives none, the class that it names gets 1."""
    bare = Scores(
        ours.scores,
        ours.classes,
        ours.samples,
        ours.groups,
        ours.truth,
        {},
        outcome=ours.outcome,
        deciding=ours.deciding,
    )
    if not other.labels:
        return replace(bare, scores=np.array([other.scores[name] for name in ours.samples]))
    labels = np.array([other.labels[name] for name in ours.samples])
    classes = np.array(other.classes) if other.classes else np.union1d(labels, ours.truth)
    scores = [other.scores[name] for name in ours.samples] if other.classes else labels[:, None] == classes
    return replace(bare, scores=np.array(scores, float), classes=classes, named=labels)


def _level(tested: Scores) -> str:
    return f"{tested.noun}s"


def _difference(tested: Scores, gain: Sequence[float], units: int) -> Row:
    """A gain is a lower error, and the table gives the difference in the measure itself."""
    value, *ends = np.multiply(gain, MEASURES[report_of(tested.outcome).lead].sign)
    return [_level(tested), "against_leader", value, *np.sort(ends), units]


def _units(folds: Folds) -> int:
    firsts = [seeds[0] for seeds in folds]
    return len({unit for s in firsts for unit in (s.groups if any(s.groups) else s.samples)})


def _estimates(folds: Folds, context: Context) -> Iterator[Row]:
    levels = {_level(folds[0][0]): folds}
    if "samples" in levels and not context.groups_are_copies and any(seeds[0].is_grouped for seeds in folds):
        pure = ([scores.of_pure_groups() for scores in seeds] for seeds in folds)
        kept = [seeds for seeds in pure if len(seeds[0].truth)]
        # Where most groups mix their labels, the others are the easy ones.
        levels["groups"] = kept if 2 * _units(kept) >= _units(folds) else []
    for level, tested in levels.items():
        units = _units(tested)
        estimates = report_of(folds[0][0].outcome).estimates(tested) if tested else {}
        yield from ([level, name, *ends, units] for name, ends in estimates.items())


def _chance(folds: Sequence[Scores]) -> dict[str, float]:
    """The mean over folds, as every other score is."""
    return pd.DataFrame(report_of(folds[0].outcome).chance(folds)).mean().to_dict()


def _of_chance(folds: Folds) -> Iterator[Row]:
    first, units = folds[0][0], _units(folds)
    level = _chance([seeds[0] for seeds in folds])
    yield from ([_level(first), name, value, np.nan, np.nan, units] for name, value in level.items())
    yield _difference(first, report_of(first.outcome).gain_of_chance(folds), units)


def _of_the_model(folds: list[Scores], pooled: Scores, permutations: int) -> Iterator[Row]:
    report = report_of(pooled.outcome)
    plain = {"chance": _chance(folds)[report.lead]} | report.plain_measures(folds)
    if permutations:
        plain["permutation_p"] = report.permutation_p(folds, permutations)
    if pooled.unfamiliar is not None:
        plain["unfamiliar"] = pooled.unfamiliar.mean()
    return ([_level(pooled), name, value, np.nan, np.nan, len(pooled.truth)] for name, value in plain.items())


def _strata(pooled: Scores, context: Context) -> Iterator[Row]:
    by_header = {
        header: np.array([cells[name] for name in pooled.samples])
        for header, cells in context.columns.items()
    }
    is_listed = any(np.array_equal(cells, pooled.groups) for cells in by_header.values())
    if any(pooled.groups) and not is_listed and not context.groups_are_copies:
        by_header["group"] = pooled.groups
    for header, cells in by_header.items():
        if 1 < len(values := in_natural_order(cells)) <= min(_MOST_STRATA, len(cells) // 2):
            for value in values:
                report, stratum = report_of(pooled.outcome), pooled.rows(cells == value)
                measured = report.estimates([[stratum]])
                yield from ([header, value, len(stratum.truth), n, *measured[n]] for n in report.of_strata)


def _channel_gains(folds: list[Scores]) -> Iterator[Row]:
    sums: dict[str, float] = defaultdict(float)
    for channel, gain in (pair for scores in folds for pair in scores.gains.items()):
        sums[channel] += gain
    # A model that does no better than chance has no gain to share out.
    if (total := sum(sums.values())) > sum(map(abs, sums.values())) / 2:
        yield from ([channel, gain / total] for channel, gain in sums.items())


def curves(points: Sequence[Result], leading: Mapping[Method, list[Scores]], by_rows: bool) -> Iterator[Row]:
    """The score against the training rows, or against the percent seen. It ends in the leading method."""
    grouped: dict[str, dict[int, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for key, scores in points:
        grouped[key["dataset"]][int(key["percent"])].append(scores)
    for leader, whole in leading.items():
        curve = {percent: folds for percent, folds in grouped[leader[0]].items() if len(folds) == len(whole)}
        placed = {
            round(np.mean([scores.learned["rows"] for scores in folds])) if by_rows else percent: folds
            for percent, folds in (curve | {100: whole} if curve else {}).items()
        }
        report = report_of(whole[0].outcome)
        for at in sorted(placed):
            yield [*leader, at, *report.estimates([[scores] for scores in placed[at]])[report.lead]]

"""Which named values differ between the classes, or follow a number. See docs/finding.md."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from evoweight.data.splits import Splits
from evoweight.descriptors.measurements import AREA, Measurements, Quantity
from evoweight.evaluation.bootstrap import LEVEL
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.ranks import holm
from evoweight.evaluation.roc import finding_among
from evoweight.findings.contrast import Contrast, Slopes
from evoweight.methods.quantities import Quantities, Source

_MOST_OF_A_CLASS, _MOST_IN_ALL, _MOST_IN_RATIOS = 4, 24, 12
_MOST_ROWS_OF_A_SIDE = 10_000
_TWINS, _TWINS_NAMED = 0.7, 2
_LEAD_OF_A_RATIO, _LEAD_OF_THE_OBSCURE = 1.2, 1.5
"""A ratio, or a measurement that is harder to picture, comes first only if its effect is so much larger."""


class Difference(NamedTuple):
    label: str
    """A class, or nothing for a trend."""
    against: str
    """The other class if there is only one. For a trend, the step of the label that the change is for."""
    quantity: Quantity
    own: float
    others: float
    """Typical values in the class and in the others. For a trend, at the lowest and at the highest label."""
    change: float
    low: float
    high: float
    """With `change`: a ratio for an amount, and otherwise a difference."""
    effect: float
    effect_low: float
    effect_high: float
    effect_in_training: float
    """The same in standard deviations."""
    p: float
    is_confirmed: bool
    twins: str


class _Side(NamedTuple):
    values: np.ndarray
    labels: np.ndarray
    groups: np.ndarray


def choosing_and_confirming(splits: Splits) -> tuple[list[int], list[int]]:
    """The training and the test rows. Under k-fold, the test rows of the first folds and of the rest."""
    folds = [splits.folds[fold] for fold in splits.scored_folds]
    if len(folds) == 1:
        return folds[0]["train"], folds[0]["test"]
    first, rest = (
        sorted(row for fold in some for row in fold["test"])
        for some in (folds[: len(folds) // 2], folds[len(folds) // 2 :])
    )
    return first, rest


def _thinned(rows: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """A row costs some 40 kB here. Of very many, each class keeps an equal share, so rare ones stay whole."""
    if len(rows) <= _MOST_ROWS_OF_A_SIDE:
        return rows
    rows, kinds = np.random.default_rng(0).permutation(rows), np.unique(strata[rows])
    return np.concatenate(
        [rows[strata[rows] == kind][: _MOST_ROWS_OF_A_SIDE // len(kinds)] for kind in kinds]
    )


def differences(source: Source, cells: np.ndarray, splits: Splits, outcome: Outcome) -> list[Difference]:
    """`cells` are those of all samples. The confirming rows have no say in which differences are tested."""
    strata = outcome.strata(labels := np.array(splits.labels))
    sides = [_thinned(np.array(rows, int), strata) for rows in choosing_and_confirming(splits)]
    groups = np.array(splits.groups if splits.groups[0] else splits.samples)
    quantities = Quantities.learn(source, cells[sides[0]], groups[sides[0]])
    choosing, confirming = (
        _Side(quantities(cells[rows]), labels[rows], np.unique(groups[rows], return_inverse=True)[1])
        for rows in sides
    )
    questions, rows = list(_questions(outcome, choosing, confirming)), list[Difference]()
    for label, against, chooser, confirmer in questions if quantities.columns else ():
        candidates, weights = _candidates(quantities, chooser.fitted(choosing.values))
        seen, unseen = (
            chooser.fitted(choosing.values @ weights),
            confirmer.fitted(confirming.values @ weights),
        )
        most = np.clip(_MOST_IN_ALL // len(questions), 1, _MOST_OF_A_CLASS)
        for at, twins in _chosen(candidates, seen, _leads(candidates, weights), most):
            ends = (1, 0) if label else np.quantile(confirmer.steps, (0, 1))
            cells_of_row = (
                label,
                against,
                candidates[at],
                *_figures(candidates[at], seen, unseen, at, ends),
                twins,
            )
            rows.append(Difference._make(cells_of_row))
    adjusted = holm(np.nan_to_num([row.p for row in rows], nan=1).tolist())
    return [
        row._replace(p=p, is_confirmed=p < 1 - LEVEL and row.effect * row.effect_in_training > 0)
        for row, p in zip(rows, map(float, adjusted), strict=True)
    ]


def _questions(outcome: Outcome, *sides: _Side) -> Iterator[Any]:
    """Each with its class, what that is set against, and its contrast on each side."""
    if outcome.has_classes and not outcome.is_ordered:
        classes = outcome.arranged(sides[0].labels.tolist())
        other = _reference(classes, getattr(outcome, "positive", ())) if len(classes) == 2 else ""
        for label in (label for label in classes if label != other and label in sides[1].labels):
            yield label, other, *(Contrast.of_class(label, side.labels, side.groups) for side in sides)
        return
    numbers = [
        outcome.ranks(side.labels) if outcome.is_ordered else side.labels.astype(float) for side in sides
    ]
    step = 1 if outcome.is_ordered else float(f"{numbers[0].std() or 1:.0e}")
    contrasts = (
        Contrast(of / step, np.ones(len(of)), side.groups) for of, side in zip(numbers, sides, strict=True)
    )
    yield "", "one grade" if outcome.is_ordered else f"{step:g}", *contrasts


def _reference(two: list[str], positive: tuple[str, ...]) -> str:
    """The class that the other is described against."""
    return next(name for name in two if name not in (positive or [finding_among(two)]))


def _candidates(quantities: Quantities, fitted: Slopes) -> tuple[list[Quantity], np.ndarray]:
    """The quantities, and ratios of two areas or of two columns. The weights make them from the values."""
    singles, means = [column.quantity for column in quantities.columns], fitted.start
    may_divide = [
        at
        for at in np.argsort(-abs(fitted.slope) / np.maximum(fitted.spread, 1e-12))
        if singles[at].is_amount and (singles[at].unit == AREA or not quantities.are_logarithms)
    ]
    pairs = [
        sorted(pair, key=means.__getitem__) for pair in combinations(sorted(may_divide[:_MOST_IN_RATIOS]), 2)
    ]
    ratios = [
        Quantity(
            f"{singles[a].name} over {singles[b].name}", zone=f"{singles[a].zone}\n{singles[b].zone}".strip()
        )
        for a, b in pairs
    ]
    weights = np.zeros((len(singles), len(pairs)))
    for at, pair in enumerate(pairs):
        weights[pair, at] = 1, -1
    return singles + ratios, sparse.hstack([sparse.eye_array(len(singles)), weights], format="csc")


def weights_of(quantity: Quantity, descriptor: Measurements) -> np.ndarray:
    """They make one of the candidates from the channel `measurements`."""
    upper, _, lower = quantity.name.partition(" over ")
    return np.array([(name == upper) - (name == lower) for name, *_ in descriptor.quantities()])


def _leads(candidates: list[Quantity], weights: Any) -> np.ndarray:
    is_ratio = np.arange(len(candidates)) >= weights.shape[0]
    return np.where(
        is_ratio, _LEAD_OF_A_RATIO, [1 if each.is_plain else _LEAD_OF_THE_OBSCURE for each in candidates]
    )


def _chosen(
    candidates: list[Quantity], seen: Slopes, leads: np.ndarray, most: int
) -> Iterator[tuple[int, str]]:
    """The largest effects that the rows vouch for, each with the names of some twins that it stands for."""
    floors = abs(seen.slope) - np.minimum(np.nan_to_num(seen.margin), 2 * np.nan_to_num(seen.error))
    merits = np.nan_to_num(floors / np.maximum(seen.spread, 1e-3 * abs(seen.slope) + 1e-12) / leads)
    left = [
        at
        for at in np.argsort(-merits, kind="stable")
        if merits[at] > 0 and seen.spread[at] + abs(seen.slope[at]) > 1e-9
    ]
    directions = seen.residuals / np.maximum(np.linalg.norm(seen.residuals, axis=0), 1e-12)
    for _ in range(most):
        if left:
            first, *others = left
            is_twin = abs(directions[:, first] @ directions) > _TWINS
            yield first, "; ".join([candidates[at].name for at in others if is_twin[at]][:_TWINS_NAMED])
            left = [at for at in others if not is_twin[at]]


def _figures(quantity: Quantity, seen: Slopes, unseen: Slopes, at: int, ends: Any) -> list[Any]:
    changes = unseen.slope[at] + np.array([0, -1, 1]) * np.array([0, unseen.margin[at], unseen.margin[at]])
    natural = np.r_[unseen.start[at] + unseen.slope[at] * np.array(ends), changes]
    spreads = [max(of.spread[at], 1e-3 * abs(of.slope[at]), 1e-12) for of in (unseen, seen)]
    effects = [*changes / spreads[0], seen.slope[at] / spreads[1]]
    return [
        *map(float, (*(np.exp(natural) if quantity.is_amount else natural), *effects, unseen.p[at])),
        False,
    ]

"""ROC and precision-recall curves, each on one grid, so that classes and folds can be averaged."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evoweight.evaluation.scores import Scores

# Dense near 0, where good classifiers differ.
FALSE_RATES = np.linspace(0, 1, 41) ** 2
RECALLS = 1 - FALSE_RATES[::-1]
_NO_FINDING = re.compile(
    r"(?i)(normal|healthy|control|ctrl|neg(ative)?|benign|sound|good|ok|free|background|wt|wild.?type|vehicle|dmso"
    r"|mock|sham|untreated|uninfected|absent|without|false|no|non|not|none)(?![a-z])"
)


def true_rates(is_positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The true positive rates at `FALSE_RATES`. Tied scores give a slope."""
    level = np.unique(-scores, return_inverse=True)[1]
    hits, alarms = (
        np.cumsum([0, *np.bincount(level, side)]) / side.sum() for side in (is_positive, ~is_positive)
    )
    return np.interp(FALSE_RATES, alarms, hits)


def precisions(is_positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The precision at the highest threshold that reaches each of `RECALLS`."""
    level = np.unique(-scores, return_inverse=True)[1]
    hits, claimed = np.cumsum(np.bincount(level, is_positive)), np.cumsum(np.bincount(level))
    return (hits / claimed)[np.searchsorted(hits, np.maximum(RECALLS * hits[-1] - 1e-9, 0.5))]


def positive_classes(tested: Scores) -> list[str]:
    """Those that the user has named, or the one of two that is not the normal one. Otherwise none."""
    if named := getattr(tested.outcome, "positive", ()):
        return list(named)
    if len(labels := tested.outcome.arranged(np.union1d(tested.classes, tested.truth).tolist())) != 2:
        return []
    return [labels[-1] if tested.outcome.is_ordered else finding_among(labels)]


def finding_among(two: list[str]) -> str:
    """The class that is not the normal one, or else the second."""
    return next((label for label in reversed(two) if not _NO_FINDING.match(label)), two[-1])


def decision_scores(tested: Scores, positive: Sequence[str]) -> np.ndarray:
    """How much each row speaks for these classes."""
    is_named = np.isin(tested.classes, positive)
    if tested.called_positive is not None and tested.probabilities is not None:
        return tested.probabilities @ is_named
    return tested.scores @ is_named


def mean_curve(
    tested: Scores, curve: Callable[..., Any] = true_rates, positive: Sequence[str] = ()
) -> np.ndarray | None:
    """The curve of the positive classes, or else the mean over classes. None if the truth has one side."""
    sides = [positive] if positive else np.unique(tested.truth)[:, None].tolist()
    if len(set(np.isin(tested.truth, sides[0]))) < 2:
        return None
    return np.mean(
        [curve(np.isin(tested.truth, side), decision_scores(tested, side)) for side in sides], axis=0
    )

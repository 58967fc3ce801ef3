"""Tests over several data sets, with one number for each set and method (Demsar)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

# Scores that differ only by rounding are ties.
_DECIMALS = 10


class Wilcoxon(NamedTuple):
    p: float
    """Two-sided."""
    leads: bool


def wilcoxon(first: np.ndarray, second: np.ndarray) -> Wilcoxon:
    """Ties are split evenly between the signs."""
    gaps = np.round(np.subtract(first, second), _DECIMALS)
    if len(gaps) < 2 or not gaps.any():
        return Wilcoxon(1.0, bool(gaps.sum() > 0))
    leads = np.sign(gaps) @ scipy.stats.rankdata(abs(gaps)) > 0
    return Wilcoxon(float(scipy.stats.wilcoxon(gaps, zero_method="zsplit").pvalue), bool(leads))


def can_reach(alpha: float, sets: int, comparisons: int = 1) -> bool:
    """Whether even a win on every set would be significant."""
    return comparisons * 2.0 ** (1 - sets) < alpha


def holm(ps: Sequence[float]) -> np.ndarray:
    order, adjusted = np.argsort(ps), np.empty(len(ps))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(np.take(ps, order) * np.arange(len(ps), 0, -1)))
    return adjusted


def mean_ranks(scores: np.ndarray) -> np.ndarray:
    """Each method's mean rank, from scores of (sets, methods). The best has rank 1."""
    return scipy.stats.rankdata(-np.round(scores, _DECIMALS), axis=1).mean(axis=0)


def friedman_p(scores: np.ndarray) -> float:
    """Whether any methods differ, from scores of (sets, methods). SciPy's refuses two methods."""
    places = scipy.stats.rankdata(np.round(scores, _DECIMALS), axis=1) - (scores.shape[1] + 1) / 2
    if not places.any():
        return 1.0
    freedom = scores.shape[1] - 1
    return float(scipy.stats.chi2.sf(freedom * np.sum(places.sum(axis=0) ** 2) / np.sum(places**2), freedom))


def critical_difference(sets: int, methods: int, alpha: float) -> float:
    """Nemenyi's, for use once Friedman's test has rejected. Nearer mean ranks are not shown to differ."""
    q = scipy.stats.studentized_range.ppf(1 - alpha, methods, np.inf) / np.sqrt(2)
    return float(q * np.sqrt(methods * (methods + 1) / (6 * sets)))

"""95% intervals of the measures in `agreement.py`, by a jackknife over groups, or else over samples."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from evoweight.evaluation.bootstrap import LEVEL, Statistic, over_drawn_folds, units_of
from evoweight.evaluation.intervals import Estimate
from evoweight.evaluation.jackknife import variance_of
from evoweight.evaluation.scores import Scores

_MOST_BLOCKS = 200
"""More units than these are left out a block at a time."""
_TINY = 1e-12


class Scale(NamedTuple):
    """A scale on which a measure's error is about normal."""

    there: Callable[[Any], Any]
    back: Callable[[Any], Any]


OF_AN_ERROR = Scale(lambda value: np.log(np.maximum(value, _TINY)), np.exp)
OF_R2 = Scale(lambda value: -np.log(np.maximum(1 - value, _TINY)), lambda value: 1 - np.exp(-value))
OF_A_CORRELATION = Scale(lambda value: np.arctanh(np.clip(value, _TINY - 1, 1 - _TINY)), np.tanh)


def estimate(folds: Sequence[Sequence[Scores]], statistic: Statistic, scale: Scale) -> Estimate:
    """Each fold gives the scores of its seeds. The value is the mean over both, as in the table of scores."""
    count, members = units_of([seeds[0] for seeds in folds])
    blocks = np.random.default_rng(0).permutation(count) % _MOST_BLOCKS
    draws = (blocks != np.arange(-1, blocks.max() + 1)[:, None]).astype(float)
    values = over_drawn_folds(folds, members, draws, statistic)
    value, variance = float(values[0]), variance_of(scale.there(values))
    # Perfect agreement on a few samples leaves no spread to measure, but is no certainty.
    if count < 3 or np.isnan(value) or not variance:
        return Estimate(value, np.nan, np.nan)
    reach = special.stdtrit(_freedom(scale.there(values[1:])), (1 + LEVEL) / 2) * np.sqrt(variance)
    return Estimate(value, *(float(scale.back(scale.there(value) + side * reach)) for side in (-1, 1)))


def _freedom(left_out: np.ndarray) -> float:
    """Satterthwaite's degrees of freedom: a variance that a few units make up is less sure."""
    squares = np.square(left_out[~np.isnan(left_out)] - np.nanmean(left_out))
    kurtosis = np.mean(np.square(squares)) / np.mean(squares) ** 2
    return float(np.clip(2 * len(squares) / max(kurtosis - 1, _TINY), 2, len(squares) - 1))

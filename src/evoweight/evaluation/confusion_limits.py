"""Score limits for any measure of a confusion matrix. For a plain share, they are Wilson's.

The counts are shifted in the likeliest way that lowers the measure, or raises it, until Pearson's test just
tells them from the counts that were seen. An empty cell can be filled that way. So five samples of a rare
class that are all right still leave their doubt, which no resampling of them would show.
"""

from collections.abc import Sequence

import numpy as np
from scipy import optimize

from evoweight.evaluation.metrics import of_tallies
from evoweight.evaluation.scores import Scores

_STEP, _TRACE = 1e-4, 1e-9


class Confusion:
    """The test rows of all folds, averaged over seeds. A row of the matrix is a true class."""

    def __init__(self, folds: Sequence[Sequence[Scores]], classes: np.ndarray) -> None:
        self.counts = np.zeros((len(classes), len(classes)))
        for seeds in folds:
            for scores in seeds:
                cells = np.searchsorted(classes, [scores.truth, scores.predicted])
                np.add.at(self.counts, tuple(cells), 1 / len(seeds))
        self._is_tested = self.counts.sum(axis=1) > 0
        tallies = _tallies(self.counts)
        self.values = {name: float(value[0]) for name, value in of_tallies(*tallies[:, None]).items()}
        if np.count_nonzero(tallies[1]) == 1:
            # Matthews' correlation has no slope while only one class is predicted, so we mix in guesses.
            guesses = np.outer(tallies[0], tallies[0]) / tallies[0].sum()
            tallies = _tallies(0.99 * self.counts + 0.01 * guesses)
        steps = np.vstack([np.zeros(tallies.size), _STEP * np.eye(tallies.size)])
        stepped = tallies[:, None] + steps.reshape(len(steps), *tallies.shape).swapaxes(0, 1)
        self._slopes = {
            name: ((values[1:] - values[0]) / _STEP).reshape(tallies.shape)
            for name, values in of_tallies(*stepped).items()
        }

    def effects(self, name: str) -> np.ndarray:
        """What one more sample in each cell would add to the measure."""
        by_truth, by_claim, by_hit = self._slopes[name]
        effects = by_truth[:, None] + by_claim + np.diag(by_hit)
        return np.where(self._is_tested[:, None], effects, 0)

    def limit(self, name: str, side: int, statistic: float) -> float:
        """The measure where Pearson's statistic is this large. `side` is -1 or 1."""
        effects = np.where(self._is_tested[:, None], side * self.effects(name), -np.inf)
        is_open = self.counts > 0
        is_open.flat[effects.argmax()] = True
        seen, gaps = self.counts[is_open] + _TRACE, effects.max() - effects[is_open]
        if gaps.max() < _TRACE:
            return self.values[name]

        def shifted(log_slack: float) -> np.ndarray:
            expected = seen / (gaps / gaps.max() + np.exp(log_slack))
            return expected * seen.sum() / expected.sum()

        def excess(log_slack: float) -> float:
            expected = shifted(log_slack)
            return float(np.log(np.sum((seen - expected) ** 2 / expected) / statistic + _TRACE))

        counts = np.zeros_like(self.counts)
        counts[is_open] = shifted(optimize.brentq(excess, -60, 20, xtol=1e-6) if excess(-60) > 0 else -60)
        return float(of_tallies(*_tallies(counts)[:, None])[name][0])


def _tallies(counts: np.ndarray) -> np.ndarray:
    return np.array([counts.sum(axis=1), counts.sum(axis=0), counts.diagonal()])

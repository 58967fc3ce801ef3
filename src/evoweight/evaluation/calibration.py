"""From class scores to probabilities, and how well those match the share of right answers."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

BINS = 10
# The standard deviation of the logarithm of a class's sharpness about the common one, before any row is seen.
_DOUBT = 0.25
_LOG_SHARPNESSES = np.linspace(-5, 5, 101)
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Calibration:
    """A softmax, with a sharpness for each predicted class. The likeliest class stays the predicted one."""

    sharpness: np.ndarray
    takes_logarithms: bool
    """The scores are shares already."""

    @classmethod
    def learn(cls, held: np.ndarray, classes: np.ndarray) -> Self:
        """Learn from the scores of training rows that were held out, and the numbers of their classes."""
        is_shares = bool(held.min() >= 0 and np.allclose(held.sum(axis=1), 1, atol=0.05))
        gaps, count = _gaps(held, is_shares), held.shape[1]
        scale = 1 / (float(np.mean(-gaps[np.isfinite(gaps)])) or 1)
        # As in Platt's method, rows that are all right do not justify certainty.
        doubt, rows = 1 / (len(held) + 2), np.arange(len(held))
        gaps = np.maximum(gaps, -1e3 / scale)
        rivals = np.where(np.arange(count) == classes[:, None], -np.inf, gaps).max(axis=1)
        wanted, predicted = (1 - doubt) * gaps[rows, classes] + doubt * rivals, held.argmax(axis=1)

        def losses_at(sharpness: float) -> np.ndarray:
            losses = np.log(np.exp(sharpness * gaps).sum(axis=1)) - sharpness * wanted
            return np.bincount(predicted, losses, count)

        tried = scale * np.exp(_LOG_SHARPNESSES)
        losses = np.array([losses_at(sharpness) for sharpness in tried])
        common = _LOG_SHARPNESSES[losses.sum(axis=1).argmin()]
        drift = np.square((_LOG_SHARPNESSES - common) / _DOUBT) / 2
        return cls(tried[(losses + drift[:, None]).argmin(axis=0)], is_shares)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        odds = np.exp(self.sharpness[scores.argmax(axis=1), None] * _gaps(scores, self.takes_logarithms))
        return odds / odds.sum(axis=1, keepdims=True)


def _gaps(scores: np.ndarray, takes_logarithms: bool) -> np.ndarray:
    """How far each score lies under the best of its row."""
    scores = np.log(np.maximum(scores, _LEAST_PROBABILITY)) if takes_logarithms else scores
    return scores - scores.max(axis=1, keepdims=True)


class Reliability(NamedTuple):
    """For each bin of the predicted class's probability that holds samples."""

    samples: np.ndarray
    probability: np.ndarray
    accuracy: np.ndarray

    @classmethod
    def of(cls, probabilities: np.ndarray, is_right: np.ndarray, bins: int = BINS) -> Self:
        top = probabilities.max(axis=1)
        places = np.unique(np.minimum(top * bins, bins - 1).astype(int), return_inverse=True)[1]
        sizes = np.bincount(places)
        return cls(sizes, np.bincount(places, top) / sizes, np.bincount(places, is_right) / sizes)

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(np.average(abs(self.probability - self.accuracy), weights=self.samples))

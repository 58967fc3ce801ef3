"""From class scores to probabilities, and how well those match the share of right answers."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy

BINS = 10
# Before any row is seen, the standard deviations of: the logarithm of a class's sharpness about the common
# one, and the power to which a class's frequency counts.
_SHARPNESS_DEVIATION, _POWER_DEVIATION = 0.25, 0.5
_BOUNDS = (-5, 5)
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Calibration:
    """A softmax with a sharpness for each predicted class, and an offset for each class's frequency.

    The predicted class is that of the highest score. If it is rare, another class may be likelier.
    """

    sharpness: np.ndarray
    takes_logarithms: bool
    """The scores are shares already."""
    offsets: np.ndarray | float = 0
    """Added to the logarithms of the odds. Classes of one size have none, nor have the models of 0.2.0."""

    @classmethod
    def learn(cls, held: np.ndarray, classes: np.ndarray, sizes: np.ndarray | None = None) -> Self:
        """Learn from the scores of training rows that were held out, and the numbers of their classes.

        `sizes` are the classes' numbers of training rows, if only some of those were held out.
        """
        is_shares = bool(held.min() >= 0 and np.allclose(held.sum(axis=1), 1, atol=0.05))
        gaps, count, predicted = _gaps(held, is_shares), held.shape[1], held.argmax(axis=1)
        scale = 1 / (float(np.mean(-gaps[np.isfinite(gaps)])) or 1)
        gaps = np.maximum(scale * gaps, -1e3)
        held_sizes = np.bincount(classes, minlength=count)
        sizes = np.maximum(held_sizes if sizes is None else sizes, 1)
        weights = sizes[classes] / held_sizes[classes]
        weights *= len(weights) / weights.sum()
        log_shares, wanted = np.log(sizes / sizes.max()), _targets(gaps, classes, held_sizes)
        # Shares know the frequencies already. Other scores may have weighed all classes alike.
        usual_power = 0 if is_shares else 1

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            common, power, drifts = parameters[0], parameters[1], parameters[2:]
            sharpened = np.exp(common + drifts)[predicted, None] * gaps
            logs = scipy.special.log_softmax(sharpened + power * log_shares, axis=1)
            errors = weights[:, None] * (np.exp(logs) - wanted)
            by_drifts = np.bincount(predicted, (errors * sharpened).sum(axis=1), count)
            gradient = np.r_[by_drifts.sum(), errors.sum(axis=0) @ log_shares, by_drifts]
            pulls = np.r_[0, (power - usual_power) / _POWER_DEVIATION**2, drifts / _SHARPNESS_DEVIATION**2]
            prior = pulls[1:] @ np.r_[power - usual_power, drifts] / 2
            return prior - weights @ (wanted * logs).sum(axis=1), gradient + pulls

        start, bounds = np.r_[0, usual_power, np.zeros(count)], [_BOUNDS] * (count + 2)
        best = scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(scale * np.exp(best[0] + best[2:]), is_shares, best[1] * log_shares)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        sharpened = self.sharpness[scores.argmax(axis=1), None] * _gaps(scores, self.takes_logarithms)
        odds = np.exp(sharpened + self.offsets)
        return odds / odds.sum(axis=1, keepdims=True)


def _targets(gaps: np.ndarray, classes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """As in Platt's method, rows that are all right do not justify certainty.

    So one row's worth of doubt goes to the rows' strongest rivals, an equal part from each class.
    """
    rows, is_own = np.arange(len(gaps)), np.arange(len(sizes)) == classes[:, None]
    doubt = 1 / (len(sizes) * sizes[classes] + 2)
    targets = is_own * (1 - doubt[:, None])
    targets[rows, np.where(is_own, -np.inf, gaps).argmax(axis=1)] += doubt
    return targets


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

"""Two ways to say how good some rows' class scores are. Each gives a loss for every row, and its slopes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from evoweight.methods.solvers.leave_out import Targets

_SOFTNESS = 0.2


@dataclass(frozen=True)
class LogLoss:
    """For ridge regression's own probabilities. Fitness is about the probability that the true class gets."""

    targets: Targets
    max_standard_error: ClassVar[float] = 0.007
    """The largest standard error under which pruning may judge. With few rows, a broad mixture does better
    than a short one that seems as good."""

    def losses(self, scores: np.ndarray) -> np.ndarray:
        return self.targets.log_losses(scores)

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        """The slope of the mean loss by each score."""
        sharpness = self.targets.sharpness(scores)
        errors = special.softmax(sharpness * scores, axis=1) - self.targets.truth
        return errors * (sharpness * self.targets.weights / len(scores))[:, None]

    def fitness(self, losses: np.ndarray) -> float:
        return float(np.exp(-self.targets.mean(losses)))


@dataclass(frozen=True)
class Margins:
    """A smoothed accuracy, which ranks weightings more like an SVM does than the log-loss."""

    targets: Targets
    max_standard_error: ClassVar[float] = np.inf

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """A row's loss runs smoothly from 0, where the true class wins clearly, to 1, where it loses."""
        margins, _ = self._margins(scores)
        return special.expit(-margins / max(_SOFTNESS * margins.std(), 1e-12))

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        (margins, rivals), losses = self._margins(scores), self.losses(scores)
        spread = max(margins.std(), 1e-12)
        by_margin = -self.targets.weights * losses * (1 - losses) / (_SOFTNESS * spread * len(scores))
        by_margin -= by_margin @ margins * (margins - margins.mean()) / (spread**2 * len(scores))
        return by_margin[:, None] * (self.targets.values - np.eye(scores.shape[1])[rivals])

    def fitness(self, losses: np.ndarray) -> float:
        return 1 - self.targets.mean(losses)

    def _margins(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's lead over its best wrong class, and that class."""
        is_true = self.targets.values > 0
        wrong = np.where(is_true, -np.inf, scores)
        return scores[is_true] - wrong.max(axis=1), wrong.argmax(axis=1)


Measure = LogLoss | Margins

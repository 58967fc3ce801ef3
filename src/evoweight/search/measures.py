"""How good some rows' class scores are: a loss for every row, and its slopes."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from evoweight.methods.solvers.leave_out import Targets


@dataclass(frozen=True)
class LogLoss:
    """For ridge regression's own probabilities. Fitness is about the probability that the true class gets."""

    targets: Targets

    def losses(self, scores: np.ndarray) -> np.ndarray:
        return self.targets.log_losses(scores)

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        """The slope of the mean loss by each score."""
        sharpness = self.targets.sharpness(scores)
        errors = special.softmax(sharpness * scores, axis=1) - self.targets.truth
        return errors * (sharpness * self.targets.weights / len(scores))[:, None]

    def fitness(self, losses: np.ndarray) -> float:
        return float(np.exp(-self.targets.mean(losses)))

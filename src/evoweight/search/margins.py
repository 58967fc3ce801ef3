"""A smoothed accuracy, which ranks weightings more like an SVM does than the log-loss."""

import numpy as np
from scipy import special

from evoweight.evaluation.outcomes.classes import ClassTargets

_SOFTNESS = 0.2


class Margins(ClassTargets):
    max_standard_error = np.inf

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """A row's loss runs smoothly from 0, where the true class wins clearly, to 1, where it loses."""
        margins, _ = self._margins(scores)
        return special.expit(-margins / max(_SOFTNESS * margins.std(), 1e-12))

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        (margins, rivals), losses = self._margins(scores), self.losses(scores)
        spread = max(margins.std(), 1e-12)
        by_margin = -self.weights * losses * (1 - losses) / (_SOFTNESS * spread * len(scores))
        by_margin -= by_margin @ margins * (margins - margins.mean()) / (spread**2 * len(scores))
        return by_margin[:, None] * (self.values - np.eye(scores.shape[1])[rivals])

    def fitness(self, losses: np.ndarray) -> float:
        return 1 - self.mean(losses)

    def _margins(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's lead over its best wrong class, and that class."""
        is_true = self.values > 0
        wrong = np.where(is_true, -np.inf, scores)
        return scores[is_true] - wrong.max(axis=1), wrong.argmax(axis=1)

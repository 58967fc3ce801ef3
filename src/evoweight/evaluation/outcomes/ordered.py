"""Classes with an order, such as grades. A wrong answer is the worse, the further off it is."""

from typing import Literal

import numpy as np

from evoweight.evaluation.agreement import kappa, of_all_rows
from evoweight.evaluation.outcomes.classes import Classes


class Ordered(Classes):
    kind: Literal["ordered"] = "ordered"  # type: ignore[assignment]
    is_ordered = True

    def ranks(self, labels: np.ndarray) -> np.ndarray:
        distinct, numbers = np.unique(labels, return_inverse=True)
        return np.array([self.order.index(str(label)) for label in distinct], float)[numbers]

    def measures(self, truth: np.ndarray, columns: np.ndarray, scores: np.ndarray) -> dict[str, float]:
        graded = of_all_rows(kappa, self.ranks(truth), self.ranks(self.decoded(scores, columns)))
        return super().measures(truth, columns, scores) | {"kappa": graded}

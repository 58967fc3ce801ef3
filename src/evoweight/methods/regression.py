"""A number from a table's columns: one model, or several in the shares that held-out rows ask for."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from evoweight.methods.members.settings import DEFAULT_ENSEMBLE, Sizes, member_cost
from evoweight.methods.method import Classifier, Method, State, Training
from evoweight.support.cost import Cost, Size

Regressor = Literal["linear", "gaussian", "forest", "boosting"]


class Regression(Method):
    kind: Literal["regression"] = "regression"
    members: tuple[Regressor, ...] = ("linear", "gaussian", "forest", "boosting")
    sizes: Sizes = Sizes()

    def fit(self, training: Training) -> Classifier:
        from evoweight.methods.solvers.stacked_regression import fit_stack

        return fit_stack(self.members, self.sizes, training)

    @staticmethod
    def restored(state: State, classes: np.ndarray) -> Classifier:
        from evoweight.methods.solvers.stacked_regression import Stack

        return Stack.restored(state["stack"], classes)

    def cost(self, sizes: Sequence[Size]) -> Cost:
        return member_cost(DEFAULT_ENSEMBLE, self.sizes, sizes[0]._replace(classes=2))

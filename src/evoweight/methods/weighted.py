"""Words weighted by a formula, under a linear SVM: every standard scheme, and every search's result."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from evoweight.methods.method import Classifier, Method, State, Training
from evoweight.methods.solvers.settings import MOST_FORMULAS, ScoringSettings, svm_cost
from evoweight.support.cost import Cost, Size
from evoweight.weighting.weigher import Weigher, WeightingSettings


class SvmMethod(Method):
    """The methods that differ only in the feature map before the SVM."""

    scoring: ScoringSettings = ScoringSettings()

    @staticmethod
    def restored(state: State, classes: np.ndarray) -> Classifier:
        from evoweight.methods.solvers.weighted_svm import WeightedSvm

        return WeightedSvm.restored(state, classes)

    def cost(self, sizes: Sequence[Size]) -> Cost:
        return svm_cost(sizes[0], MOST_FORMULAS)


class Weighted(SvmMethod):
    kind: Literal["weighted"] = "weighted"
    formula: str | None = None
    """None takes the one in `Training.formulas`."""
    keeps_c: bool = False
    """Take that formula's C too. Training is deterministic, so this gives the very SVM that was scored."""
    weighting: WeightingSettings = WeightingSettings()

    def fit(self, training: Training) -> Any:
        from evoweight.methods.solvers.weighted_svm import fit_weighted_svm

        ((name, words),) = training.channels.items()
        assert words.layout
        weigher = Weigher(self.formula or training.formulas[name]["formula"], words.layout, self.weighting)
        grid = (training.formulas[name]["c"],) if self.keeps_c else self.scoring.c_grid
        return fit_weighted_svm(weigher, training, self.scoring.model_copy(update={"c_grid": grid}))

    def cost(self, sizes: Sequence[Size]) -> Cost:
        return svm_cost(sizes[0], self.formula.count(";") + 1) if self.formula else super().cost(sizes)

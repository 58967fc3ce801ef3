"""One SVM on the sum of several channels' kernels: linear on weighted words, Gaussian on the others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from evoweight.methods.method import Classifier, Training
from evoweight.methods.weighted import SvmMethod
from evoweight.support.cost import Cost, Size
from evoweight.weighting.weigher import Weigher, WeightingSettings


class Fusion(SvmMethod):
    kind: Literal["fusion"] = "fusion"
    weighting: WeightingSettings = WeightingSettings()

    def fit(self, training: Training) -> Classifier:
        """Each channel's share is 1 / (its validation error)^3, so twice the error earns an eighth of it."""
        from evoweight.methods.solvers.feature_maps import GaussianMap, JoinedMaps
        from evoweight.methods.solvers.weighted_svm import fit_weighted_svm

        maps, f1s = list[Any](), []
        for name, features in training.channels.items():
            if features.layout:
                maps.append(Weigher(training.formulas[name]["formula"], features.layout, self.weighting))
                f1s.append(training.formulas[name]["validation_f1"])
            else:
                maps.append(GaussianMap())
                alone = replace(training, channels={name: features})
                f1s.append(fit_weighted_svm(GaussianMap(), alone, self.scoring).validation_f1)
        errors = np.maximum(1 - np.array(f1s), 0.02)
        widths = [features.values.shape[1] for features in training.channels.values()]
        joined = JoinedMaps(maps, widths, np.sqrt((errors.min() / errors) ** 3))
        return fit_weighted_svm(joined, training, self.scoring)

    def cost(self, sizes: Sequence[Size]) -> Cost:
        one = super().cost([sizes[0]._replace(columns=sum(size.columns for size in sizes))])
        return replace(one, seconds=3 * one.seconds, mb=2 * one.mb)

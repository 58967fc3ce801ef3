"""One SVM on the sum of several channels' kernels: linear on weighted words, Gaussian on the others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from evoweight.methods.method import Classifier, Training
from evoweight.methods.weighted import SvmMethod
from evoweight.support.cost import Cost, Size
from evoweight.weighting.schemes import textbook_scheme
from evoweight.weighting.weigher import Weigher, WeightingSettings

_USUAL_C = 10


class Fusion(SvmMethod):
    kind: Literal["fusion"] = "fusion"
    weighting: WeightingSettings = WeightingSettings()

    def fit(self, training: Training) -> Classifier:
        """Each channel's share is 1 / (its validation error)^3, so twice the error earns an eighth of it.

        That error is of a fixed weighting at a fixed C. The error of a chosen formula would be too low.
        """
        from evoweight.methods.solvers.feature_maps import JoinedMaps
        from evoweight.methods.solvers.gaussian_maps import GaussianMap
        from evoweight.methods.solvers.weighted_svm import fit_weighted_svm

        maps, f1s, untuned = list[Any](), [], self.scoring.model_copy(update={"c_grid": (_USUAL_C,)})
        for name, features in training.channels.items():
            plain: Any = GaussianMap()
            if layout := features.layout:
                plain = Weigher(textbook_scheme(layout), layout, self.weighting)
            maps.append(replace(plain, text=training.formulas[name]["formula"]) if layout else plain)
            f1s.append(
                fit_weighted_svm(plain, replace(training, channels={name: features}), untuned).validation_f1
            )
        errors = np.maximum(1 - np.array(f1s), 0.02)
        widths = [features.values.shape[1] for features in training.channels.values()]
        joined = JoinedMaps(maps, widths, np.sqrt((errors.min() / errors) ** 3))
        return fit_weighted_svm(joined, training, self.scoring)

    def cost(self, sizes: Sequence[Size]) -> Cost:
        one = super().cost([sizes[0]._replace(columns=sum(size.columns for size in sizes))])
        return replace(one, seconds=3 * one.seconds, mb=2 * one.mb)

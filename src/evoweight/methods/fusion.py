"""A sum of kernels, one for each channel: linear on weighted words, and Gaussian on the others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from evoweight.encoders.features import Features
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.method import Channels, Classifier, Method, State, Training
from evoweight.methods.solvers.settings import ScoringSettings
from evoweight.support.cost import Cost, Size
from evoweight.weighting.schemes import textbook_scheme
from evoweight.weighting.weigher import Weigher, WeightingSettings

_LEAST_ERROR = 0.02


class Fusion(Method):
    kind: Literal["fusion"] = "fusion"
    weighting: WeightingSettings = WeightingSettings()
    scoring: ScoringSettings = ScoringSettings()
    """Its folds give the held-out scores if a formula uses labels."""

    def fit(self, training: Training) -> Classifier:
        """Each channel's share is 1 / (its validation error)^3, so twice the error earns an eighth of it.

        That error is of a fixed weighting. The error of a chosen formula would be too low.
        """
        from evoweight.methods.solvers.gaussian_maps import GaussianMap
        from evoweight.methods.solvers.summed_ridge import fit_summed_ridge

        maps, errors = list[Any](), []
        for name, features in training.channels.items():
            plain: Any = GaussianMap()
            if layout := features.layout:
                plain = Weigher(textbook_scheme(layout), layout, self.weighting)
            maps.append(replace(plain, text=training.formulas[name]["formula"]) if layout else plain)
            errors.append(1 - fit_summed_ridge([(name, plain, 1)], training).validation_f1)
        shares = np.maximum(errors, _LEAST_ERROR) ** -3
        parts = list(zip(training.channels, maps, map(float, shares / shares.sum()), strict=True))
        model = fit_summed_ridge(parts, training)
        return self._validated(model, parts, training) if any(part.supervised for part in maps) else model

    def _validated(self, model: Any, parts: Sequence[Any], training: Training) -> Classifier:
        """The closed form leaves a row out of the regression, but not out of the statistics of labels."""
        from evoweight.data.folds import inner_folds
        from evoweight.methods.solvers.summed_ridge import fit_summed_ridge

        classes, groups = training.targets.classes, training.groups
        held = np.empty_like(model.held)
        for train, left_out in inner_folds(classes, groups, self.scoring.folds, self.scoring.seed):
            of_rows = classes[train], None if groups is None else groups[train]
            rest = Training(_rows(training.channels, train), *of_rows, threads=training.threads)
            held[left_out] = fit_summed_ridge(parts, rest).scores(_rows(training.channels, left_out))
        return replace(model, held=held, validation_f1=training.targets.validation_score(held))

    @staticmethod
    def restored(state: State, classes: np.ndarray) -> Classifier:
        if "svm" not in state:
            return KernelSum.restored(state, classes)
        # In 0.1.0 and 0.2.0, a fusion was an SVM.
        from evoweight.methods.solvers.weighted_svm import WeightedSvm

        return WeightedSvm.restored(state, classes)

    def cost(self, sizes: Sequence[Size]) -> Cost:
        one = KernelSum().cost(sizes)
        return replace(one, seconds=3 * one.seconds)


def _rows(channels: Channels, rows: np.ndarray) -> Channels:
    return {name: Features(features.values[rows], features.layout) for name, features in channels.items()}

"""Ridge regression on a sum of kernels, each of one channel under one formula. See docs/fit.md."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal

from evoweight.data.covariates import COVARIATES
from evoweight.methods.covariates import with_coded_covariates
from evoweight.methods.method import ROWS, Classifier, Method, State, Training
from evoweight.methods.recipes import fixed_recipe, plain_sum, weigher_of
from evoweight.methods.solvers.settings import MOST_CHOOSING_ROWS
from evoweight.support.cost import Cost, Size
from evoweight.weighting.mixture import Mixture, parse_mixture, part_of

if TYPE_CHECKING:
    from evoweight.methods.solvers.summed_ridge import SummedKernel


class KernelSum(Method):
    kind: Literal["kernel_sum"] = "kernel_sum"
    recipe: Literal["plain-sum", "fixed-recipe", "counts"] | None = None
    """None takes the mixture that a search found, from `Training.formulas`."""

    @property
    def searches(self) -> bool:
        return self.recipe is None

    def fit(self, training: Training) -> Classifier:
        return next(self.fits(training))

    @property
    def can_be_posed(self) -> bool:
        return True

    def posed(self, training: Training) -> State:
        training, coding = with_coded_covariates(training)
        return {"problem": self._summed(training).posed().state()} | (
            {"covariates": coding.state()} if coding else {}
        )

    def fits(self, training: Training) -> Iterator[Classifier]:
        from evoweight.methods.solvers.key_samples import key_sample_models

        training, coding = with_coded_covariates(training)
        summed = self._summed(training)
        has_keys = training.units is not None and training.outcome.has_classes
        for model in chain([summed.ridge_regression()], key_sample_models(summed) if has_keys else ()):
            if not self.recipe and (optimism := training.formulas[ROWS].get("optimism")):
                model = replace(model, held=training.targets.worsened(model.held, optimism))
            yield replace(model, covariates=coding if COVARIATES in model.reads else None)

    def _summed(self, training: Training) -> "SummedKernel":
        from evoweight.methods.solvers.feature_maps import GaussianOfWeights
        from evoweight.methods.solvers.summed_ridge import SummedKernel

        maps, mixture = [], self._mixture(training)
        for part in mixture:
            weigher: Any = weigher_of(str(part.formula), training.channels[part.channel])
            maps.append((part.channel, GaussianOfWeights(weigher) if part.gaussian else weigher, part.share))
        return SummedKernel(maps, training, [part.factor for part in mixture])

    def _mixture(self, training: Training) -> Mixture:
        if self.recipe == "counts":
            return tuple(part_of("TF", 1, name) for name in training.channels)
        if self.recipe:
            return (plain_sum if self.recipe == "plain-sum" else fixed_recipe)(training.channels)
        return parse_mixture(training.formulas[ROWS]["formula"])

    @staticmethod
    def restored(state: State, classes: Any) -> Classifier:
        from evoweight.methods.solvers.summed_model import SummedRidge

        return SummedRidge.restored(state, classes)

    def cost(self, sizes: Sequence[Size]) -> Cost:
        rows, classes, columns = sizes[0].rows, sizes[0].classes, [size.columns for size in sizes]
        some, parts_a_channel = min(rows, MOST_CHOOSING_ROWS), 2 if len(sizes) > 1 else 4
        width = sum(max(count, some) for count in columns) * (
            1 if self.recipe == "plain-sum" else parts_a_channel
        )
        seconds = width * (sizes[0].samples * 1e-8 + some * some * 1.2e-11) + some**3 * 1e-9
        memory = some * some * (len(sizes) * 8e-6 + 8e-5) + width * classes * 3e-5 + sizes[0].samples * 0.03
        if rows > some:
            seconds, memory = seconds + rows * width * 4e-8, memory + 2200 + some * width * 4e-6
        return Cost(seconds, memory + some * max(columns) * 1e-5)

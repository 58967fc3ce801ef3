"""Ridge regression on a sum of kernels: one for each way to weight each channel. See docs/fit.md."""

from collections.abc import Sequence
from typing import Any, Literal

from evoweight.encoders.features import Features
from evoweight.methods.method import Classifier, Method, State, Training
from evoweight.methods.solvers.settings import MOST_CHOOSING_ROWS
from evoweight.support.cost import Cost, Size
from evoweight.weighting.schemes import ALL_SCHEMES, textbook_scheme
from evoweight.weighting.weigher import Weigher

_OF_COUNTS = ("sqrt(TF)", "chi2-map", "whiten(log1p(TF))")
_OF_COUNTS_IN_CELLS = ("whiten(log1p(whole(TF)))", "near(log1p(TF))")
_OF_RESIDUALS = ("root({})", "byword(root({}))")


class KernelSum(Method):
    kind: Literal["kernel_sum"] = "kernel_sum"
    chooses: bool = True
    """Otherwise each channel has its textbook weighting, and all have the same share."""
    formula: str | None = None
    """The only weighting of words to try."""

    def fit(self, training: Training) -> Classifier:
        from evoweight.methods.solvers.summed_ridge import fit_summed_ridge

        candidates = {name: self._maps(features) for name, features in training.channels.items()}
        tried = {name: maps if self.chooses else maps[:1] for name, maps in candidates.items()}
        return fit_summed_ridge(tried, training, self.chooses)

    def _maps(self, features: Features) -> list[Any]:
        """The textbook's comes first."""
        from evoweight.methods.solvers.feature_maps import AsGiven, GaussianMap

        if not (layout := features.layout):
            # Histograms gain nothing from a linear kernel.
            return [GaussianMap(), AsGiven()] if features.values.min() < 0 else [GaussianMap()]
        formulas = [*_OF_COUNTS, *(_OF_COUNTS_IN_CELLS if layout.cells > 1 else ())]
        if residuals := [name for name, _ in layout.components if name != "SOFT"]:
            pooled = [[f"whole({name})" for name in residuals]] if layout.cells > 1 else []
            formulas = [
                "; ".join(map(way.format, of)) for of in (residuals, *pooled) for way in _OF_RESIDUALS
            ]
        tried = [self.formula] if self.formula else [ALL_SCHEMES[textbook_scheme(layout)], *formulas]
        return [Weigher(formula, layout) for formula in dict.fromkeys(tried)]

    @staticmethod
    def restored(state: State, classes: Any) -> Classifier:
        from evoweight.methods.solvers.summed_ridge import SummedRidge

        return SummedRidge.restored(state, classes)

    def cost(self, sizes: Sequence[Size]) -> Cost:
        rows, classes, columns = sizes[0].rows, sizes[0].classes, [size.columns for size in sizes]
        some, kernels = min(rows, MOST_CHOOSING_ROWS), len(sizes) * (3 if self.chooses else 1)
        width = sum(max(count, some) for count in columns) * kernels / len(sizes)
        seconds = width * (sizes[0].samples * 3e-8 + some * some * 3e-11) + some**3 * (4e-9 + kernels * 2e-10)
        memory = some * some * (kernels * 4e-6 + 8e-5) + width * classes * 3e-5 + sizes[0].samples * 0.03
        if rows > some:
            seconds, memory = seconds + rows * width * 4e-8, memory + 2200 + some * width * 4e-6
        return Cost(seconds, memory + some * max(columns) * 1e-5)

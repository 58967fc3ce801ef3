"""The fitness of a rule: how well its indices score rows that were left out."""

from functools import cache

import numpy as np

from evoweight.evaluation.targets import Targets
from evoweight.methods.quantities import Quantities
from evoweight.methods.rule import folds_of, held_out, shares_of
from evoweight.methods.solvers.clouds import Clouds, Curve
from evoweight.search.front import Assessment
from evoweight.search.loo_fitness import Judgement
from evoweight.search.settings import RuleSettings
from evoweight.weighting.formula import Formula, weighting_text
from evoweight.weighting.indices import powers_of
from evoweight.weighting.mixture import Mixture

_NOISE = 0.02


class RuleFitness:
    """`values` are those of the quantities, centred. A rule's size is the number of names in it."""

    def __init__(
        self,
        quantities: Quantities,
        values: np.ndarray,
        targets: Targets,
        has_classes: bool,
        settings: RuleSettings,
    ) -> None:
        self.values, self.targets, self._settings = values, targets, settings
        self.amounts, self.places = (
            quantities.amounts,
            {name: at for at, name in enumerate(quantities.symbols)},
        )
        self._kind, self._folds = Clouds if has_classes else Curve, folds_of(targets)
        self.weights, self._losses = cache(self._weights), cache(self._losses_of)

    def judge(self, mixture: Mixture, at_hand: object = ()) -> Judgement:
        indices = [part.formula for part in mixture]
        losses = self._losses(frozenset(indices))
        size = sum(np.count_nonzero(self.weights(index)) for index in indices)
        return Judgement(
            Assessment(-self.targets.mean(losses), weighting_text(indices), int(size)), losses, np.nan
        )

    def tuned(self, mixture: Mixture, steps: int, threads: int) -> Mixture:
        """The rule without its weakest indices, until it is short enough."""
        settings = self._settings
        while (
            len(mixture) > settings.max_formulas or self.judge(mixture).assessment.size > settings.max_names
        ):
            mixture = self.ranked(mixture)[:-1]
        return tuple(part._replace(share=1) for part in mixture)

    def ranked(self, mixture: Mixture) -> Mixture:
        """The index whose loss would cost the most comes first."""
        without = {part: tuple(other for other in mixture if other != part) for part in mixture}
        return tuple(sorted(mixture, key=lambda part: self.judge(without[part]).assessment.fitness))

    def _weights(self, index: Formula) -> np.ndarray:
        weights, powers = np.zeros(len(self.places)), powers_of(index, self.amounts)
        weights[[self.places[name] for name in powers]] = list(powers.values())
        return weights

    def _losses_of(self, indices: frozenset[Formula]) -> np.ndarray:
        weights = np.reshape(
            [self.weights(index) for index in sorted(indices, key=str)], (len(indices), len(self.places))
        )
        used = weights.any(axis=0)
        values = self.values[:, used] @ weights[:, used].T
        held = held_out(self._kind, values / np.maximum(values.std(axis=0), 1e-9), self.targets, self._folds)
        if self._kind is Curve:
            return self.targets.losses(held)
        shares = shares_of(held)[np.arange(len(held)), self.targets.classes]
        return -np.log((1 - _NOISE) * shares + _NOISE / held.shape[1])

"""One of the searches that make `best`. It sees only some of the training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evoweight.search.loo_fitness import LooFitness
from evoweight.search.part_search import PartSearch
from evoweight.search.shares import tuned_shares
from evoweight.search.variation import Variation
from evoweight.weighting.mixture import Mixture

_FIRST_RIDGE, _TUNING_STEPS = 0.05, 12


@dataclass
class FoldSearch(PartSearch):
    problem: LooFitness

    def tuned(self, start: Mixture) -> Mixture:
        """The start with the shares that these rows ask for. The fitness gets its ridge with them."""
        if self.is_random:
            return start
        self.problem.ridge, shares = self.recall("ridge", lambda: _ridge_and_shares(self.problem, start))
        return tuple(part._replace(share=share) for part, share in zip(start, shares, strict=True))

    def evolved(self, recipe: Mixture, start: Mixture, variation: Variation) -> Mixture:
        self.prepare(self.problem, variation)
        first = self.candidates([recipe])
        return self.leader(first, start, steps=0) if any(first) else recipe


def _ridge_and_shares(fitness: LooFitness, mixture: Mixture) -> tuple[float, list[float]]:
    """Under too small a ridge, a useless channel would get a large share, only to dilute the others."""
    count = len(fitness.targets.classes)
    blocks = (fitness.block(part.kernel, 0) for part in mixture)
    found = (block and fitness.kernel([block], [1]) for block in blocks)
    kernels: list[Any] = [np.zeros((count, count), np.float32) if each is None else each for each in found]
    # The ridge is the share of one more kernel, by which every row is like itself alone.
    kernels.append(np.diag(1 / fitness.targets.weights).astype(np.float32))
    start, least = (
        np.append([part.share for part in mixture], max(fitness.ridge, _FIRST_RIDGE)),
        fitness.targets.ridges[0],
    )
    try:
        *shares, added = tuned_shares(
            kernels, start, start, fitness.prior.deviation, least, fitness.targets, _TUNING_STEPS
        )
    except np.linalg.LinAlgError:
        *shares, added = start / start.sum()
    return float((least + added) / (1 - added)), list(map(float, shares))

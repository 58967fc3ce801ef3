"""The robust search's fitness: the smoothed leave-one-out accuracy of a least-squares SVM, in closed form."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from evoweight.methods.solvers.leave_out import leave_out_scores
from evoweight.search.blocks import Block, Blocks
from evoweight.search.problem import Assessment, Problem
from evoweight.weighting.formula import Formula, Weighting
from evoweight.weighting.terminals import needs_labels

_CACHE_BYTES = 600_000_000
_MOST_CACHED = 96
_SOFTNESS = 0.2
# Rows that hardly differ would need a larger C than the final SVM tries.
_LEAST_VARIANCE_SHARE = 0.01


class Part(NamedTuple):
    formula: Formula
    share: float
    """Its variance over the rows, relative to the other parts', whatever the formula's own scale."""


Candidate = tuple[Part, ...]


class View(NamedTuple):
    """Statistics, and the rows whose labels they have not seen."""

    statistics: Mapping[str, np.ndarray]
    unseen: np.ndarray


def credits(scores: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Near 1 where the true class wins clearly, near 0 where it loses clearly, and smooth between."""
    is_true = classes[:, None] == np.arange(scores.shape[1])
    margins = scores[is_true] - np.where(is_true, -np.inf, scores).max(axis=1)
    return expit(margins / max(_SOFTNESS * margins.std(), 1e-12))


def class_balance(classes: np.ndarray) -> np.ndarray:
    """Row weights that sum to 1 and count every class the same, as macro-F1 does."""
    sizes = np.bincount(classes)
    return 1 / (sizes[classes] * len(sizes))


class LooFitness:
    """A pure function of the candidate, safe to call from many threads."""

    def __init__(self, problem: Problem, views: list[View]) -> None:
        self._problem, self._views = problem, views
        self._balance = class_balance(problem.classes)
        cached = min(_MOST_CACHED, _CACHE_BYTES // (4 * len(problem.classes) ** 2))
        self._block = lru_cache(cached)(Blocks(problem, [view.statistics for view in views]))

    def as_candidate(self, weighting: Weighting) -> Candidate:
        """The parts that give these formulas their present scales."""
        blocks = ((formula, self._block(formula, 0)) for formula in weighting)
        return tuple(Part(formula, block.variance if block else 1.0) for formula, block in blocks)

    def assess(self, candidate: Candidate) -> Assessment | None:
        """Return the fitness, and the candidate with its shares turned into factors.

        Return None if a part overflows or gives all rows nearly the same weights.
        """
        formulas = [part.formula for part in candidate]
        supervised = [formula for formula in formulas if needs_labels(formula.nodes)]
        views = self._views if supervised else [View({}, np.arange(len(self._balance)))]
        row_credits, factors = np.empty(len(self._balance)), list[float]()
        for number, view in enumerate(views):
            found = [self._block(formula, number if formula in supervised else 0) for formula in formulas]
            blocks = [block for block in found if block]
            if len(blocks) < len(found):
                return None
            factors = factors or _factors(candidate, blocks)
            kernel = self._kernel(blocks, factors)
            if kernel is None:
                return None
            scores = leave_out_scores(kernel, self._problem.classes, self._problem.groups)
            row_credits[view.unseen] = credits(scores, self._problem.classes)[view.unseen]
        return Assessment(float(self._balance @ row_credits), tuple(map(_times, factors, formulas)))

    def _kernel(self, blocks: list[Block], factors: list[float]) -> np.ndarray | None:
        """The Gram matrix of the joined and normalised rows, centred, with a mean diagonal of 1."""
        kernel = blocks[0].gram * np.float32(factors[0] ** 2)
        for block, factor in zip(blocks[1:], factors[1:], strict=True):
            kernel += block.gram * np.float32(factor**2)
        norm = self._problem.weighting.normalise
        if norm != "none":
            sums = [block.absolute_sums for block in blocks]
            sizes = np.sqrt(kernel.diagonal()) if norm == "l2" else np.dot(factors, sums)
            scales = (1 / np.where(sizes > 1e-15, sizes, np.inf)).astype(np.float32)
            kernel *= scales
            kernel *= scales[:, None]
        square, means = kernel.diagonal().mean(), kernel.mean(axis=1)
        kernel -= means
        kernel -= (means - means.mean())[:, None]
        variance = kernel.diagonal().mean()
        if not variance > _LEAST_VARIANCE_SHARE * square:
            return None
        kernel /= variance
        return kernel


def _factors(candidate: Candidate, blocks: list[Block]) -> list[float]:
    """Rounded as they will be printed, so that the fitness is that of the printed formula."""
    exact = [np.sqrt(part.share / block.variance) for part, block in zip(candidate, blocks, strict=True)]
    return [float(f"{factor / exact[0]:.2g}") for factor in exact]


def _times(factor: float, formula: Formula) -> Formula:
    return formula if factor == 1 else Formula(("*", factor, *formula.nodes))

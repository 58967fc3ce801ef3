"""The fitness of a mixture: how well ridge regression scores the rows that it has left out."""

from collections.abc import Collection, Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from evoweight.data.covariates import COVARIATES
from evoweight.evaluation.targets import Targets
from evoweight.methods.solvers.leave_out import LeftOut
from evoweight.search.blocks import Block, Blocks
from evoweight.search.front import Assessment
from evoweight.search.shares import Prior, tuned_shares
from evoweight.support.threads import thread_map
from evoweight.weighting.formula import Formula, size_of, weighting_text
from evoweight.weighting.mixture import Mixture, Part, mixture_text, normalised
from evoweight.weighting.terminals import needs_labels

_CACHE_BYTES = 600_000_000
_MOST_CACHED = 96
_NEAR_ONE = np.log(1.3)
# Rows that hardly differ would need a larger C than the final SVM tries.
_LEAST_VARIANCE_SHARE = 0.01


class Judgement(NamedTuple):
    assessment: Assessment
    losses: np.ndarray
    validation_score: float


class LooFitness:
    """A pure function of the mixture, safe to call from many threads.

    `unseen` holds, for each view of the blocks, the rows whose labels its statistics have not seen.
    """

    def __init__(
        self, blocks: Blocks, targets: Targets, ridge: float, unseen: Sequence[np.ndarray] = ()
    ) -> None:
        self._blocks, self.targets, self.ridge, self._unseen = blocks, targets, ridge, unseen
        self.block = lru_cache(min(_MOST_CACHED, _CACHE_BYTES // (4 * len(targets.classes) ** 2)))(blocks)
        self.prior = Prior()
        self.has_factors = blocks.norm is not None
        """Whether parts are printed side by side with factors, or each with its channel and share."""

    def with_ridge(self, ridge: float) -> Self:
        """It shares the blocks."""
        other = copy(self)
        other.ridge = ridge
        return other

    def weighing(self, kernels: Sequence[Part], numbers: Sequence[float]) -> Mixture:
        """The mixture that is printed with these factors, or shares."""
        blocks = (self.block(part.kernel, 0) for part in kernels)
        return tuple(
            part._replace(share=number**2 * block.variance if self.has_factors and block else number)
            for part, block, number in zip(kernels, blocks, numbers, strict=True)
        )

    def numbers(self, mixture: Mixture, blocks: Sequence[Block] = ()) -> list[float]:
        """The mixture's numbers, rounded as they are printed. So the fitness is the printed formula's."""
        exact = np.array([part.share for part in mixture])
        if self.has_factors:
            exact = np.sqrt(exact / [block.variance for block in blocks or self._blocks_of(mixture, 0)])
            # Any one part needs no factor. Take the one that spares most of the others theirs.
            ratios = exact / exact[:, None]
            ratios[np.abs(np.log(ratios)) < _NEAR_ONE] = 1
            exact = ratios[np.argmax((ratios == 1).sum(axis=1))]
        return [float(f"{number:.2g}") for number in exact]

    def judge(self, mixture: Mixture, at_hand: Collection[Part] = ()) -> Judgement | None:
        """Judge the mixture, or return None if a part overflows or gives all rows nearly the same weights."""
        # Covariates alone are the baseline `columns-only`, and no model of the samples.
        if all(part.factor or part.channel == COVARIATES for part in mixture):
            return None
        held, numbers = np.empty_like(self.targets.values), list[float]()
        views: Sequence = self._unseen if _is_supervised(mixture) else [slice(None)]
        for view, unseen in enumerate(views):
            if not (blocks := self._blocks_of(mixture, view, at_hand)):
                return None
            numbers = numbers or self.numbers(mixture, blocks)
            if (kernel := self.kernel(blocks, numbers)) is None:
                return None
            try:
                held[unseen] = LeftOut(kernel, self.ridge, self.targets).held[unseen]
            except np.linalg.LinAlgError:
                return None
        losses = self.targets.losses(held)
        assessment = Assessment(self.targets.fitness(losses), *self._printed(mixture, numbers))
        return Judgement(assessment, losses, self.targets.validation_score(self.targets.restored(held)))

    def gain(self, judgement: Judgement, other: Judgement) -> tuple[float, float]:
        """How much lower its mean loss is than the other's, and the standard error of that, row by row."""
        return self.targets.mean_and_error(other.losses - judgement.losses)

    def usable(self, mixture: Mixture, threads: int) -> Mixture:
        """The mixture without the parts that have no block."""
        blocks = thread_map(lambda part: self.block(part.kernel, 0), mixture, threads)
        return normalised(part for part, block in zip(mixture, blocks, strict=True) if block)

    def tuned(self, mixture: Mixture, steps: int, threads: int) -> Mixture:
        """The usable parts, with the shares that the errors of left-out rows ask for."""
        mixture = self.usable(mixture, threads)
        if len(mixture) < 2 or not steps or _is_supervised(mixture):
            return mixture
        blocks = self._blocks_of(mixture, 0)
        numbers = self.numbers(mixture, blocks)
        # The rows keep their present lengths meanwhile, which makes the kernel linear in the shares.
        scales = self._row_scales(blocks, numbers)
        kernels = [_centred(block.gram.copy(), scales) for block in blocks]
        variances = np.array([kernel.diagonal().mean() for kernel in kernels])
        for kernel, variance in zip(kernels, variances, strict=True):
            kernel /= max(variance, 1e-30)
        start = self._weights(blocks, numbers) * variances
        try:
            shares = tuned_shares(
                kernels,
                start,
                self.prior.shares(mixture),
                self.prior.deviation,
                self.ridge,
                self.targets,
                steps,
            )
        except np.linalg.LinAlgError:
            return mixture
        changes = zip(mixture, shares / start, strict=True)
        return normalised(part._replace(share=float(part.share * change)) for part, change in changes)

    def kernel_of(self, usable: Mixture) -> np.ndarray:
        """Of parts that each have their channel and share, so that any sum of them varies."""
        kernel = self.kernel(self._blocks_of(usable, 0), [part.share for part in usable])
        assert kernel is not None
        return kernel

    def kernel(self, blocks: Sequence[Block], numbers: Sequence[float]) -> np.ndarray | None:
        """The Gram matrix of the joined and normalised rows, centred, with a mean diagonal of 1."""
        weights = self._weights(blocks, numbers)
        kernel = blocks[0].gram * weights[0]
        for block, weight in zip(blocks[1:], weights[1:], strict=True):
            kernel += block.gram * weight
        scales = self._row_scales(blocks, numbers)
        square = (kernel.diagonal() * np.square(1 if scales is None else scales)).mean()
        variance = _centred(kernel, scales).diagonal().mean()
        if not variance > (_LEAST_VARIANCE_SHARE * square if self.has_factors else 0):
            return None
        kernel /= variance
        return kernel

    def _blocks_of(self, mixture: Mixture, view: int, at_hand: Collection[Part] = ()) -> list[Block]:
        """Each part's block. The list is empty if any part has none."""
        blocks = [
            self._block_of(
                part.kernel, view if needs_labels(part.formula.nodes) else 0, part.kernel in at_hand
            )
            for part in mixture
        ]
        return [block for block in blocks if block] if all(blocks) else []

    def _block_of(self, kernel: Part, view: int, is_at_hand: bool) -> Block | None:
        return self.block(kernel, view)

    def _weights(self, blocks: Sequence[Block], numbers: Sequence[float]) -> np.ndarray:
        variances = [block.variance for block in blocks]
        return (np.square(numbers) if self.has_factors else np.divide(numbers, variances)).astype(np.float32)

    def _row_scales(self, blocks: Sequence[Block], numbers: Sequence[float]) -> np.ndarray | None:
        if self._blocks.norm == "l2":
            sizes = np.sqrt(np.square(numbers) @ [block.gram.diagonal() for block in blocks])
        elif self._blocks.norm == "l1":
            sizes = np.array(numbers) @ np.array([block.absolute_sums for block in blocks])
        else:
            return None
        return (1 / np.where(sizes > 1e-15, sizes, np.inf)).astype(np.float32)

    def _printed(self, mixture: Mixture, numbers: Sequence[float]) -> tuple[str, int]:
        """The mixture's text, and its size."""
        pairs = list(zip(mixture, numbers, strict=True))
        if not self.has_factors:
            size = sum(1 + len(part.formula) + part.gaussian + bool(part.factor) for part in mixture)
            return mixture_text(part._replace(share=share) for part, share in pairs), size
        joined = [
            p.formula if factor == 1 else Formula(("*", factor, *p.formula.nodes)) for p, factor in pairs
        ]
        return weighting_text(joined), size_of(joined)


class SubsetFitness(LooFitness):
    """The fitness on some of the rows. Blocks that are at hand for all rows are cut from those."""

    def __init__(self, whole: LooFitness, rows: np.ndarray) -> None:
        unseen = [np.flatnonzero(np.isin(rows, of_view)) for of_view in whole._unseen]
        super().__init__(whole._blocks.of_rows(rows), whole.targets.rows(rows), whole.ridge, unseen)
        self._cut = lru_cache(_MOST_CACHED // 4)(
            lambda kernel, view: (block := whole.block(kernel, view)) and block.of_rows(rows)
        )

    def _block_of(self, kernel: Part, view: int, is_at_hand: bool) -> Block | None:
        return (self._cut if is_at_hand else self.block)(kernel, view)


class FoldFitness(LooFitness):
    """The fitness on some of the rows. All its blocks are cut from those of all rows, which several share."""

    def __init__(self, whole: LooFitness, rows: np.ndarray) -> None:
        super().__init__(whole._blocks.of_rows(rows), whole.targets.rows(rows), whole.ridge)
        self.prior = whole.prior
        self.block = lru_cache(_MOST_CACHED // 4)(
            lambda kernel, view: (block := whole.block(kernel, view)) and block.of_rows(rows)
        )


def _is_supervised(mixture: Mixture) -> bool:
    return any(needs_labels(part.formula.nodes) for part in mixture)


def _centred(kernel: np.ndarray, row_scales: np.ndarray | None) -> np.ndarray:
    """Centre the kernel in place."""
    if row_scales is not None:
        kernel *= row_scales
        kernel *= row_scales[:, None]
    means = kernel.mean(axis=1)
    kernel -= means
    kernel -= (means - means.mean())[:, None]
    return kernel

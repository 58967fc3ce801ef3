"""Ridge regression on more rows than a Gram matrix can hold. Each step takes one pass over the rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from evoweight.data.folds import lenient_folds
from evoweight.methods.method import Channels, State, Training
from evoweight.methods.solvers.conjugate_gradients import Descent, Preconditioner
from evoweight.methods.solvers.mapped_channel import MappedChannel
from evoweight.methods.solvers.primal_svm import RowBlocks
from evoweight.methods.solvers.summed_model import blocks_of
from evoweight.support.errors import DataWarning
from evoweight.support.threads import thread_map

_TOLERANCE = 1e-3
_MOST_PASSES, _FOLDS = 100, 5
_FEWEST_EASING, _MOST_EASING, _ROWS_TO_ONE_EASING = 500, 2000, 8


@dataclass(frozen=True)
class RidgeProblem:
    """The last weight is the bias. If groups are pooled, the models that each leave out one fold are further
    columns of the one system, in which that fold weighs 0.
    """

    parts: Sequence[MappedChannel]
    ridge: float
    values: np.ndarray
    weights: np.ndarray
    """Of the rows."""
    folds: np.ndarray
    """For each row, the model that leaves it out, counted from 1. It is 0 if none does."""
    eased: Preconditioner

    @classmethod
    def of(cls, parts: Sequence[MappedChannel], ridge: float, training: Training) -> Self:
        targets, folds = training.targets, np.zeros(len(training.labels), int)
        held = [] if training.units is None else lenient_folds(targets.classes, targets.groups, _FOLDS, 0)
        for number, (_, rows) in enumerate(held, 1):
            folds[rows] = number
        # The heavy rows of a small class would slow the descent, were they not among those that ease it.
        count = np.clip(len(folds) // _ROWS_TO_ONE_EASING, _FEWEST_EASING, _MOST_EASING)
        chances = np.minimum(1, targets.weights * count / len(folds))
        some = np.flatnonzero(np.diff(np.round(np.cumsum(chances)), prepend=0))
        scales = np.sqrt(targets.weights[some] / chances[some]).astype(np.float32)[:, None]
        easing = np.empty((len(some), _joined(parts, training.channels, some[:1]).shape[1]), np.float32)
        for at in blocks_of(len(some)):
            easing[at] = _joined(parts, training.channels, some[at]) * scales[at]
        return cls(parts, ridge, targets.values, targets.weights, folds, Preconditioner.of(easing, ridge))

    def pulled(self, channels: Channels, rows: np.ndarray, descent: Descent | None, threads: int) -> Any:
        """What these rows add to the next step. `channels` hold them alone. No block is kept."""

        def of_block(at: slice) -> np.ndarray:
            return self._pull(rows[at], _joined(self.parts, channels, at), descent)

        return sum(thread_map(of_block, blocks_of(len(rows)), threads), np.zeros(1))

    def stepped(self, descent: Descent | None, pull: np.ndarray) -> Descent:
        """`pull` is the sum over all rows."""
        if descent is None:
            return Descent.towards(pull, self.eased)
        return descent.after(pull + self.ridge * descent.direction, self.eased)

    def solved(self, channels: Channels, threads: int) -> "Solved":
        """In this process, which keeps the mapped rows between the passes."""
        mapped = thread_map(lambda at: _joined(self.parts, channels, at), blocks_of(len(self.folds)), threads)
        with RowBlocks(mapped) as blocks:

            def stepped(descent: Descent | None) -> Descent:
                pulls = thread_map(lambda item: self._pull(item[0], item[1], descent), blocks, threads)
                return self.stepped(descent, sum(pulls, np.zeros(1)))

            descent, passes = stepped(None), 0
            while passes < _MOST_PASSES and not descent.is_within(_TOLERANCE):
                descent, passes = stepped(descent), passes + 1
        if not descent.is_within(_TOLERANCE):
            warnings.warn("the ridge regression on all rows did not converge", DataWarning, stacklevel=2)
        return Solved(self, descent.solution)

    def _pull(self, rows: Any, block: Any, descent: Descent | None) -> np.ndarray:
        models, width = np.arange(self.folds.max() + 1), self.values.shape[1]
        is_used = (self.folds[rows, None] != models) | (models == 0)
        weights = (is_used * self.weights[rows, None]).repeat(width, axis=1)
        if descent is None:
            values = np.tile(self.values[rows], len(models))
        else:
            values = block @ descent.direction.astype(np.float32)
        return ((weights * values).T.astype(np.float32) @ block).T

    def state(self) -> State:
        return vars(self) | {"parts": [part.state() for part in self.parts], "eased": list(self.eased)}

    @classmethod
    def restored(cls, state: State) -> Self:
        parts = list(map(MappedChannel.restored, state["parts"]))
        return replace(cls(**state), parts=parts, eased=Preconditioner(*state["eased"]))


class Solved(NamedTuple):
    problem: RidgeProblem
    solution: np.ndarray

    def weights(self, channels: Channels) -> list[np.ndarray]:
        """Of the model on all rows: each part's, and then the bias."""
        ends = np.cumsum([part.rows(channels, slice(1)).shape[1] for part in self.problem.parts])
        return np.split(self.solution[:, : self.problem.values.shape[1]], ends)

    def held_out(self, channels: Channels, threads: int) -> np.ndarray | None:
        """Each row's scores from the model that left it out, if there are such."""
        problem, single = self.problem, self.solution.astype(np.float32)

        def of_block(at: slice) -> np.ndarray:
            scores = _joined(problem.parts, channels, at) @ single
            by_model = scores.reshape(len(scores), -1, problem.values.shape[1])
            return by_model[np.arange(len(scores)), problem.folds[at]]

        if not problem.folds.any():
            return None
        return np.vstack(list(thread_map(of_block, blocks_of(len(problem.folds)), threads)))


def _joined(parts: Sequence[MappedChannel], channels: Channels, rows: Any) -> np.ndarray:
    mapped = [part.rows(channels, rows) for part in parts]
    return np.hstack([*mapped, np.ones((len(mapped[0]), 1), np.float32)])

"""A rule that a person can read: a few indices of named values. See docs/finding.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from evoweight.data.folds import Fold, lenient_folds
from evoweight.evaluation.targets import Targets
from evoweight.methods.method import ROWS, Channels, Classifier, Method, State, Training, only
from evoweight.methods.quantities import Quantities, Source
from evoweight.methods.solvers.clouds import Clouds, Curve
from evoweight.weighting.formula import Formula, nodes_of
from evoweight.weighting.indices import indices_in, powers_of

_FOLDS, _FARTHEST = 5, 12


class Rule(Method):
    kind: Literal["rule"] = "rule"
    source: Source

    @property
    def searches(self) -> bool:
        return True

    def fit(self, training: Training) -> Classifier:
        cells, found = only(training.channels).values, training.formulas[ROWS]
        indices, quantities = (
            indices_in(found["formula"]),
            Quantities.learn(self.source, cells, training.groups),
        )
        used = quantities.only(np.flatnonzero(np.isin(quantities.symbols, nodes_of(indices))))
        # Where a label belongs to a group, each of its samples learns from it.
        targets = training.outcome.targets(training.labels, training.groups)
        values, kind = (
            used(cells) @ weights_of(indices, used),
            Clouds if training.outcome.has_classes else Curve,
        )
        means, spreads = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-9)
        standard = (values - means) / spreads
        held = targets.restored(held_out(kind, standard, targets, folds_of(targets)))
        shape = kind.fit(standard, targets.restored(targets.values))
        rule = FittedRule(training.columns, found["formula"], used, means, spreads, shape)
        return replace(rule, held=_less_sure(targets, held, found["optimism"], kind))

    @staticmethod
    def restored(state: State, classes: np.ndarray) -> Classifier:
        return FittedRule.restored(state["rule"], classes)


@dataclass(frozen=True)
class FittedRule(Classifier):
    classes: np.ndarray
    text: str
    quantities: Quantities
    means: np.ndarray
    spreads: np.ndarray
    shape: Clouds | Curve
    held: Any = None

    @property
    def formula(self) -> str:
        return self.text

    @property
    def learned(self) -> dict[str, Any]:
        return {"formula": self.text}

    def indices(self, cells: np.ndarray) -> np.ndarray:
        """An index of amounts is given as its logarithm."""
        return self.quantities(cells) @ weights_of(indices_in(self.text), self.quantities)

    def standardised(self, cells: np.ndarray) -> np.ndarray:
        return ((self.indices(cells) - self.means) / self.spreads).clip(-_FARTHEST, _FARTHEST)

    def coding_of(self, channel: str) -> Any:
        return self.standardised

    def scores(self, channels: Channels) -> np.ndarray:
        scores = self.shape(self.standardised(only(channels).values))
        return scores if isinstance(self.shape, Curve) else shares_of(scores)

    def mapped(self, channels: Channels) -> Iterator[np.ndarray]:
        yield self.standardised(only(channels).values)

    def held_out(self, training: Training) -> np.ndarray:
        return self.held

    def state(self) -> State:
        numbers = {"means": self.means, "spreads": self.spreads, "shape": vars(self.shape)}
        return {"rule": {"text": self.text, "quantities": self.quantities.state(), **numbers}}

    @classmethod
    def restored(cls, state: State, classes: np.ndarray) -> Self:
        shape = (Curve if "weights" in state["shape"] else Clouds)(**state["shape"])
        quantities = Quantities.restored(state["quantities"])
        return cls(classes, state["text"], quantities, state["means"], state["spreads"], shape)


def weights_of(indices: Sequence[Formula], quantities: Quantities) -> np.ndarray:
    """As (quantities, indices)."""
    symbols, amounts = quantities.symbols, quantities.amounts
    powers = [powers_of(index, amounts) for index in indices]
    return np.reshape(
        [[of.get(symbol, 0) for of in powers] for symbol in symbols], (len(symbols), len(powers))
    )


def folds_of(targets: Targets) -> list[Fold]:
    """Rows that are too few to leave any out are judged as they are."""
    every = np.arange(len(targets.classes))
    return lenient_folds(targets.classes, targets.groups, _FOLDS, 0) or [(every, every)]


def held_out(
    kind: type[Clouds | Curve], indices: np.ndarray, targets: Targets, folds: list[Fold]
) -> np.ndarray:
    held = np.empty_like(targets.values)
    for seen, unseen in folds:
        held[unseen] = kind.fit(indices[seen], targets.values[seen])(indices[unseen])
    return held


def shares_of(scores: np.ndarray) -> np.ndarray:
    """A class's score is its share of the densities, so that all samples' scores are on one scale."""
    densities = np.exp(scores - scores.max(axis=1, keepdims=True))
    return densities / densities.sum(axis=1, keepdims=True)


def _less_sure(targets: Targets, held: np.ndarray, optimism: float, kind: type) -> np.ndarray:
    """The rows that chose the indices flatter them. For classes, the true one loses some of its lead."""
    if kind is Curve:
        return targets.worsened(held, optimism)
    errors = np.sum((1 - shares_of(held)) * targets.values, axis=1)
    return shares_of(held - min(2, optimism / max(targets.mean(errors), 1e-9)) * targets.values)

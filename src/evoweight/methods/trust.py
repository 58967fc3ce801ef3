"""What a model keeps so that it can say how far to trust a prediction. All is from training rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xxhash

from evoweight.evaluation.outcome import Outcome
from evoweight.methods.aggregates import are_guessable
from evoweight.methods.familiarity import Familiarity
from evoweight.methods.method import Classifier, State, Training


@dataclass(frozen=True)
class Trust:
    calibration: Any
    """That of the outcome."""
    familiarity: Familiarity
    validation_f1: float
    seen: np.ndarray
    """A mark of each training sample's content. There are none if they would give a table's rows away."""

    @classmethod
    def learn(
        cls, classifier: Classifier, training: Training, held: np.ndarray, digests: Iterable[str]
    ) -> Self:
        """`held` is what `Classifier.held_out` gives."""
        targets = training.by_unit.targets
        calibration, f1 = (
            training.outcome.calibration(held, targets, training.columns),
            targets.validation_score(held),
        )
        marks = marks_of(() if _is_guessable_table(training) else digests)
        # Sorted, they do not tell the order of the samples, which is often that of their classes.
        return cls(calibration, Familiarity.learn(classifier, training, held), f1, np.sort(marks))

    def state(self) -> State:
        return vars(self) | {"calibration": vars(self.calibration), "familiarity": vars(self.familiarity)}

    @classmethod
    def restored(cls, state: State, outcome: Outcome) -> Self:
        parts = outcome.restored_calibration(state["calibration"]), Familiarity(**state["familiarity"])
        return cls(*parts, state["validation_f1"], state["seen"])


def _is_guessable_table(training: Training) -> bool:
    features, *others = training.channels.values()
    is_table = not (others or features.layout) and isinstance(features.values, np.ndarray)
    return is_table and are_guessable(features.values)


def marks_of(digests: Iterable[str]) -> np.ndarray:
    return np.array([xxhash.xxh3_64_intdigest(digest.encode()) for digest in digests], np.uint64)

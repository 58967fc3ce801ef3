"""Any method, so that it gives one answer a group, uses the order of classes, or corrects numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from evoweight.data.layout import Layout
from evoweight.methods.correction import Correction
from evoweight.methods.grading import Grading
from evoweight.methods.method import Channels, Classifier, Method, State, Training
from evoweight.support.cost import Cost, Size

if TYPE_CHECKING:
    from evoweight.methods.group_answers import GroupAnswers


class Tailored(Method):
    kind: Literal["tailored"] = "tailored"
    method: Method

    @property
    def code(self) -> list[str]:
        return [*super().code, *self.method.code]

    @property
    def searches(self) -> bool:
        return self.method.searches

    @property
    def can_be_posed(self) -> bool:
        return self.method.can_be_posed

    def posed(self, training: Training) -> State:
        return self.method.posed(training)

    def fit(self, training: Training) -> Classifier:
        from evoweight.methods.group_answers import fit_to_groups

        answers = None
        if training.units is None:
            held = (inner := self.method.fit(training)).held_out(training)
        else:
            _, inner, answers, held = fit_to_groups(self.method, training)
        targets, outcome = training.by_unit.targets, training.outcome
        finish: Grading | Correction | None = None
        if outcome.is_ordered:
            finish, held = Grading.learn(held, targets.classes, outcome.ranks(training.columns))
        elif not outcome.has_classes:
            finish, held = Correction.learn(held, targets)
        return TailoredClassifier(
            self.method.kind, inner, answers, finish, targets.validation_score(held), held
        )

    @staticmethod
    def restored(state: State, classes: np.ndarray) -> Classifier:
        from evoweight.methods.group_answers import GroupAnswers

        kind, answers, finish, score = (state["tailored"][name] for name in _STORED)
        finish = finish and (Correction(**finish) if "knots" in finish else Grading.restored(finish))
        inner = Method.named(kind).restored(state, classes)
        return TailoredClassifier(kind, inner, answers and GroupAnswers.restored(answers), finish, score)

    def cost(self, sizes: Sequence[Size]) -> Cost:
        cost = self.method.cost(sizes)
        return replace(cost, seconds=1.5 * cost.seconds)


_STORED = ("method", "answers", "finish", "validation_score")


@dataclass(frozen=True)
class TailoredClassifier(Classifier):
    method: str
    inner: Classifier
    answers: "GroupAnswers | None"
    finish: Grading | Correction | None
    validation_score: float
    held: Any = None

    @property
    def classes(self) -> np.ndarray:  # type: ignore[override]
        return self.inner.classes

    @property
    def formula(self) -> str | None:
        return self.inner.formula

    @property
    def layout(self) -> Layout | None:
        return self.inner.layout

    @property
    def reads(self) -> Collection[str] | None:
        return self.inner.reads

    @property
    def learned(self) -> dict[str, Any]:
        choices = {
            "is_finished": bool(self.finish),
            "pooling": self.answers and self.answers.told(self.classes),
        }
        return self.inner.learned | choices | {"validation_f1": self.validation_score}

    @property
    def is_of_groups(self) -> bool:
        return bool(self.answers)

    def coding_of(self, channel: str) -> Any:
        return self.inner.coding_of(channel)

    def scores(self, channels: Channels) -> np.ndarray:
        return self.itemised(channels)[0]

    def itemised(self, channels: Channels) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """For groups, these are the scores of their samples, which are yet to be pooled."""
        scores, added = self.inner.itemised(channels)
        return scores if self.answers else self._finished(scores), added

    def of_groups(
        self, scores: np.ndarray, units: np.ndarray, means: Channels
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """The groups' scores, and the samples that decided. `means` are needed only if it pools words."""
        assert self.answers
        pooled = (
            self.inner.scores(means) if self.answers.pools_words else self.answers.of_samples(scores, units)
        )
        return self._finished(pooled), self.answers.deciding(scores, units, pooled)

    def of_samples_alone(self) -> Classifier:
        return self.inner.of_samples_alone()

    def held_out(self, training: Training) -> np.ndarray:
        return self.held

    def state(self) -> State:
        parts = (self.answers and self.answers.state(), self.finish and self.finish.state())
        stored = dict(zip(_STORED, (self.method, *parts, self.validation_score), strict=True))
        return self.inner.state() | {"tailored": stored}

    def _finished(self, scores: np.ndarray) -> np.ndarray:
        return self.finish(scores) if self.finish else scores

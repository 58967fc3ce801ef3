"""One answer for a group, from its pooled words or from its samples' pooled scores. See docs/patients.md."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from evoweight.evaluation.bags import BagTargets, Pooling
from evoweight.methods.method import Classifier, Method, State, Training
from evoweight.methods.unit_means import UnitMeans

_DECIDING = 3


@dataclass(frozen=True)
class GroupAnswers:
    pools_words: bool
    """The classifier was fitted to one row a group. Otherwise its scores of the samples are pooled."""
    has_keys: bool
    """It was fitted to one sample of each group that shows a finding."""
    pooling: Pooling
    factor: float
    offsets: np.ndarray
    usual: np.ndarray
    """The mean of the training groups' scores."""

    def of_samples(self, scores: np.ndarray, units: np.ndarray) -> np.ndarray:
        return self.factor * self.pooling(scores, units) + self.offsets

    def deciding(self, scores: np.ndarray, units: np.ndarray, answers: np.ndarray) -> list[np.ndarray]:
        """For each group, the few samples that speak most for its answer, or that come nearest to another."""
        directions = answers - self.usual
        if (quantile := self.pooling.quantile) is not None:
            findings = answers.copy()
            if self.pooling.background is not None:
                findings[:, self.pooling.background] = -np.inf
            directions = np.eye(answers.shape[1])[findings.argmax(axis=1)] * np.sign(quantile - 0.5)
        support = np.einsum("ij,ij->i", self.pooling.margins(scores), directions[units])
        ranked = np.split(np.lexsort((-support, units)), np.cumsum(np.bincount(units))[:-1])
        return [rows[:_DECIDING] for rows in ranked]

    def told(self, classes: np.ndarray) -> str:
        quantile, background = self.pooling
        keys = ", learned from the one most telling sample of each training group" * self.has_keys
        if self.pools_words or quantile is None:
            return f"the mean of its samples' {'features' if self.pools_words else 'scores'}{keys}"
        which = {0.0: "lowest", 1.0: "highest"}.get(quantile, f"{100 * quantile:.0f}th percentile")
        against = "" if background is None else f" against the class {classes[background]}"
        return f"the {which} of its samples' scores{against}{keys}"

    def state(self) -> State:
        return vars(self) | {"pooling": tuple(self.pooling)}

    @classmethod
    def restored(cls, state: State) -> Self:
        fields: State = {**state, "pooling": Pooling(*state["pooling"])}
        return cls(**fields)


def with_pooled_words(training: Training) -> Training | None:
    """A row for each group that has one label. Whole series cannot be pooled."""
    if training.units is None or any(
        isinstance(features.values, list) for features in training.channels.values()
    ):
        return None
    return replace(training.by_unit, channels=UnitMeans(training.units).add(training.channels).channels())


class GroupFit(NamedTuple):
    loss: float
    classifier: Classifier
    answers: GroupAnswers
    held: np.ndarray
    """The scores of the training groups."""


def fit_to_groups(method: Method, training: Training) -> GroupFit:
    """The way that does best on held-out groups."""
    fits = [
        _pooling_scores(classifier, training, at > 0) for at, classifier in enumerate(method.fits(training))
    ]
    if of_groups := with_pooled_words(training):
        held, targets = (classifier := method.fit(of_groups)).held_out(of_groups), of_groups.targets
        usual = targets.restored(known := targets.standardised(held)).mean(axis=0)
        answers = GroupAnswers(True, False, Pooling(), 1, 0 * usual, usual)
        # Aligned, as pooled scores are, so that both are judged alike.
        factor, offsets = targets.aligned(known)
        fits.append(
            GroupFit(targets.mean(targets.losses(factor * known + offsets)), classifier, answers, held)
        )
    return min(fits, key=lambda fit: fit.loss)


def _pooling_scores(classifier: Classifier, training: Training, has_keys: bool) -> GroupFit:
    targets, of_samples = training.targets, classifier.held_out(training)
    assert isinstance(targets, BagTargets)
    pooled, (centre, step) = targets.pooled(targets.standardised(of_samples)), targets.scale
    held, offsets = targets.restored(pooled.scores), centre * (1 - pooled.factor) + step * pooled.offsets
    answers = GroupAnswers(False, has_keys, pooled.pooling, pooled.factor, offsets, held.mean(axis=0))
    held[np.bincount(targets.bag_of, np.isfinite(of_samples).all(axis=1)) == 0] = np.nan
    return GroupFit(targets.bags.mean(pooled.losses), classifier, answers, held)

"""What a classifier says of some rows. The stage `score`, `predict` and `evaluate` all ask it here."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from evoweight.data.splits import Rows
from evoweight.evaluation.bags import means_by
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.scores import Scores
from evoweight.methods.familiarity import Familiarity
from evoweight.methods.method import Channels, Classifier
from evoweight.methods.unit_means import UnitMeans


class Judged(NamedTuple):
    scores: np.ndarray
    unfamiliar: Any
    """For each row, or None if that is not known."""
    added: dict[str, np.ndarray]
    """What each channel adds to the scores, if they are such a sum."""
    deciding: list[np.ndarray] | None = None
    """Where a row is a group, the places of the samples that decided."""
    sizes: np.ndarray | None = None

    @classmethod
    def by(
        cls,
        classifier: Any,
        familiarity: Familiarity | None,
        outcome: Outcome,
        batches: Iterable[Channels],
        units: np.ndarray | None = None,
    ) -> "Judged":
        """With `units`, which number the samples' groups, there is a row for each group."""
        means = UnitMeans(units) if units is not None and classifier.answers.pools_words else None
        scores, flags, added = [np.empty((0, len(classifier.classes)))], [], []
        for channels in batches:
            of_batch, by_channel = classifier.itemised(channels)
            scores.append(of_batch)
            added.append(by_channel)
            if familiarity:
                sureness = np.zeros(len(of_batch)) if classifier.is_of_groups else outcome.sureness(of_batch)
                flags.append(familiarity.is_unfamiliar(classifier, channels, sureness))
            if means:
                means.add(channels)
        by_channel = {name: np.vstack([parts[name] for parts in added]) for name in (added or [{}])[0]}
        judged = cls(np.vstack(scores), np.concatenate(flags) if flags else None, by_channel)
        if units is None:
            return judged
        pooled, deciding = classifier.of_groups(judged.scores, units, means.channels() if means else {})
        by_channel = {name: means_by(units, parts) for name, parts in by_channel.items()}
        return cls(
            pooled,
            mostly(judged.unfamiliar, units) if flags else None,
            by_channel,
            deciding,
            np.bincount(units),
        )

    @property
    def flags(self) -> np.ndarray:
        """Which rows are known to be unfamiliar."""
        return np.zeros(len(self.scores), bool) if self.unfamiliar is None else self.unfamiliar

    def put_back(self, order: np.ndarray) -> "Judged":
        """For samples that were judged in this order."""
        back = np.argsort(order)
        if self.deciding is not None:
            return self._replace(deciding=[order[rows] for rows in self.deciding])
        flags = None if self.unfamiliar is None else self.unfamiliar[back]
        return Judged(self.scores[back], flags, {name: parts[back] for name, parts in self.added.items()})

    def against(
        self,
        rows: Rows,
        samples: np.ndarray,
        classifier: Classifier,
        outcome: Outcome,
        calibration: Any,
        learned: dict[str, Any],
    ) -> Scores:
        """Beside the truth. `samples` names those that the rows are made of."""
        classes, groups = (
            classifier.classes,
            np.full(len(rows.samples), "") if rows.groups is None else rows.groups,
        )
        learned = learned | classifier.learned | (outcome.learned(calibration) if calibration else {})
        deciding = (
            None if self.deciding is None else np.array(["\n".join(samples[at]) for at in self.deciding])
        )
        calibrated: dict[str, Any] = outcome.calibrated(calibration, self.scores) if calibration else {}
        return Scores(
            self.scores,
            classes,
            rows.samples,
            groups,
            rows.labels,
            learned,
            unfamiliar=self.unfamiliar,
            gains={name: outcome.gain_of_part(rows.labels, classes, of) for name, of in self.added.items()},
            outcome=outcome,
            deciding=deciding,
            sizes=self.sizes,
            **calibrated,
        )


def mostly(flags: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For each group, whether most of its samples are flagged."""
    return means_by(units, flags[:, None])[:, 0] > 0.5

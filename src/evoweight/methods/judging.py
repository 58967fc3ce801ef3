"""What a classifier says of some rows. The stage `score`, `predict` and `evaluate` all ask it here."""

from typing import Any, NamedTuple

import numpy as np

from evoweight.data.splits import Rows
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.scores import Scores
from evoweight.methods.familiarity import Familiarity
from evoweight.methods.method import Channels, Classifier


class Judged(NamedTuple):
    scores: np.ndarray
    unfamiliar: Any
    """For each row, or None if that is not known."""
    added: dict[str, np.ndarray]
    """What each channel adds to the scores, if they are such a sum."""

    @classmethod
    def by(cls, classifier: Classifier, familiarity: Familiarity | None, channels: Channels) -> "Judged":
        scores, added = classifier.itemised(channels)
        return cls(
            scores, familiarity.is_unfamiliar(classifier, channels, scores) if familiarity else None, added
        )

    @classmethod
    def joined(cls, batches: list["Judged"]) -> "Judged":
        scores, flags, added = zip(*batches, strict=True)
        by_channel = {name: np.vstack([parts[name] for parts in added]) for name in added[0]}
        return cls(np.vstack(scores), None if flags[0] is None else np.concatenate(flags), by_channel)

    def against(
        self, rows: Rows, classifier: Classifier, outcome: Outcome, calibration: Any, learned: dict[str, Any]
    ) -> Scores:
        """Beside the truth. `learned` adds to what the classifier says of its training."""
        classes, groups = (
            classifier.classes,
            np.full(len(rows.samples), "") if rows.groups is None else rows.groups,
        )
        return Scores(
            *(self.scores, classes, rows.samples, groups, rows.labels, learned | classifier.learned),
            probabilities=calibration(self.scores) if calibration else None,
            unfamiliar=self.unfamiliar,
            outcome=outcome,
            gains={
                name: outcome.gain_of_part(rows.labels, classes, added) for name, added in self.added.items()
            },
        )

"""What a model is to predict. It holds all that differs between such kinds of label."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from evoweight.data.labels import in_natural_order
from evoweight.evaluation.targets import Targets
from evoweight.support.settings import Kind

Printed = list[tuple[str, np.ndarray]]
"""Columns with their headers."""


class Outcome(Kind):
    """A subclass has its keys of the config as fields. Its report is in `report/by_outcome/`."""

    package = "evoweight.evaluation.outcomes"
    figures: ClassVar[tuple[str, ...]]
    """The kinds of figure that each set of features gets."""
    has_classes: ClassVar[bool] = True
    is_ordered: ClassVar[bool] = False

    def strata(self, labels: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        """What splits and subsets keep in proportion."""
        raise NotImplementedError

    def columns(self, labels: np.ndarray) -> np.ndarray:
        """The names of the scores of a model that is trained on these labels."""
        raise NotImplementedError

    def targets(self, labels: np.ndarray, groups: np.ndarray | None = None) -> Targets:
        raise NotImplementedError

    def decoded(self, scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The label that each row of scores stands for."""
        raise NotImplementedError

    def arranged(self, labels: Iterable[Any]) -> list[Any]:
        """The different labels, in the order in which tables and figures show them."""
        return in_natural_order(labels)

    def ranks(self, labels: np.ndarray) -> np.ndarray:
        """Each label's place from lowest to highest, if the outcome `is_ordered`."""
        raise NotImplementedError

    def sureness(self, scores: np.ndarray) -> np.ndarray:
        """For each row, a sign that is low where a model does not know the answer."""
        raise NotImplementedError

    def calibration(self, held: np.ndarray, targets: Targets, columns: np.ndarray) -> Any:
        """What says how sure some scores are. Training rows that were not held out have NaN in `held`."""
        raise NotImplementedError

    def restored_calibration(self, state: Mapping[str, Any]) -> Any:
        """From the calibration's `vars`."""
        raise NotImplementedError

    def calibrated(self, calibration: Any, scores: np.ndarray) -> dict[str, np.ndarray]:
        """What the calibration says of these scores, by the fields of `Scores`."""
        raise NotImplementedError

    def learned(self, calibration: Any) -> dict[str, float]:
        """The numbers of the calibration that the report needs."""
        return {}

    def printed(self, scores: np.ndarray, columns: np.ndarray, calibration: Any, in_full: bool) -> Printed:
        """What `predict` prints, the answer first. `in_full` stands for `--probabilities`."""
        raise NotImplementedError

    def measures(self, truth: np.ndarray, columns: np.ndarray, scores: np.ndarray) -> dict[str, float]:
        """By their columns in the table `scores`."""
        raise NotImplementedError

    def gain_of_part(self, truth: np.ndarray, columns: np.ndarray, added: np.ndarray) -> float:
        """How much one term of a sum of scores does for the right answers. The terms' gains add up."""
        raise NotImplementedError


def outcomes_in(about: Iterable[Sequence[str]]) -> Mapping[str, Outcome]:
    """By data set, from the rows of the table `about`. Earlier versions list none, and had only classes."""
    listed = {row[1]: Outcome.model_validate(json.loads(row[2])) for row in about if row[:1] == ["outcome"]}
    return defaultdict(Outcome.named("classes"), listed)

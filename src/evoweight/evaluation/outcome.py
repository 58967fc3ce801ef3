"""What a model is to predict. It holds all that differs between such kinds of label."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from evoweight.evaluation.targets import Targets
from evoweight.support.settings import Kind


class Outcome(Kind):
    """A subclass has its keys of the config as fields. Its report is in `report/by_outcome/`."""

    package = "evoweight.evaluation.outcomes"
    figures: ClassVar[tuple[str, ...]]
    """The kinds of figure that each set of features gets."""

    def strata(self, labels: np.ndarray) -> np.ndarray:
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

    def calibration(self, held: np.ndarray, targets: Targets) -> Any:
        """What says how sure some scores are. Training rows that were not held out have NaN in `held`."""
        raise NotImplementedError

    def restored_calibration(self, state: Mapping[str, Any]) -> Any:
        """From the calibration's `vars`."""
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

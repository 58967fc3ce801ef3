"""Settings that every weighting shares, standard or evolved."""

from typing import Literal

from evoweight.strict import Settings


class WeightingSettings(Settings):
    normalise: Literal["l2", "l1", "none"] = "l2"
    class_reduction: Literal["paper", "max", "mean"] = "paper"

"""No encoding: the descriptor's one vector for the whole sample is the row."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from evoweight.descriptors.descriptor import Described
from evoweight.encoders.encoder import Encoder


class Whole(Encoder):
    kind: Literal["whole"] = "whole"

    def coder(self, vocabulary: None) -> Callable[[Described], Any]:
        return lambda found: found.whole

    def stacked(self, rows: Sequence[np.ndarray]) -> Any:
        """Series differ in length, so they stay a list."""
        return list(rows) if rows and rows[0].ndim > 1 else np.array(rows)

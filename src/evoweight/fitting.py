"""Arguments that several estimators take alike."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from evoweight.errors import InputError


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def numbered_groups(groups: Any, samples: int) -> np.ndarray | None:
    if groups is None:
        return None
    if len(groups) != samples:
        raise InputError(f"there are {samples} samples, but groups has {len(groups)} entries")
    return np.unique(groups, return_inverse=True)[1]

"""The greatest value of every number in the config whose field states none. See docs/limits.md."""

from collections.abc import Iterator
from typing import Any

LONGEST_LIST = 100
_BOUNDS = {
    100: "cell finalists grids max_formulas max_names rotations sigmas softness",
    1_000: "bands bins channel elites seeds lags net_rounds patch promoted size_cost sizes step "
    "subspaces support tau_divisor threshold tournament tree_rounds contrast_threshold least_motion",
    10_000: "children components epochs folds generations lengths net_steps patience population side "
    "trees windows",
    100_000: "max_height plane sketch window",
    1_000_000: "classes evaluations max_depth points sample_per_image top_frequency width words",
    100_000_000: "terms test_per_class train_per_class vocabulary_sample",
    10**38: "range ranges rescale seed",
}
GREATEST = {key: bound for bound, keys in _BOUNDS.items() for key in keys.split()}


def problem_with(key: str, value: Any) -> str:
    numbers = list(_numbers(value))
    if len(numbers) > LONGEST_LIST:
        return f"it has {len(numbers)} numbers, and the limit is {LONGEST_LIST}"
    if key in GREATEST and (greatest := max(numbers, key=abs, default=0)) and abs(greatest) > GREATEST[key]:
        return f"the limit is {GREATEST[key]:,}, and {greatest} is past it"
    return ""


def _numbers(value: Any) -> Iterator[float]:
    if isinstance(value, int | float):
        yield value
    elif isinstance(value, tuple | list):
        for inner in value:
            yield from _numbers(inner)

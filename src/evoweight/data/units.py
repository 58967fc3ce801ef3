"""The groups that each get one answer, under `unit: group`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from evoweight.data.dataset import Sample
from evoweight.support.errors import some


def numbered_units(units: Sequence[str] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's unit as a number, in the order in which they come, and each unit's first sample."""
    _, firsts, numbers = np.unique(units, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[numbers], np.sort(firsts)


def unit_problems(samples: Sequence[Sample]) -> Iterator[str]:
    labels = defaultdict(set)
    for sample in samples:
        labels[sample.unit].add(sample.label)
    if "" in labels:
        yield (
            "'unit' is group, but the samples have no groups. Give the sheet a column 'group', or set "
            "'columns.group' or 'group_pattern'."
        )
    elif mixed := [
        f"{unit} ({some(sorted(of_unit), 3)})" for unit, of_unit in labels.items() if len(of_unit) > 1
    ]:
        yield (
            f"'unit' is group, but the samples of a group differ in their labels: {some(mixed)}. Give each "
            "group one label, or set 'columns.group' to the column that the labels belong to. "
            "If each file is a group of its own, set 'group_pattern' to '(.+)'."
        )

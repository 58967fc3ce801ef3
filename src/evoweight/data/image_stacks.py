"""Many images or volumes in one of NumPy's files, with their labels beside them, as MedMNIST comes."""

import re
from pathlib import Path

import numpy as np

from evoweight.data.dataset import Dataset, Sample, side_named
from evoweight.data.media.arrays import array_names, read_arrays, texts_of
from evoweight.data.media.excerpt import Excerpt
from evoweight.support.errors import InputError, listed

_STACK = re.compile(r"(?<![a-z])(images|imgs|volumes|x)(?![a-z])")
_BESIDE = {
    "label": ("labels", "label", "y", "targets"),
    "group": ("groups", "group"),
    "split": ("split", "splits"),
}
_LEAST_SIDE = 8


def stacks_in(path: Path) -> dict[str, list[Excerpt]]:
    """By the names of the arrays, such as train_images or x_test."""
    if path.suffix.lower() != ".npz" or not (names := list(filter(_STACK.search, array_names(path)))):
        return {}
    from evoweight.data.media.regions import stack_in  # Slow to import.

    shapes = {name: stack_in(path, name).shape for name in names}
    return {
        name: [Excerpt(path, row=row, array=name) for row in range(shape[0])]
        for name, shape in shapes.items()
        if sum(side >= _LEAST_SIDE for side in shape[1:]) >= 2
    }


def read_stacks(path: Path, stacks: dict[str, list[Excerpt]]) -> Dataset:
    samples, problems = [], []
    for name, excerpts in stacks.items():
        beside = {role: _beside(path, name, words, len(excerpts)) for role, words in _BESIDE.items()}
        if not any(beside["label"]):
            raise InputError(f"{path}: it has '{name}', but no '{_STACK.sub('labels', name)}'")
        for excerpt, label, group, split in zip(excerpts, *beside.values(), strict=True):
            side = side_named(split) if split else side_named(name, among_words=True)
            sample = Sample(f"{name}:{(excerpt.row or 0) + 1}", path, label, group, side, excerpt=excerpt)
            samples += [sample] * bool(label)
            problems += [] if label else [f"{excerpt}: it has no label"]
    return Dataset(tuple(samples), (), tuple(problems[:20]), f"one sample a row, in {listed(stacks)}")


def _beside(path: Path, stack: str, words: tuple[str, ...], count: int) -> list[str]:
    present = array_names(path)
    names = (_STACK.sub(word, stack) for word in words)
    if (name := next(filter(present.__contains__, names), None)) is None:
        return [""] * count
    values = np.atleast_1d(read_arrays(path, only=name)[name])
    if len(values) != count:
        raise InputError(f"{path}: '{stack}' has {count} samples, but '{name}' has {len(values)}")
    if values.size == count:
        return texts_of(values)
    if values.ndim != 2 or not (np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all()):
        raise InputError(
            f"{path}: '{name}' gives a sample several labels. A model learns one, so save one column."
        )
    return texts_of(values.argmax(axis=1))

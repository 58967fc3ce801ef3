"""A data set as read: its samples with their labels, before any split is drawn."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from evoweight.errors import InputError, some, stop_if_any, suggest
from evoweight.samples.arrays import ARRAY_SUFFIXES

Side = Literal["train", "test"]

_SIDES: dict[str, Side] = {"train": "train", "training": "train", "test": "test", "testing": "test"}


def side_named(text: str) -> Side | None:
    return _SIDES.get(text.casefold())


@dataclass(frozen=True)
class Sample:
    name: str
    path: Path
    label: str
    group: str = ""
    side: Side | None = None
    row: int = 0
    """Its place in a file of many samples."""

    def __post_init__(self) -> None:
        # macOS stores an accent as a character of its own, and the two forms look the same.
        for name in ("label", "group"):
            object.__setattr__(self, name, unicodedata.normalize("NFC", getattr(self, name)))


@dataclass(frozen=True)
class Dataset:
    samples: tuple[Sample, ...]
    warnings: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    """Collected rather than raised, so that a check can go on and find the others too."""

    @property
    def kind(self) -> str:
        arrays = [sample.path.suffix.lower() in ARRAY_SUFFIXES for sample in self.samples]
        return "descriptors" if arrays and all(arrays) else "images"

    def only_classes(self, classes: Sequence[str]) -> "Dataset":
        known = sorted({sample.label for sample in self.samples})
        stop_if_any([f"classes: no class '{c}'. {suggest(c, known)}" for c in classes if c not in known])
        return replace(self, samples=tuple(sample for sample in self.samples if sample.label in classes))

    def grouped_by(self, pattern: re.Pattern[str]) -> "Dataset":
        """Take each sample's group from its name: the pattern's first bracket, or else its whole match."""
        if any(sample.group for sample in self.samples):
            raise InputError("group_pattern: the sample sheet gives groups already. Use one or the other.")
        matches = [pattern.search(sample.name) for sample in self.samples]
        groups = [match.group(min(1, pattern.groups)) if match else "" for match in matches]
        missed = [sample.name for sample, group in zip(self.samples, groups, strict=True) if not group]
        if missed:
            raise InputError(f"group_pattern: '{pattern.pattern}' finds no group in {some(missed)}")
        grouped = (replace(sample, group=group) for sample, group in zip(self.samples, groups, strict=True))
        return replace(self, samples=tuple(grouped))

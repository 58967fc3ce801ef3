"""A data set as read: its samples with their labels, before any split is drawn."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from evoweight.data.media.excerpt import Excerpt
from evoweight.support.errors import InputError, some, stop_if_any, suggest

Side = Literal["train", "test"]

MSR_NAME = re.compile(r"(a\d\d)_s\d\d_e\d\d")
"""Action, subject and take."""

_MSR_SUBJECT = re.compile(r"a\d\d_(s\d\d)_e\d\d")
_SIDES: dict[str, Side] = {"train": "train", "training": "train", "test": "test", "testing": "test"}


def side_named(text: str) -> Side | None:
    return _SIDES.get(text.casefold())


def found_in(names: Sequence[str], pattern: re.Pattern[str], key: str) -> list[str]:
    """In each name, the pattern's first bracket, or else its whole match."""
    found = [match.group(min(1, pattern.groups)) if match else "" for match in map(pattern.search, names)]
    if missed := [name for name, text in zip(names, found, strict=True) if not text]:
        raise InputError(f"{key}: '{pattern.pattern}' finds no {key.partition('_')[0]} in {some(missed)}")
    return found


@dataclass(frozen=True)
class Sample:
    name: str
    path: Path
    label: str
    group: str = ""
    side: Side | None = None
    row: int = 0
    """Its place in a file of counts or a table."""
    excerpt: Excerpt | None = None
    fold: str = ""
    """Where the data gives the folds, the one that tests it."""
    further: tuple[tuple[str, str], ...] = ()
    """The header and the cell of each column that has no role, such as a site."""

    @property
    def source(self) -> Excerpt:
        return self.excerpt or Excerpt(self.path)

    def __post_init__(self) -> None:
        # macOS stores an accent as a character of its own, and the two forms look the same.
        for name in ("label", "group", "fold"):
            object.__setattr__(self, name, unicodedata.normalize("NFC", getattr(self, name)))


@dataclass(frozen=True)
class Dataset:
    samples: tuple[Sample, ...]
    warnings: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    """Collected rather than raised, so that a check can go on and find the others too."""

    def only_classes(self, classes: Sequence[str]) -> "Dataset":
        known = sorted({sample.label for sample in self.samples})
        stop_if_any([f"classes: no class '{c}'. {suggest(c, known)}" for c in classes if c not in known])
        return replace(self, samples=tuple(sample for sample in self.samples if sample.label in classes))

    def grouped_by(self, pattern: re.Pattern[str]) -> "Dataset":
        if any(sample.group for sample in self.samples):
            raise InputError("group_pattern: the sample sheet gives groups already. Use one or the other.")
        groups = found_in([sample.name for sample in self.samples], pattern, "group_pattern")
        grouped = (replace(sample, group=group) for sample, group in zip(self.samples, groups, strict=True))
        return replace(self, samples=tuple(grouped))

    def by_subject_if_msr(self) -> "Dataset":
        """Unless the data gives groups or a split of its own."""
        if not self.samples or any(s.group or s.side or not MSR_NAME.search(s.name) for s in self.samples):
            return self
        note = "the names are of MSR's form, so each subject (sNN) is a group"
        return replace(self.grouped_by(_MSR_SUBJECT), warnings=(*self.warnings, note))

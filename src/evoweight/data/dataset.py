"""A data set as read: its samples with their labels, before any split is drawn."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from evoweight.data.media.excerpt import Excerpt
from evoweight.support.errors import InputError, Notice, some, stop_if_any, suggest

Side = Literal["train", "val", "test"]

MSR_NAME = re.compile(r"(a\d\d)_s\d\d_e\d\d")
"""Action, subject and take."""

_SIDES: dict[Side, str] = {
    "train": r"train(ing)?|trainingsdaten|lernen|apprentissage|entra[iî]nement|entrenamiento"
    r"|treino|treinamento|addestramento|训练集?|обучение",
    "val": r"val|valid|validation|validate|dev|validierung|validaci[oó]n|valida[cç][aã]o|验证集?",
    "test": r"test(ing|e|daten)?|eval(uation)?|holdout|essai|prueba|prova|测试集?|тест",
}


def side_named(text: str, among_words: bool = False) -> Side | None:
    """`among_words` finds it in a name such as seg_train or TestSet2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", text) if among_words else text.replace(" ", "_")
    words = unicodedata.normalize("NFC", spaced).casefold().split()
    sides = [
        side
        for side, names in _SIDES.items()
        if any(re.fullmatch(f"({names})(set|data)?", word) for word in words)
    ]
    return sides[0] if len(sides) == 1 else None


def found_in(names: Sequence[str], pattern: re.Pattern[str], key: str) -> list[str]:
    """What the pattern finds in each name: its first bracket, or else its whole match."""
    matches = [match.group(min(1, pattern.groups)) if match else "" for match in map(pattern.search, names)]
    if missed := [name for name, text in zip(names, matches, strict=True) if not text]:
        raise InputError(f"{key}: '{pattern.pattern}' finds no {key.partition('_')[0]} in {some(missed)}")
    return matches


@dataclass(frozen=True)
class Sample:
    """Its file, the region of that which is meant, its outcome, its group and its further columns."""

    name: str
    path: Path
    label: str = ""
    """Empty if it is not known, as for a new sample."""
    group: str = ""
    side: Side | None = None
    row: int = 0
    """Its place in a file of counts or a table."""
    excerpt: Excerpt | None = None
    """The frames, the row or the mask, unless it is the whole file."""
    fold: str = ""
    """Where the data gives the folds, the one that tests it."""
    further: tuple[tuple[str, str], ...] = ()
    """The header and the cell of each column that has no role, such as a site."""
    origin: str = ""
    """Its file in a sheet, or its id in a table. Other samples may have the same."""
    unit: str = ""
    """The group as it was given or found. `group` is wider where copies or a source join several such."""

    @cached_property
    def source(self) -> Excerpt:
        return self.excerpt or Excerpt(self.path)

    def __post_init__(self) -> None:
        # macOS stores an accent as a character of its own, and the two forms look the same.
        for name in ("label", "group", "fold"):
            object.__setattr__(self, name, unicodedata.normalize("NFC", getattr(self, name)))


def columns_of(samples: Sequence[Sample]) -> dict[str, list[str]]:
    headers = [header for header, _ in samples[0].further] if samples else []
    return {header: [sample.further[at][1] for sample in samples] for at, header in enumerate(headers)}


@dataclass(frozen=True)
class Dataset:
    samples: tuple[Sample, ...]
    warnings: tuple[Notice, ...] = ()
    problems: tuple[str, ...] = ()
    """Collected rather than raised, so that a check can go on and find the others too."""
    layout: str = ""
    """How it was read, for the user."""
    separator: str = ""
    """That of its cells, which tells what a point in a number means."""

    def with_validation_settled(self) -> "Dataset":
        """Validation is done within the training rows, so those rows join them. Alone, they are the test."""
        sides = Counter(sample.side for sample in self.samples)
        if not sides["val"]:
            return self
        side: Side = "train" if sides["test"] else "test"
        samples = tuple(
            replace(sample, side=side) if sample.side == "val" else sample for sample in self.samples
        )
        note = Notice(
            f"the {sides['val']} validation samples (val) count as {'training' if sides['test'] else side} "
            "samples"
        )
        return replace(self, samples=samples, warnings=(*self.warnings, note))

    def only_classes(self, classes: Sequence[str]) -> "Dataset":
        known = sorted({sample.label for sample in self.samples} - {""})
        stop_if_any([f"classes: no class '{c}'. {suggest(c, known)}" for c in classes if c not in known])
        return replace(
            self, samples=tuple(sample for sample in self.samples if sample.label in (*classes, ""))
        )

    def grouped_by(self, pattern: re.Pattern[str]) -> "Dataset":
        if any(sample.group for sample in self.samples):
            raise InputError("group_pattern: the sample sheet gives groups already. Use one or the other.")
        groups = found_in([sample.name for sample in self.samples], pattern, "group_pattern")
        grouped = (replace(sample, group=group) for sample, group in zip(self.samples, groups, strict=True))
        return replace(self, samples=tuple(grouped))

"""Reads the features that the workflow left in `data/derived/<data set>`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from evoweight.data.splits import Splits
from evoweight.encoders.auto_channels import IMAGE_CHANNELS
from evoweight.encoders.features import read_features
from evoweight.methods.method import ROWS, Training, only
from evoweight.search.problem import Problem
from evoweight.weighting.weigher import WeightingSettings


@dataclass
class Derived:
    folder: Path
    features: str
    """`auto`, or the name of hard counts."""

    @cached_property
    def splits(self) -> Splits:
        return Splits.read(self.folder / "splits.json")

    def rows(self, fold: str, side: str = "train") -> Training:
        files = {ROWS: [self.folder / self.features / f"fold-{fold}/counts.h5"]}
        if self.features == "auto":
            files = {name: self._shards(name) for name in IMAGE_CHANNELS}
        rows = self.splits.rows(fold, side)
        channels = {name: read_features(own, rows.samples, fold, name) for name, own in files.items()}
        return Training(channels, rows.labels, rows.groups)

    def _shards(self, channel: str) -> list[Path]:
        has_words = channel.startswith(("sift", "colour"))
        return sorted(self.folder.glob(f"auto/{'shard-counts' if has_words else 'descriptors'}/*.h5"))


def problem_of(training: Training) -> Problem:
    words = only(training.channels)
    return Problem.of(words.values, training.labels, training.groups, words.layout, WeightingSettings())

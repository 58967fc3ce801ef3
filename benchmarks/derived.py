"""Reads the features that the workflow left in `data/derived/<data set>`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import h5py

from evoweight.data.splits import Splits
from evoweight.encoders.features import read_features
from evoweight.methods.auto import POOLED
from evoweight.methods.method import ROWS, Training, only
from evoweight.search.problem import Problem
from evoweight.weighting.weigher import WeightingSettings


@dataclass
class Derived:
    folder: Path
    features: str
    """`auto`, or the name of hard counts."""
    with_network: bool = False

    @cached_property
    def splits(self) -> Splits:
        return Splits.read(self.folder / "splits.json")

    def rows(self, fold: str, side: str = "train") -> Training:
        files = {ROWS: [self.folder / self.features / f"fold-{fold}/counts.h5"]}
        if self.features == "auto":
            files = self._shards
        rows = self.splits.rows(fold, side)
        channels = {name: read_features(own, rows.samples, fold, name) for name, own in files.items()}
        return Training(channels, rows.labels, rows.groups)

    @cached_property
    def _shards(self) -> dict[str, list[Path]]:
        """By channel. One with words has sampled descriptors too, which its counts replace."""
        shards = {}
        for stage, of_network in ("descriptors", POOLED), ("shard-counts", "deep"):
            files = sorted(self.folder.glob(f"auto/{stage}/*.h5"))
            with h5py.File(files[0]) as file:
                shards |= dict.fromkeys(file["channels"], files)
            if self.with_network:
                shards[of_network] = sorted(self.folder.glob(f"auto.deep/{stage}/*.h5"))
        return shards


def problem_of(training: Training) -> Problem:
    words = only(training.channels)
    return Problem.of(words.values, training.labels, training.groups, words.layout, WeightingSettings())

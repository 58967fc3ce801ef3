"""One channel of a data set, and where its files are."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evoweight.data.layout import Layout
from evoweight.encoders.channel import Channel
from evoweight.encoders.whole import Whole
from evoweight.evaluation.results import Key
from evoweight.support.cost import Size
from evoweight.workflow import paths

if TYPE_CHECKING:
    from evoweight.workflow.planned_dataset import PlannedDataset


@dataclass(frozen=True)
class FeatureSet:
    """Its settings, such as the images' size and range, follow from the training rows of one fold.

    Folds that arrive at the same settings share their shards' files.
    """

    dataset: "PlannedDataset"
    fold: str
    name: str
    channel: Any
    """None for a file of rows."""
    is_beside_words: bool = False
    """Its vectors are kept in the files of a set with words."""
    part: str = ""
    """Its name in files that it shares. The channels of `auto` are made together, in one pass."""

    @property
    def made_with(self) -> dict[str, "FeatureSet"]:
        """All in its files, by their parts."""
        return self.dataset.parts_by_fold[self.fold][self.name]

    def in_fold(self, fold: str) -> "FeatureSet":
        """The same set, with the settings of that fold."""
        if fold == self.fold:
            return self
        same = self.dataset.parts_by_fold[fold][self.name][self.part]
        return same.whole if self.is_beside_words else same

    @cached_property
    def folds(self) -> list[str]:
        """The folds that share its shards' files."""
        channels = {
            fold: {part: each.channel for part, each in sets[self.name].items()}
            for fold, sets in self.dataset.parts_by_fold.items()
        }
        return [fold for fold in channels if channels[fold] == channels[self.fold]]

    def shard_id(self, shard: str) -> str:
        """A shard's number and, unless the saved model shares its settings, the first fold that has them."""
        return shard if self.dataset.splits.model_fold in self.folds else f"{shard}-{self.folds[0]}"

    @property
    def layout(self) -> Layout | None:
        return self.channel.encoder.layout if self.channel else self.dataset.survey.layout

    @property
    def is_counted(self) -> bool:
        """Hard counts are gathered in one file, and can be searched."""
        return bool(self.layout and not self.layout.components)

    @property
    def baseline(self) -> str:
        return self.channel.descriptor.baseline if self.channel and self.layout else ""

    @property
    def whole(self) -> "FeatureSet":
        """The same samples without words."""
        return replace(
            self, channel=Channel(descriptor=self.channel.descriptor, encoder=Whole()), is_beside_words=True
        )

    @property
    def names(self) -> dict[str, str]:
        """Its names as the report gives them."""
        return {"dataset": self.dataset.name, "features": self.name}

    @cached_property
    def ids(self) -> dict[str, str]:
        return {key: paths.safe_id(name) for key, name in self.names.items()}

    def key(self, method: str, preset: str = "", seed: int | str = "", fold: str = "") -> Key:
        """How the tables name a result on these features."""
        return self.names | {"method": method, "preset": preset, "seed": str(seed), "fold": fold}

    def path(self, pattern: str, **wildcards: Any) -> Path:
        return Path(pattern.format_map(wildcards | self.ids))

    def shard_files(self, pattern: str) -> list[Path]:
        return [self.path(pattern, shard=self.shard_id(shard)) for shard in self.dataset.shards]

    def files(self, fold: str) -> list[Path]:
        """The files that hold its features."""
        if self.is_counted:
            return [self.path(paths.COUNTS, fold=fold)]
        if not self.channel:
            return [self.path(paths.TABLE)]
        return self.in_fold(fold).shard_files(paths.SHARD_COUNTS if self.layout else paths.DESCRIPTORS)

    def size(self, fold: str) -> Size:
        dataset = self.dataset
        columns = self.layout.width if self.layout else dataset.survey.columns
        columns = columns or self.channel.descriptor.whole_length(dataset.largest)
        rows = len(dataset.splits.folds[fold]["train"])
        return Size(len(dataset.splits.samples), rows, columns, dataset.class_count)


class Covariates(FeatureSet):
    """The sheet's columns, which are stored with the split."""

    @property
    def layout(self) -> None:
        return None

    def in_fold(self, fold: str) -> FeatureSet:
        return self

    def files(self, fold: str) -> list[Path]:
        return [self.dataset.splits_file]

    def size(self, fold: str) -> Size:
        splits = self.dataset.splits
        return Size(
            len(splits.samples),
            len(splits.folds[fold]["train"]),
            len(splits.covariates),
            self.dataset.class_count,
        )

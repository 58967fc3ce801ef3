"""A data set as the workflow sees it when it plans: checked, split and cut into shards."""

import math
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import xxhash

from evoweight.descriptors.settings import FeatureSettings, ImportedSettings, PixelSettings
from evoweight.errors import InputError, stop_if_any
from evoweight.intake.survey import Survey, survey
from evoweight.workflow import paths
from evoweight.workflow.config import IMPORTED, Config

_LARGEST_MEAN_SHARD = 512
_IMAGE_FEATURES = ("phow",)
_TEXTURES = ("ltp", "lpq")
_MOST_IMAGES_SHOWN = 64

Manifest = dict[str, dict[str, Any]]
"""By a sample's name: its `path`, `digest` and whether it is `blank`, but no label or split."""


def survey_dataset(name: str, config: Config, downloads: Path, memo: Path | None) -> Survey:
    settings = config.datasets[name]
    wanted = [config.feature_settings(f) for f in settings.features or ("descriptors",) if f not in IMPORTED]
    descriptors = next((found for found in wanted if isinstance(found, ImportedSettings)), ImportedSettings())
    return survey(settings, descriptors, config.inner_folds(name), downloads, memo, settings.rows_wanted)


class PlannedDataset:
    def __init__(self, name: str, config: Config) -> None:
        self.name, self.settings = name, config.datasets[name]
        try:
            self.survey = survey_dataset(
                name, config, paths.DOWNLOADS, paths.INSPECTIONS / f"{paths.safe_id(name)}.json"
            )
            stop_if_any(self.survey.problems)
            usual = _IMAGE_FEATURES + _TEXTURES * bool(self.settings.ensembles)
            names = self.settings.features or (usual if self.survey.kind == "images" else (self.survey.kind,))
            self.features = {features: self._features(features, config) for features in names}
        except InputError as error:
            raise InputError(f"data set '{name}': {error}") from None
        self.splits = self.survey.splits
        self.class_count = len(set(self.splits.labels))
        self.sizes = {sample.name: found.size for sample, found in self.survey.findings.items()}
        self.all_features = "+".join(self.features)

    def _features(self, name: str, config: Config) -> FeatureSettings | None:
        settings = None if name in IMPORTED else config.feature_settings(name)
        takes = settings.takes if settings else name
        if takes != self.survey.kind:
            raise InputError(f"the features '{name}' need {takes}, but this data holds {self.survey.kind}")
        return (
            settings.model_copy(update={"images": self.settings.images})
            if isinstance(settings, PixelSettings)
            else settings
        )

    @cached_property
    def manifest(self) -> Manifest:
        return {
            sample.name: {"path": str(sample.path), "digest": found.digest, "blank": found.blank}
            for sample, found in self.survey.findings.items()
        }

    @cached_property
    def shards(self) -> dict[str, Manifest]:
        """Cut by a hash of the name, so that a new image changes one shard until the data set has doubled."""
        count = 2 ** max(0, math.ceil(math.log2(len(self.manifest) / _LARGEST_MEAN_SHARD)))
        shards: dict[str, Manifest] = defaultdict(dict)
        for name in sorted(self.manifest):
            shards[str(xxhash.xxh3_64_intdigest(name.encode()) % count)][name] = self.manifest[name]
        return dict(sorted(shards.items()))

    def examples(self) -> dict[str, list[dict[str, Any]]]:
        """1, 2, 4 or 8 evenly spaced samples of each class."""
        by_class = defaultdict(list)
        for name, label in zip(self.splits.samples, self.splits.labels, strict=True):
            by_class[label].append(self.manifest[name])
        each = next((count for count in (8, 4, 2) if count * len(by_class) <= _MOST_IMAGES_SHOWN), 1)
        return {
            label: found[:: max(1, len(found) // each)][:each] for label, found in sorted(by_class.items())
        }

"""A data set as the workflow sees it when it plans: checked, split and cut into shards."""

import math
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import xxhash

from evoweight.descriptors.settings import POOLED_SVM, FeatureSettings
from evoweight.errors import InputError, stop_if_any
from evoweight.intake.survey import Survey, survey
from evoweight.samples.media import MEDIA
from evoweight.workflow import paths
from evoweight.workflow.config import IMPORTED, Config

_LARGEST_MEAN_SHARD = 512
_TEXTURES = ("ltp", "lpq")
_MOST_IMAGES_SHOWN = 64

Manifest = dict[str, dict[str, Any]]
"""By a sample's name: its `path`, `part`, `digest` and whether it is `blank`, but no label or split."""


def survey_dataset(name: str, config: Config, downloads: Path, memo: Path | None) -> Survey:
    """The first features that are named say how to read the data; without any, its files do."""
    settings = config.datasets[name]
    named = [config.feature_settings(f) for f in settings.features or () if f not in IMPORTED]

    def features_for(medium: str) -> FeatureSettings:
        usual = config.feature_settings(MEDIA[medium].features)
        return next((found for found in named if found.takes == medium), usual).prepared(settings.images)

    wanted = named[0].takes if named else settings.rows_wanted
    return survey(settings, features_for, config.inner_folds(name), downloads, memo, wanted)


class PlannedDataset:
    def __init__(self, name: str, config: Config) -> None:
        self.name, self.settings = name, config.datasets[name]
        try:
            self.survey = survey_dataset(
                name, config, paths.DOWNLOADS, paths.INSPECTIONS / f"{paths.safe_id(name)}.json"
            )
            stop_if_any(self.survey.problems)
            kind = self.survey.kind
            textures = _TEXTURES * bool(self.settings.ensembles and kind == "images")
            names = self.settings.features or (MEDIA[kind].features if kind in MEDIA else kind, *textures)
            self.features = {features: self._features(features, config) for features in names}
        except InputError as error:
            raise InputError(f"data set '{name}': {error}") from None
        self.splits = self.survey.splits
        self.class_count = len(set(self.splits.labels))
        self.sizes = {sample.name: found.size for sample, found in self.survey.findings.items()}
        self.parts = [
            (name, pooled)
            for name, found in self.features.items()
            for pooled in (False, True)
            if not pooled or getattr(found, "reference", None) == POOLED_SVM
        ]
        """What a fusion joins: each set of features, and after a network's words its pooled feature."""
        self.all_features = "+".join("pooled" if pooled else name for name, pooled in self.parts)
        self.form = next((found.form for found in self.survey.findings.values() if found.form), "")

    def _features(self, name: str, config: Config) -> FeatureSettings | None:
        settings = None if name in IMPORTED else config.feature_settings(name)
        takes = settings.takes if settings else name
        if takes != self.survey.kind:
            raise InputError(f"the features '{name}' need {takes}, but this data holds {self.survey.kind}")
        return settings and settings.prepared(self.settings.images)

    @cached_property
    def manifest(self) -> Manifest:
        return {
            sample.name: {"path": str(sample.path), "digest": found.digest, "blank": found.blank}
            | ({"part": sample.excerpt.part} if sample.excerpt else {})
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

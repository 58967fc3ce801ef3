"""A data set as the plan sees it: checked, split and cut into shards, with its sets of features."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import xxhash

from evoweight.data.confounds import columns_of
from evoweight.data.fingerprints import fingerprint_of
from evoweight.data.layout import Layout
from evoweight.data.media.kinds import MEDIA
from evoweight.data.other_predictions import read_predictions
from evoweight.data.survey import Survey, survey
from evoweight.encoders.auto_channels import DEEP_WORDS, HISTOGRAM, image_channels, reading_for
from evoweight.encoders.channel import Channel
from evoweight.encoders.sequence_channels import sequence_channels
from evoweight.encoders.whole import Whole
from evoweight.evaluation.results import AUTO, POOLED_SVM
from evoweight.methods.auto import POOLED
from evoweight.methods.method import ROWS
from evoweight.support.cost import Size
from evoweight.support.errors import InputError, stop_if_any
from evoweight.workflow import paths
from evoweight.workflow.config import IMPORTED, Config
from evoweight.workflow.job import Samples

_LARGEST_MEAN_SHARD = 512
_TEXTURES = ("ltp", "lpq")


def survey_dataset(name: str, config: Config, downloads: Path, memo: Path | None) -> Survey:
    """The first features that are named say how to read the data; without any, its files do."""
    settings = config.datasets[name]
    named = [f for f in (*config.named_features(name), *settings.channels) if f not in IMPORTED]

    def options_for(medium: str) -> dict[str, Any]:
        channels = (_channel_for(medium, f, name, config) for f in (*named, MEDIA[medium].features))
        return next(found.descriptor for found in channels if found.descriptor.takes == medium).reading()

    wanted = next(
        filter(None, (config.channel(features).descriptor.medium_wanted for features in named)), None
    )
    return survey(
        settings,
        options_for,
        config.inner_folds(name),
        downloads,
        memo,
        wanted or settings.rows_wanted,
        "few" if config.is_only_auto(name) else "usual",
    )


def context_of(found: Survey, compared: Mapping[str, str]) -> dict[str, Any]:
    """The fields of the report's `Context`."""
    names, columns = found.splits.samples, columns_of(list(found.findings))
    return {
        "doubts": found.doubts,
        "columns": {header: dict(zip(names, cells, strict=True)) for header, cells in columns.items()},
        "others": {
            name: read_predictions(Path(file).expanduser(), found.splits) for name, file in compared.items()
        },
    }


def _channel_for(medium: str, features: str, dataset: str, config: Config, **found: Any) -> Channel:
    keys = type(config.channel(features).descriptor).model_fields
    images = config.datasets[dataset].images
    offered = {
        "images": reading_for(images) if config.is_auto(dataset) else images,
        "medium": medium if medium in MEDIA else "",
        "frames_axis": config.datasets[dataset].frames_axis
        or config.features.get(features, {}).get("frames_axis"),
    }
    return config.channel(features, **{key: value for key, value in offered.items() if key in keys}, **found)


class PlannedDataset:
    def __init__(self, name: str, config: Config) -> None:
        self.name, self.settings = name, config.datasets[name]
        memo = paths.INSPECTIONS / f"{paths.safe_id(name)}.json"
        try:
            self.survey = survey_dataset(name, config, paths.DOWNLOADS, memo)
            stop_if_any(self.survey.problems)
            if self.settings.early and not all(seen.length for seen in self.survey.findings.values()):
                raise InputError(
                    f"early: only sequences have a first part, and this data holds {self.survey.kind}"
                )
            self.context = context_of(self.survey, self.settings.compare)
            kind = self.survey.kind
            textures = _TEXTURES if self.settings.ensembles and kind == "images" else ()
            usual = MEDIA[kind].features if kind in MEDIA else kind
            names = config.named_features(name) if self.settings.features else (usual, *textures)
            self.sets = {paths.safe_id(features): self._set(features, config) for features in names}
            self.auto = self._auto_sets(usual, config) if config.is_auto(name) else {}
            """The channels of `auto`, by their names in the report."""
        except InputError as error:
            raise InputError(f"data set '{name}': {error}") from None
        self.splits = self.survey.splits
        self.fingerprint = "" if kind in MEDIA else fingerprint_of(self.survey.path)
        """Only a file of rows has one."""
        self.class_count = len(set(self.splits.labels))
        self._samples = {sample.name: (sample.source, seen) for sample, seen in self.survey.findings.items()}
        self.parts: list[tuple[str, FeatureSet]] = []
        """What a fusion joins: each set of features, and after a network's words its pooled feature."""
        for found in self.sets.values():
            self.parts.append((found.name, found))
            if found.baseline == POOLED_SVM:
                self.parts.append(("pooled", found.whole))
        self.all_features = "+".join(name for name, _ in self.parts)
        # Backwards, so that words stand for the files that they share with their whole vectors.
        self.by_id = {found.ids["features"]: found for found in reversed(self.auto.values())} | self.sets
        if self.auto:
            # It stands for all channels in the report, whose pictures show what it sees.
            self.by_id[AUTO] = replace(self.auto.get(HISTOGRAM) or next(iter(self.auto.values())), name=AUTO)

    def _auto_sets(self, usual: str, config: Config) -> dict[str, "FeatureSet"]:
        survey, rows = self.survey, set(self.survey.splits.folds[self.survey.splits.model_fold]["train"])
        seen = {s.name: found for at, (s, found) in enumerate(survey.findings.items()) if at in rows}
        if survey.kind == "images":
            channels = image_channels(seen, self.settings.images)
        else:
            channels = sequence_channels(survey.kind, seen.values(), survey.options)
        sets = {name: FeatureSet(self, AUTO, channel, part=name) for name, channel in channels.items()}
        # These names only say how to read the data, unless the user has made them sets of features.
        ways = {"series", "audio", "normals"} - set(config.features) if sets else set()
        for name in (*([] if sets else [usual]), *(own for own in self.settings.channels if own not in ways)):
            is_network = name not in IMPORTED and config.channel(name).descriptor.baseline == POOLED_SVM
            keys = DEEP_WORDS | config.features.get(name, {}) if is_network else {}
            found = self._set(name, config, **keys)
            if is_network:
                found = replace(found, name=f"{AUTO}.{name}")
            sets[paths.safe_id(name) if found.channel else ROWS] = found
            if is_network and found.baseline:
                sets[POOLED] = found.whole
        return sets

    def _set(self, name: str, config: Config, **keys: Any) -> "FeatureSet":
        kind, example = self.survey.kind, next(iter(self.survey.findings)).source.given
        channel = None if name in IMPORTED else _channel_for(kind, name, self.name, config, **keys)
        if (takes := channel.descriptor.takes if channel else name) != kind:
            raise InputError(f"the features '{name}' need {takes}, but this data holds {kind}")
        if channel:
            channel.descriptor.reading()
            channel = _channel_for(
                kind, name, self.name, config, **keys | channel.descriptor.found_keys(example)
            )
        found = FeatureSet(self, name, channel)
        if found.layout and not config.standard(found.layout):
            raise InputError(f"schemes: none of them can weight the features '{name}'; add one such as tf")
        return found

    def samples(self, names: Iterable[str]) -> Samples:
        found = {name: self._samples[name] for name in sorted(names)}
        contents = {name: seen.digest for name, (_, seen) in found.items()}
        digest = xxhash.xxh3_128_hexdigest(repr(list(contents.items())).encode())
        sources = {name: source for name, (source, _) in found.items()}
        blank = [name for name, (_, seen) in found.items() if seen.blank]
        return Samples(
            sources, blank, digest, contents, {n: seen.fingerprints for n, (_, seen) in found.items()}
        )

    def beginnings(self, percent: int) -> Samples:
        """The first part of every sample."""
        cuts = {
            name: own.beginning(seen.length, percent / 100) for name, (own, seen) in self._samples.items()
        }
        return replace(self.samples(self._samples), sources=cuts)

    def sizes(self, names: Iterable[str]) -> list[int]:
        """The samples' sizes, in pixels or other values."""
        return [self._samples[name][1].size for name in names]

    @cached_property
    def largest(self) -> int:
        return max(self.sizes(self._samples))

    @cached_property
    def shards(self) -> dict[str, list[str]]:
        """Samples go to shards by a hash of their name.

        So a new one changes one shard, until the set has doubled.
        """
        count = 2 ** max(0, math.ceil(math.log2(len(self._samples) / _LARGEST_MEAN_SHARD)))
        shards = defaultdict(list)
        for name in self._samples:
            shards[str(xxhash.xxh3_64_intdigest(name.encode()) % count)].append(name)
        return dict(sorted(shards.items()))


@dataclass(frozen=True)
class FeatureSet:
    """One channel of a data set, and where its files are."""

    dataset: PlannedDataset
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
        return {own.part: own for own in self.dataset.auto.values() if own.part} if self.part else {"": self}

    @property
    def kept(self) -> str:
        """The folder of what is kept of its samples."""
        return "descriptors" if self.layout or self.is_beside_words or self.part else "columns"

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

    def path(self, pattern: str, **wildcards: Any) -> str:
        return pattern.format_map(wildcards | self.ids)

    def shard_files(self, pattern: str) -> list[str]:
        return [self.path(pattern, kept=self.kept, shard=shard) for shard in self.dataset.shards]

    def files(self, fold: str) -> list[str]:
        """The files that hold its features."""
        if self.layout:
            return (
                [self.path(paths.COUNTS, fold=fold)]
                if self.is_counted
                else self.shard_files(paths.SHARD_COUNTS)
            )
        return self.shard_files(paths.DESCRIPTORS) if self.channel else [self.path(paths.TABLE)]

    def size(self, fold: str) -> Size:
        dataset = self.dataset
        columns = self.layout.width if self.layout else dataset.survey.columns
        columns = columns or self.channel.descriptor.whole_length(dataset.largest)
        rows = len(dataset.splits.folds[fold]["train"])
        return Size(len(dataset.splits.samples), rows, columns, dataset.class_count)

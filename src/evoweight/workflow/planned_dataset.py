"""A data set as the plan sees it: checked, split and cut into shards, with its sets of features."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from evoweight.data.confounds import size_question
from evoweight.data.contents import Survey
from evoweight.data.dataset import columns_of
from evoweight.data.fingerprints import fingerprint_of
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.intensity import learned_from
from evoweight.data.media.kinds import MEDIA, PIXEL_MEDIA, Finding, ImageSettings
from evoweight.data.media.planes import KEPT_BYTES
from evoweight.data.other_predictions import read_predictions
from evoweight.data.survey import survey
from evoweight.descriptors import KINDS
from evoweight.encoders.auto_channels import (
    DEEP_WORDS,
    HISTOGRAM,
    MEASUREMENTS,
    OCCASIONAL_CHANNELS,
    channels_of_auto,
    reading_for,
)
from evoweight.encoders.channel import Channel
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import AUTO, POOLED_SVM
from evoweight.methods.auto import POOLED
from evoweight.methods.method import ROWS
from evoweight.methods.quantities import Source
from evoweight.search.settings import SearchSettings
from evoweight.support.cost import Cost
from evoweight.support.errors import InputError, stop_if_any
from evoweight.workflow import paths
from evoweight.workflow.config import IMPORTED, Config
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.step import Listed, Samples

_LARGEST_MEAN_SHARD, _MOST_SMALL_SHARDS, _LARGEST_MEAN_OF_MANY = 512, 32, 2048
_MOST_VALUES_OF_A_FIT = 1e9
"""A single job keeps the mapped rows between its passes, in 4 bytes a value."""
_TEXTURES = ("ltp", "lpq")
_USE_FIT = "Use evoweight fit, or set 'features' to auto alone."

_Parts = dict[str, dict[str, FeatureSet]]
"""Sets by the name of the files that they share, and then by their part."""


def survey_dataset(name: str, config: Config, downloads: Path, memo: Path | None) -> Survey:
    """The first features that are named say how to read the data; without any, its files do."""
    settings = config.datasets[name]
    named = [f for f in (*config.named_features(name), *settings.channels) if f not in IMPORTED]

    def options_for(medium: str) -> dict[str, Any]:
        channels = (
            _channel_for(medium, f, name, config, settings.images, {})
            for f in (*named, MEDIA[medium].features)
        )
        return next(each.descriptor for each in channels if each.descriptor.takes == medium).reading()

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


def context_of(checked: Survey, compared: Mapping[str, str]) -> dict[str, Any]:
    """The fields of the report's `Context`."""
    splits, answers = checked.splits, checked.splits.by_unit()
    categories = {header: splits.covariates.get(header, []) for header in checked.design.categories}
    columns = dict[str, dict[str, str]]()
    for header, cells in (columns_of(list(checked.findings)) | categories).items():
        pairs = set(zip(splits.units or splits.samples, map(str, cells), strict=True))
        # A column that varies within a group says nothing of that group.
        columns |= {header: dict(sorted(pairs))} if len(pairs) == len(answers.samples) else {}
    others = {
        name: read_predictions(Path(file).expanduser(), answers, checked.has_numbers)
        for name, file in compared.items()
    }
    return {"doubts": checked.doubts, "columns": columns, "others": others}


def _channel_for(
    medium: str,
    features: str,
    dataset: str,
    config: Config,
    images: ImageSettings,
    further: Mapping[str, Any],
) -> Channel:
    keys = type(config.channel(features).descriptor).model_fields
    offered = {
        "images": reading_for(images) if config.is_auto(dataset) else images,
        "medium": medium if medium in MEDIA else "",
        "frames_axis": config.datasets[dataset].frames_axis
        or config.features.get(features, {}).get("frames_axis"),
    }
    return config.channel(
        features, **{key: value for key, value in offered.items() if key in keys}, **further
    )


def _beyond_the_papers(checked: Survey) -> Iterator[str]:
    if checked.has_numbers:
        yield (
            f"its labels are numbers, and the papers' methods take only classes. {_USE_FIT} If the numbers "
            "stand for classes, set 'outcome' to classes."
        )
    if checked.design.by_group:
        yield f"unit: the papers' methods give one answer a sample. {_USE_FIT}"
    if checked.design.covariates:
        yield f"covariates: the papers' methods cannot use them. {_USE_FIT}"


def _ask_about_size(checked: Survey, config: Config, name: str) -> None:
    images, fold = config.datasets[name].images, checked.splits.model_fold
    if checked.kind == "images" and config.is_auto(name) and not images.size_is:
        seen, rows = checked.training_findings(fold).values(), checked.splits.rows(fold, "train")
        if question := size_question(
            seen, rows.labels.tolist(), rows.groups, checked.has_numbers, "'images.size_is'"
        ):
            raise InputError(question)


def _refuse_labels_among_results(sheets: Iterable[str]) -> None:
    for sheet in sheets:
        if Path(sheet).expanduser().resolve().is_relative_to(Path(paths.TABLES).resolve()):
            raise InputError(
                f"further_labels: each run writes {sheet} anew. Save your copy outside the results."
            )


def _by_files(sets: Iterable[FeatureSet]) -> _Parts:
    parts: _Parts = defaultdict(dict)
    for each in sets:
        if not each.is_beside_words:
            parts[each.name][each.part] = each
    return parts


class PlannedDataset:
    def __init__(self, name: str, config: Config) -> None:
        self.name, self.settings = name, config.datasets[name]
        memo = paths.INSPECTIONS / f"{paths.safe_id(name)}.json"
        try:
            _refuse_labels_among_results(self.settings.further_labels)
            self.survey = survey_dataset(name, config, paths.DOWNLOADS, memo)
            stop_if_any(self.survey.problems)
            if self.settings.early and not all(seen.length for seen in self.survey.findings.values()):
                raise InputError(
                    f"early: only sequences have a first part, and this data holds {self.survey.kind}"
                )
            self.outcome = Outcome.model_validate(self.survey.outcome)
            stop_if_any([] if config.is_only_auto(name) else list(_beyond_the_papers(self.survey)))
            _ask_about_size(self.survey, config, name)
            self.context = context_of(self.survey, self.settings.compare)
            kind = self.survey.kind
            textures = _TEXTURES if self.settings.ensembles and kind == "images" else ()
            usual = MEDIA[kind].features if kind in MEDIA else kind
            names = config.named_features(name) if self.settings.features else (usual, *textures)
            self.splits, self._config = self.survey.splits, config
            sets, self.auto_by_fold, self.parts_by_fold = (
                {},
                dict[str, dict[str, FeatureSet]](),
                dict[str, _Parts](),
            )
            for fold in self.splits.folds:
                sets[fold] = {paths.safe_id(features): self._set(features, fold) for features in names}
                self.auto_by_fold[fold] = self._auto_sets(usual, fold) if config.is_auto(name) else {}
                self.parts_by_fold[fold] = _by_files(
                    [*self.auto_by_fold[fold].values(), *sets[fold].values()]
                )
            self.sets = sets[self.splits.model_fold]
            self.auto = self.auto_by_fold[self.splits.model_fold]
            """The saved model's channels of `auto`, by their names in the report."""
        except InputError as error:
            raise InputError(f"data set '{name}': {error}") from error
        self.fingerprint = "" if kind in MEDIA else fingerprint_of(self.survey.path)
        """Only a file of rows has one."""
        self.class_count = len(self.outcome.columns(np.array(self.splits.labels)))
        self._samples = {sample.name: (sample.source, seen) for sample, seen in self.survey.findings.items()}
        self.parts: list[tuple[str, FeatureSet]] = []
        """What a fusion joins: each set of features, and after a network's words its pooled feature."""
        for features in self.sets.values():
            self.parts.append((features.name, features))
            if features.baseline == POOLED_SVM:
                self.parts.append(("pooled", features.whole))
        self.all_features = "+".join(name for name, _ in self.parts)
        self.is_fused = bool(self.settings.ensembles) and len(self.parts) > 1
        self.id = paths.safe_id(name)
        self.splits_file = Path(paths.SPLITS.format(dataset=self.id))

    @cached_property
    def all_of_auto(self) -> FeatureSet:
        """It stands for all channels in paths and in the report, whose pictures show what it sees."""
        return replace(self.auto.get(HISTOGRAM) or next(iter(self.auto.values())), name=AUTO)

    @cached_property
    def has_many_rows(self) -> bool:
        """Whether the final regression of `auto` is spread over jobs."""
        sizes = [each.size(self.splits.model_fold) for each in self.auto.values() if each.channel]
        return len(sizes) > 1 and sum(size.rows * size.columns for size in sizes) > _MOST_VALUES_OF_A_FIT

    @cached_property
    def model_reading(self) -> dict[str, Any]:
        return self.survey.model_reading

    @cached_property
    def model_digests(self) -> Listed:
        training = self.survey.training_findings(self.splits.model_fold)
        return Listed(sorted(finding.digest for finding in training.values()))

    @cached_property
    def all_samples(self) -> Samples:
        return self.samples(self._samples)

    def search_settings(self, preset: str, fold: str) -> SearchSettings:
        class_count = len(self.outcome.columns(self.splits.rows(fold, "train").labels))
        return self._config.search_settings(self.name, preset, class_count)

    def _auto_sets(self, usual: str, fold: str) -> dict[str, FeatureSet]:
        survey, config, seen = self.survey, self._config, self.survey.training_findings(fold)
        # Were it each fold's own, folds would differ in their words for no gain, and share no work.
        count = len(self.splits.folds[self.splits.model_fold]["train"])
        channels = channels_of_auto(survey.kind, seen, self._images[fold], survey.options, count)
        sets = {name: FeatureSet(self, fold, AUTO, channel, part=name) for name, channel in channels.items()}
        # These names only say how to read the data, unless the user has made them sets of features.
        ways = {"series", "audio", "normals", "volume"} - set(config.features) if sets else set()
        for name in (
            *([] if sets else [usual]),
            *(each for each in self.settings.channels if each not in ways),
        ):
            is_network = name not in IMPORTED and config.channel(name).descriptor.baseline == POOLED_SVM
            keys = DEEP_WORDS | config.features.get(name, {}) if is_network else {}
            features = self._set(name, fold, **keys)
            if name in (*channels, *OCCASIONAL_CHANNELS) and name not in KINDS:
                raise InputError(f"channels: '{name}' is one of auto's own. Give your features another name.")
            if is_network:
                features = replace(features, name=f"{AUTO}.{name}")
            sets[paths.safe_id(name) if features.channel else ROWS] = features
            if is_network and features.baseline:
                sets[POOLED] = features.whole
        return sets

    @cached_property
    def _images(self) -> dict[str, ImageSettings]:
        """How images are read in each fold."""
        if self.survey.kind not in PIXEL_MEDIA:
            return dict.fromkeys(self.splits.folds, self.settings.images)
        training = {fold: self.survey.training_findings(fold).values() for fold in self.splits.folds}
        return {fold: learned_from(seen, self.settings.images) for fold, seen in training.items()}

    def _set(self, name: str, fold: str, **keys: Any) -> FeatureSet:
        kind, config, example = self.survey.kind, self._config, next(iter(self.survey.findings)).source.given
        channel_with = partial(_channel_for, kind, name, self.name, config, self._images[fold])
        channel = None if name in IMPORTED else channel_with(keys)
        if (takes := channel.descriptor.takes if channel else name) != kind:
            raise InputError(f"the features '{name}' need {takes}, but this data holds {kind}")
        if channel:
            channel.descriptor.reading()
            channel = channel_with(keys | channel.descriptor.found_keys(example))
        features = FeatureSet(self, fold, name, channel)
        if features.layout and not config.standard(features.layout):
            raise InputError(f"schemes: none of them can weight the features '{name}'; add one such as tf")
        return features

    def samples(self, names: Iterable[str]) -> Samples:
        return self._described({name: self._samples[name] for name in sorted(names)})

    @cached_property
    def unlabelled(self) -> Samples:
        return self._described(
            {each.name: (each.source, seen) for each, seen in self.survey.unlabelled.items()}
        )

    def named(self, fold: str) -> Source | None:
        """What its measurements or its columns are called, if it has any."""
        if self.survey.kind == "images":
            return self.auto_by_fold[fold][MEASUREMENTS].channel.descriptor
        if self.survey.kind != "table":
            return None
        form = self.survey.reading
        return (
            tuple(form["header"][at] for at in form["used"])
            if form
            else tuple(map(str, range(1, self.survey.columns + 1)))
        )

    @staticmethod
    def _described(chosen: Mapping[str, tuple[Excerpt, Finding]]) -> Samples:
        contents = {name: seen.digest for name, (_, seen) in chosen.items()}
        digest = xxhash.xxh3_128_hexdigest(repr(list(contents.items())).encode())
        sources = {name: source for name, (source, _) in chosen.items()}
        blank = [name for name, (_, seen) in chosen.items() if seen.blank]
        return Samples(
            sources, blank, digest, contents, {n: seen.fingerprints for n, (_, seen) in chosen.items()}
        )

    def beginnings(self, percent: int) -> Samples:
        """The first part of every sample."""
        cuts = {
            name: whole.beginning(seen.length, percent / 100) for name, (whole, seen) in self._samples.items()
        }
        return replace(self.all_samples, sources=cuts)

    def sizes(self, names: Iterable[str]) -> list[int]:
        """The samples' sizes, in pixels or other values."""
        return [self._samples[name][1].size for name in names]

    def decoding(self, names: Iterable[str]) -> Cost:
        """What it adds to hold the images that these samples are cut from."""
        held = {source.path: seen.held for source, seen in map(self._samples.__getitem__, names)}
        largest, total = max(held.values(), default=0), sum(held.values())
        return Cost(total * 1e-8, min(total, max(KEPT_BYTES, 4 * largest)) / 1e6)

    @cached_property
    def largest(self) -> int:
        return max(self.sizes(self._samples))

    @cached_property
    def shards(self) -> dict[str, list[str]]:
        """Samples go to shards by a hash of their name, or of that of the image that is decoded for them.

        So a new one changes one shard, until the set has doubled.
        """
        small, large = (len(self._samples) / size for size in (_LARGEST_MEAN_SHARD, _LARGEST_MEAN_OF_MANY))
        count = 2 ** math.ceil(math.log2(max(1, min(small, _MOST_SMALL_SHARDS), large)))
        shards = defaultdict(list)
        for sample, seen in self.survey.findings.items():
            key = sample.origin if seen.held and sample.origin else sample.name
            shards[str(xxhash.xxh3_64_intdigest(key.encode()) % count)].append(sample.name)
        return dict(sorted(shards.items()))

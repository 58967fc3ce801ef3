"""The study's data sets, and what the rules up to the search ask of them, by a job's wildcards."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from math import ceil
from typing import NamedTuple

import xxhash

from evoweight.data.layout import Layout
from evoweight.data.overlap import trains_on_tests
from evoweight.data.settings import DataFile, DataSettings
from evoweight.data.splits import Splits
from evoweight.data.summary import understood
from evoweight.descriptors.descriptor import Descriptor
from evoweight.encoders.auto_channels import VOCABULARY_ROWS
from evoweight.encoders.channel import Channel
from evoweight.encoders.encoder import Encoder
from evoweight.evaluation.results import AUTO, EVOLVED
from evoweight.methods.auto import auto_methods
from evoweight.methods.method import Method
from evoweight.methods.pooled_svm import PooledSvm
from evoweight.methods.solvers.settings import MOST_FORMULAS, svm_cost
from evoweight.support.cost import Cost
from evoweight.support.errors import InputError, listed
from evoweight.weighting.reduction import Reduction
from evoweight.workflow import paths
from evoweight.workflow.config import Config
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.job import Samples
from evoweight.workflow.planned_dataset import PlannedDataset

Wildcards = Mapping[str, str]
Inputs = dict[str, list[str]]


class Study:
    """Wildcards hold safe ids. Reports hold the names that users gave."""

    def __init__(self, config: Config) -> None:
        self.config = config
        names = () if config.tables else config.datasets
        self.datasets = {paths.safe_id(name): PlannedDataset(name, config) for name in names}
        self.sets = [found for dataset in self.datasets.values() for found in dataset.sets.values()]
        self.word_sets = [found for found in self.sets if found.layout]
        self.searched = [found for found in self.sets if found.is_counted and config.search.seeds]
        self.auto = [dataset.by_id[AUTO] for dataset in self.datasets.values() if dataset.auto]
        served = {name for words in self.word_sets for name in config.methods(words.layout)}
        if self.word_sets and (idle := config.formulas.keys() - served):
            raise InputError(
                f"formulas.{min(idle)}: no set of features has an encoder that gives its terminals"
            )

    @property
    def size(self) -> str:
        samples = sum(len(dataset.splits.samples) for dataset in self.datasets.values())
        return f"{samples} samples, " if samples else ""

    @property
    def understood(self) -> str:
        """What was understood of the first few data sets."""
        lines = [f"{own.name}: {understood(own.survey)}" for own in list(self.datasets.values())[:3]]
        if usual := [own for own in self.datasets.values() if not own.settings.features]:
            names = listed(sorted({features.name for own in usual for features in own.sets.values()}))
            lines.append(
                f"Where no 'features' are named, this compares the papers' methods on {names}. For the model "
                "'best', use evoweight fit, or set 'features: auto'."
            )
        lines += (
            f"No transfer from {first} to {second}, which tests on its samples."
            for first, second in self.overlaps
        )
        return "".join(f"{line}\n" for line in lines)

    def dataset(self, w: Wildcards) -> PlannedDataset:
        return self.datasets[w["dataset"]]

    def set_of(self, w: Wildcards) -> FeatureSet:
        return self.dataset(w).by_id[w["features"]]

    def _set_in_fold(self, w: Wildcards) -> FeatureSet:
        """With the settings of the job's fold, or of the fold that its shard is for."""
        fold = w.get("fold") or w["shard"].partition("-")[2] or self.splits(w).model_fold
        return self.set_of(w).in_fold(fold)

    def _shard_names(self, w: Wildcards) -> list[str]:
        return self.dataset(w).shards[w["shard"].partition("-")[0]]

    def splits(self, w: Wildcards) -> Splits:
        return self.dataset(w).splits

    def counts(self) -> list[str]:
        return [
            file
            for dataset in self.datasets.values()
            for fold in dataset.splits.scored_folds
            for words in (*dataset.sets.values(), *dataset.auto_by_fold[fold].values())
            if words.layout
            for file in words.files(fold)
        ]

    @cached_property
    def overlaps(self) -> list[tuple[str, str]]:
        """Pairs of data sets, where the first's formula is learned from samples that the second tests on."""
        datasets = {words.dataset for words in self.searched} if self.config.report.transfer else set()
        pairs = permutations(sorted(datasets, key=lambda dataset: dataset.name), 2)
        return [
            (first.name, second.name)
            for first, second in pairs
            if trains_on_tests(first.survey, second.survey)
        ]

    def rivals(self, words: FeatureSet, fold: str, preset: str | None) -> list[str]:
        """The scores of a preset's seeds or, without a preset or seeds, of the standard schemes."""
        seeds = range(self.config.search.seeds if preset and words.is_counted else 0)
        evolved = [
            words.path(paths.SEED_SCORES, fold=fold, method=EVOLVED, preset=preset, seed=s) for s in seeds
        ]
        return evolved or [
            words.path(paths.SCHEME_SCORES, fold=fold, method=m) for m in self.config.standard(words.layout)
        ]

    # sample_descriptors, learn_vocabulary and count_shard

    def shard(self, w: Wildcards) -> Samples:
        return self.dataset(w).samples(self._shard_names(w))

    def shard_to_sample(self, w: Wildcards) -> Samples:
        samples, splits = self.shard(w), self.splits(w)
        if not self.set_of(w).part:
            return samples
        train = {splits.samples[row] for row in splits.folds[splits.model_fold]["train"]}
        others = tuple(name for name in samples.sources if name not in train)
        contents = samples.contents | {name: f"{samples.contents[name]} without words" for name in others}
        digest = xxhash.xxh3_128_hexdigest(repr(contents).encode())
        return replace(samples, digest=digest, contents=contents, without_words=others)

    def training_samples(self, w: Wildcards) -> Samples:
        return self.dataset(w).samples(self.splits(w).rows(w["fold"], "train").samples.tolist())

    def model_samples(self, w: Wildcards) -> Samples:
        return self.training_samples({**w, "fold": self.splits(w).model_fold})

    def _vocabulary_shards(self, found: FeatureSet, fold: str) -> list[str]:
        """Shards are drawn at random, so of a large data set a few give `auto` its vocabularies."""
        shards, rows = list(found.dataset.shards), len(found.dataset.splits.folds[fold]["train"])
        is_enough = found.ids["features"] not in found.dataset.sets and not found.is_counted
        return list(
            map(found.shard_id, shards[: ceil(len(shards) * VOCABULARY_ROWS / rows)] if is_enough else shards)
        )

    def _sampled(self, w: Wildcards) -> dict[str, Channel]:
        found = self._set_in_fold(w)
        gives_words = not found.part or any(
            w["shard"] in self._vocabulary_shards(found, fold) for fold in found.folds
        )
        return {part: own.channel for part, own in found.made_with.items() if gives_words or not own.layout}

    def samplers(self, w: Wildcards) -> dict[str, Descriptor]:
        return {part: channel.sampler for part, channel in self._sampled(w).items()}

    def draws(self, w: Wildcards) -> dict[str, int]:
        return {part: channel.encoder.draw for part, channel in self._sampled(w).items()}

    def word_channels(self, w: Wildcards) -> dict[str, Channel]:
        return {part: own.channel for part, own in self._set_in_fold(w).made_with.items() if own.layout}

    def encoders(self, w: Wildcards) -> dict[str, Encoder]:
        return {part: channel.encoder for part, channel in self.word_channels(w).items()}

    def all_descriptors(self, w: Wildcards) -> Inputs:
        found = self._set_in_fold(w)
        shards = self._vocabulary_shards(found, w["fold"])
        return {"descriptors": [found.path(paths.DESCRIPTORS, shard=s) for s in shards]}

    def counting_inputs(self, w: Wildcards) -> Inputs:
        """Costly descriptors are read, and the others are computed again."""
        words = self._set_in_fold(w)
        inputs = {f"vocabulary/{f}": [words.path(paths.VOCABULARY, fold=f)] for f in words.folds}
        kept = words.path(paths.DESCRIPTORS, shard=w["shard"])
        return inputs | {"descriptors": [kept]} if words.channel.descriptor.costly else inputs

    def _describing_cost(self, w: Wildcards, channel: Channel) -> Cost:
        return channel.descriptor.cost(self.dataset(w).sizes(self._shard_names(w)), channel.encoder.draw)

    def describing_cost(self, w: Wildcards) -> Cost:
        return Cost.in_turn(self._describing_cost(w, channel) for channel in self._sampled(w).values())

    def vocabulary_cost(self, w: Wildcards) -> Cost:
        rows, channels = len(self.splits(w).folds[w["fold"]]["train"]), self.word_channels(w).values()
        return Cost.in_turn(channel.encoder.cost(rows, channel.descriptor.costly) for channel in channels)

    def counting_cost(self, w: Wildcards) -> Cost:
        folds, samples = len(self._set_in_fold(w).folds), len(self._shard_names(w))

        def cost_of(channel: Channel) -> Cost:
            describing, layout = self._describing_cost(w, channel), channel.encoder.layout
            assert layout
            if channel.descriptor.costly:
                describing = Cost(describing.disk_mb * 0.01, mb_a_thread=50)
            entries, is_dense = samples * layout.width * folds, bool(layout.components)
            seconds = describing.seconds * (1 + folds * layout.words / (50 if is_dense else 400))
            memory = describing.mb + (0 if is_dense else entries * 1e-5)
            disk = entries * (2e-6 if is_dense else 4e-7)
            return replace(describing, seconds=seconds, mb=memory, disk_mb=disk)

        return Cost.in_turn(map(cost_of, self.word_channels(w).values()))

    # gather_features

    def gathering(self, wildcards: Wildcards) -> "Gathering":
        w = {"features": "table", "fold": self.splits(wildcards).model_fold}
        w |= paths.wildcards_in(paths.FEATURES.format_map(wildcards), paths.OF_FEATURES)
        found, fold = self.set_of(w), w["fold"]
        inputs, size = {"splits": [found.path(paths.SPLITS)]}, found.size(fold)
        entries = size.samples * size.columns
        cost = Cost(entries * 5e-8, entries * 5e-6, disk_mb=entries * 4e-7, is_serial=True)
        if "preset" in w:
            inputs[f"features/{fold}/words"] = found.files(fold)
            inputs["rivals/words"] = self.rivals(found, fold, w["preset"])
            cost = replace(svm_cost(size, MOST_FORMULAS), is_serial=True)
            return Gathering(inputs, fold, self.reduction(w["preset"]), cost)
        if found.channel:
            return Gathering(
                inputs | {"shards": found.in_fold(fold).shard_files(paths.SHARD_COUNTS)},
                fold,
                found.layout,
                cost,
            )
        dataset, survey = found.dataset, found.dataset.survey
        facts = (dataset.samples(dataset.splits.samples).digest, survey.layout, survey.terms, survey.reading)
        settings = DataSettings(**{key: getattr(dataset.settings, key) for key in DataSettings.model_fields})
        digest = xxhash.xxh3_128_hexdigest(repr(facts).encode())
        file = DataFile(survey.path, survey.kind, settings, digest, dataset.fingerprint)
        # Reading a spreadsheet takes far more than joining shards.
        return Gathering(inputs, fold, file, replace(cost, seconds=20 * cost.seconds, mb=20 * cost.mb))

    def reduction(self, preset: str) -> Reduction:
        return Reduction(
            weighting=self.config.weighting, components=self.config.ensembles.sizes(preset).components
        )

    def ensemble_presets(self, dataset: PlannedDataset) -> tuple[str, ...]:
        return self.config.ensembles.presets or self.config.presets(dataset.name)

    def auto_methods(self, dataset: PlannedDataset, fold: str = "") -> dict[str, tuple[Method, list[str]]]:
        """In this fold, or else in that of the saved model."""
        channels = list(dataset.auto_by_fold[fold] if fold else dataset.auto)
        config, rival = self.config, PooledSvm(scoring=self.config.scoring)
        sizes = config.ensembles.sizes(self.ensemble_presets(dataset)[0])
        return auto_methods(dataset.survey.kind, channels, sizes, rival, config.search.controls)


class Gathering(NamedTuple):
    inputs: Inputs
    fold: str
    source: Layout | DataFile | Reduction | None
    """Shards of counts with this layout, a user's file of rows, or words that are reduced."""
    cost: Cost

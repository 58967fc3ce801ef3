"""The steps from a data set's samples to its features."""

from collections.abc import Iterator
from dataclasses import replace

import xxhash

from evoweight.data.settings import DataFile, DataSettings
from evoweight.encoders.channel import Channel
from evoweight.encoders.vocabularies import vocabulary_rows
from evoweight.support.cost import Cost
from evoweight.workflow import paths
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.planned_dataset import PlannedDataset
from evoweight.workflow.step import Files, Listed, Samples, Step


def feature_steps(dataset: PlannedDataset) -> Iterator[Step]:
    splits, survey = dataset.splits, dataset.survey
    params = {"splits": splits, "warnings": survey.warnings, "marks": Listed(survey.marks)}
    outputs = {"splits": [dataset.splits_file]}
    yield Step("split", {"dataset": dataset.id}, params, {}, outputs, Cost(is_serial=True))
    for fold, sets in dataset.parts_by_fold.items():
        # The channels under one name share their files, so the first stands for all.
        for features in (next(iter(parts.values())) for parts in sets.values()):
            if features.channel and fold == features.folds[0]:
                yield from _shard_steps(features)
            if features.channel and _word_channels(features):
                yield _vocabulary_step(features)
            if features.is_counted or (not features.channel and fold == splits.model_fold):
                yield _gathering_step(features)


def _word_channels(features: FeatureSet) -> dict[str, Channel]:
    return {part: words.channel for part, words in features.made_with.items() if words.layout}


def _vocabulary_samples(features: FeatureSet, fold: str) -> list[str]:
    """Features that a user has named learn their words from all training rows."""
    findings = features.dataset.survey.training_findings(fold)
    names = list(findings)
    if features.ids["features"] in features.dataset.sets:
        return names
    return [names[row] for row in vocabulary_rows(list(findings.values()), _word_channels(features))]


def _shard_steps(features: FeatureSet) -> Iterator[Step]:
    dataset, words = features.dataset, _word_channels(features)
    channels = {part: each.channel for part, each in features.made_with.items()}
    with_words = {name for fold in features.folds for name in _vocabulary_samples(features, fold)}
    for number, names in dataset.shards.items():
        shard, samples, sizes = features.shard_id(number), dataset.samples(names), dataset.sizes(names)
        wildcards, descriptors = (
            features.ids | {"shard": shard},
            features.path(paths.DESCRIPTORS, shard=shard),
        )
        costs = {
            part: channel.descriptor.cost(sizes, channel.encoder.draw) for part, channel in channels.items()
        }
        yield Step(
            "sample_descriptors",
            wildcards,
            {
                "descriptors": {part: channel.sampler for part, channel in channels.items()},
                "draws": {part: channel.encoder.draw for part, channel in channels.items()},
                "samples": _drawn_from(samples, with_words) if features.part else samples,
            },
            {},
            {"descriptors": [descriptors]},
            Cost.in_turn(costs.values()).beside(dataset.decoding(names)),
        )
        if words:
            inputs = {f"vocabulary/{f}": [features.path(paths.VOCABULARY, fold=f)] for f in features.folds}
            # Costly descriptors are read, and the others are computed again.
            inputs |= {"descriptors": [descriptors]} if features.channel.descriptor.costly else {}
            rows = len(names) * len(features.folds)
            yield Step(
                "count_shard",
                wildcards,
                {"channels": words, "samples": samples},
                inputs,
                {"counts": [features.path(paths.SHARD_COUNTS, shard=shard)]},
                Cost.in_turn(
                    _counting_cost(words[p], costs[p], rows, len(features.folds)) for p in words
                ).beside(dataset.decoding(names)),
            )


def _drawn_from(samples: Samples, with_words: set[str]) -> Samples:
    others = tuple(name for name in samples.sources if name not in with_words)
    contents = samples.contents | {name: f"{samples.contents[name]} without words" for name in others}
    digest = xxhash.xxh3_128_hexdigest(repr(contents).encode())
    return replace(samples, digest=digest, contents=contents, without_words=others)


def _counting_cost(channel: Channel, describing: Cost, rows: int, folds: int) -> Cost:
    layout = channel.encoder.layout
    assert layout
    if channel.descriptor.costly:
        describing = Cost(describing.disk_mb * 0.01, mb_a_thread=50)
    entries, is_dense = rows * layout.width, bool(layout.components)
    seconds = describing.seconds * (1 + folds * layout.words / (50 if is_dense else 400))
    memory = describing.mb + (0 if is_dense else entries * 1e-5)
    return replace(describing, seconds=seconds, mb=memory, disk_mb=entries * (2e-6 if is_dense else 4e-7))


def _vocabulary_step(features: FeatureSet) -> Step:
    fold, channels = features.fold, _word_channels(features)
    names = _vocabulary_samples(features, fold)
    return Step(
        "learn_vocabulary",
        features.ids | {"fold": fold},
        {"encoders": {part: channel.encoder for part, channel in channels.items()}, "samples": Listed(names)},
        {"descriptors": features.shard_files(paths.DESCRIPTORS)},
        {"vocabulary": [features.path(paths.VOCABULARY, fold=fold)]},
        Cost.in_turn(c.encoder.cost(len(names), c.descriptor.costly) for c in channels.values()),
    )


def _gathering_step(features: FeatureSet) -> Step:
    dataset, fold, size = features.dataset, features.fold, features.size(features.fold)
    entries = size.samples * size.columns
    cost = Cost(entries * 5e-8, entries * 5e-6, disk_mb=entries * 4e-7, is_serial=True)
    inputs: Files = {"splits": [dataset.splits_file]}
    if features.channel:
        inputs["shards"] = features.shard_files(paths.SHARD_COUNTS)
    else:
        # Reading a spreadsheet takes far more than joining shards.
        cost = replace(cost, seconds=20 * cost.seconds, mb=20 * cost.mb)
    params = {"fold": fold, "source": features.layout if features.channel else data_file(dataset)}
    outputs = {"features": features.files(fold)}
    return Step("gather_features", features.ids | {"fold": fold}, params, inputs, outputs, cost)


def data_file(dataset: PlannedDataset) -> DataFile:
    survey = dataset.survey
    facts = (dataset.all_samples.digest, survey.layout, survey.terms, survey.reading)
    settings = DataSettings(**{key: getattr(dataset.settings, key) for key in DataSettings.model_fields})
    digest = xxhash.xxh3_128_hexdigest(repr(facts).encode())
    return DataFile(survey.path, survey.kind, settings, digest, dataset.fingerprint)

"""A data set as the workflow sees it when it plans: listed, split, checked and cut into shards."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import xxhash

from evoweight.errors import InputError
from evoweight.samples.checks import duplicate_warnings, split_warnings
from evoweight.samples.contents import content_digests
from evoweight.samples.dataset import Dataset
from evoweight.samples.demo import builtin_sheet
from evoweight.samples.folds import stratified_folds
from evoweight.samples.reading import read_dataset
from evoweight.samples.splits import split_samples
from evoweight.samples.splits_file import ALL_ROWS, Splits
from evoweight.workflow import paths
from evoweight.workflow.config import Config, DatasetConfig

_LARGEST_MEAN_SHARD = 512


@dataclass(frozen=True)
class PlannedDataset:
    name: str
    splits: Splits
    shards: dict[str, dict[str, dict[str, str]]]
    """By shard and sample name, the `path` and `digest`. Labels and splits have no part in it."""
    warnings: list[str]

    @classmethod
    def load(cls, name: str, config: Config) -> "PlannedDataset":
        try:
            dataset = _read(config.datasets[name])
            splits = _split(dataset, config.datasets[name])
            for fold in splits.scored_folds:
                _check_inner_folds(splits, fold, config)
            files = [sample.path for sample in dataset.samples]
            digests = content_digests(files, paths.DIGESTS / f"{paths.safe_id(name)}.json")
        except InputError as error:
            raise InputError(f"data set '{name}': {error}") from None
        warnings = [*dataset.warnings, *duplicate_warnings(splits, digests), *split_warnings(splits)]
        return cls(name, splits, _shards(splits.samples, files, digests), warnings)


def _read(settings: DatasetConfig) -> Dataset:
    path = builtin_sheet(settings.builtin, paths.DOWNLOADS) if settings.builtin else Path(str(settings.path))
    dataset = read_dataset(path.expanduser())
    if settings.classes:
        dataset = dataset.only_classes(settings.classes)
    return dataset.grouped_by(settings.group_pattern) if settings.group_pattern else dataset


def _split(dataset: Dataset, settings: DatasetConfig) -> Splits:
    samples = dataset.samples
    folds = {
        str(number): {"train": train.tolist(), "test": test.tolist()}
        for number, (train, test) in enumerate(split_samples(samples, settings.split))
    }
    if len(folds) > 1:
        folds[ALL_ROWS] = {"train": list(range(len(samples))), "test": []}
    return Splits([s.name for s in samples], [s.label for s in samples], [s.group for s in samples], folds)


def _check_inner_folds(splits: Splits, fold: str, config: Config) -> None:
    scoring = config.scoring
    try:
        stratified_folds(*splits.training_labels(fold), scoring.folds, scoring.seed, "scoring.folds")
    except InputError as error:
        raise InputError(f"in the training rows of fold {fold}, {error}") from None


def _shards(names: list[str], files: list[Path], digests: list[str]) -> dict[str, dict[str, dict[str, str]]]:
    """Cut by a hash of the name, so that a new image changes one shard until the data set has doubled."""
    count = 2 ** max(0, math.ceil(math.log2(len(names) / _LARGEST_MEAN_SHARD)))
    shards: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for name, file, digest in sorted(zip(names, files, digests, strict=True)):
        shard = xxhash.xxh3_64_intdigest(name.encode(errors="surrogateescape")) % count
        shards[str(shard)][name] = {"path": str(file), "digest": digest}
    return dict(sorted(shards.items()))

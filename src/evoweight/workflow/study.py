"""The plan of a whole study: which jobs there are, and the settings of each."""

from collections.abc import Iterator, Mapping
from typing import Any

from evoweight.errors import InputError
from evoweight.samples.folds import stratified_folds
from evoweight.workflow import paths
from evoweight.workflow.config import Config
from evoweight.workflow.planned_dataset import PlannedDataset

Wildcards = Mapping[str, str]
Json = dict[str, Any]


class Study:
    """Wildcards hold safe ids; reports hold the names that users gave."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = Config.parse(dict(config))
        self.datasets = {paths.safe_id(n): PlannedDataset.load(n, self.config) for n in self.config.datasets}
        features = (name for dataset in self.config.datasets.values() for name in dataset.features)
        self._names = {paths.safe_id(name): name for name in (*features, *self.config.methods)}
        for search in self.searches():
            if search["seed"] == "0":
                self._check_search_folds(search)

    def feature_sets(self) -> Iterator[Wildcards]:
        for key, dataset in self.datasets.items():
            for features in dict.fromkeys(self.config.datasets[dataset.name].features):
                yield {"dataset": key, "features": paths.safe_id(features)}

    def shards(self) -> list[Wildcards]:
        return [{**w, "shard": shard} for w in self.feature_sets() for shard in self._dataset(w).shards]

    def folds(self) -> list[Wildcards]:
        return [
            {**w, "fold": fold} for w in self.feature_sets() for fold in self._dataset(w).splits.scored_folds
        ]

    def baselines(self) -> list[Wildcards]:
        return [
            {**w, "method": paths.safe_id(method)} for w in self.folds() for method in self.config.methods
        ]

    def searches(self) -> list[Wildcards]:
        search = self.config.search
        runs = [
            {"preset": preset, "seed": str(seed)} for preset in search.presets for seed in range(search.seeds)
        ]
        return [{**w, **run} for w in self.folds() for run in runs]

    def of_each_shard(self, pattern: str, w: Wildcards) -> list[str]:
        return [pattern.format_map({**w, "shard": shard}) for shard in self._dataset(w).shards]

    def of_each_fold(self, pattern: str, w: Wildcards) -> list[str]:
        return [pattern.format_map({**w, "fold": fold}) for fold in self._dataset(w).splits.folds]

    # The settings of each stage: all that it depends on beside its input files, and nothing more.

    def split_settings(self, w: Wildcards) -> Json:
        dataset = self._dataset(w)
        return {"splits": dataset.splits.as_json(), "warnings": dataset.warnings}

    def descriptor_settings(self, w: Wildcards) -> Json:
        features = self.config.feature_settings(self._names[w["features"]]).descriptor_settings()
        return {"features": features, "samples": self._dataset(w).shards[w["shard"]]}

    def vocabulary_settings(self, w: Wildcards) -> Json:
        splits = self._dataset(w).splits
        return {
            "features": self.config.feature_settings(self._names[w["features"]]).model_dump(mode="json"),
            "train": sorted(splits.samples[row] for row in splits.folds[w["fold"]]["train"]),
        }

    def shard_count_settings(self, w: Wildcards) -> Json:
        return self.descriptor_settings(w) | {"folds": list(self._dataset(w).splits.folds)}

    def count_settings(self, w: Wildcards) -> Json:
        return {"fold": w["fold"]}

    def scoring_settings(self, w: Wildcards) -> Json:
        settings = self.config.model_dump(mode="json", include={"weighting", "scoring"})
        return settings | (
            {"formula": self.config.methods[self._names[w["method"]]]} if "method" in w else {}
        )

    def search_settings(self, w: Wildcards) -> Json:
        dataset = self._dataset(w)
        class_count = len(set(dataset.splits.training_labels(w["fold"])[0]))
        return {
            "preset": w["preset"],
            "seed": int(w["seed"]),
            "search": self.config.search_settings(dataset.name, w["preset"], class_count).model_dump(
                mode="json"
            ),
            "weighting": self.config.weighting.model_dump(mode="json"),
        }

    def table_settings(self, _: Wildcards) -> Json:
        """What each input file is of, in the order of the inputs."""
        return {
            "standard": list(self.config.schemes),
            "baselines": [self._named(w) for w in self.baselines()],
            "searches": [self._named(w) for w in self.searches()],
        }

    def figure_settings(self, _: Wildcards) -> Json:
        return self.config.report.model_dump(mode="json")

    def _dataset(self, w: Wildcards) -> PlannedDataset:
        return self.datasets[w["dataset"]]

    def _named(self, w: Wildcards) -> Json:
        method = self._names[w["method"]] if "method" in w else "evolved"
        named = {"dataset": self._dataset(w).name, "features": self._names[w["features"]], "method": method}
        return named | {key: w.get(key, "") for key in ("preset", "seed", "fold")}

    def _check_search_folds(self, w: Wildcards) -> None:
        dataset, folds = self._dataset(w), self.search_settings(w)["search"]["folds"]
        try:
            stratified_folds(
                *dataset.splits.training_labels(w["fold"]), folds, 0, f"search.{w['preset']}.folds"
            )
        except InputError as error:
            raise InputError(
                f"data set '{dataset.name}': in the training rows of fold {w['fold']}, {error}"
            ) from None


def files(pattern: str, jobs: list[Wildcards]) -> list[str]:
    return [pattern.format_map(w) for w in jobs]

"""The plan of a whole study: which jobs there are, and the settings of each."""

from collections.abc import Iterator, Mapping
from typing import Any

from evoweight.code_digest import code_digest
from evoweight.descriptors.settings import WordSettings
from evoweight.evaluation.results import BEST_STANDARD, EVOLVED
from evoweight.samples.media import MEDIA
from evoweight.workflow import paths
from evoweight.workflow.config import Config
from evoweight.workflow.planned_dataset import PlannedDataset

Wildcards = Mapping[str, str]
Json = dict[str, Any]


class Study:
    """Wildcards hold safe ids; reports hold the names that users gave."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = Config.parse(dict(config))
        names = () if self.config.tables else self.config.datasets
        self.datasets = {paths.safe_id(name): PlannedDataset(name, self.config) for name in names}
        features = (
            name for dataset in self.datasets.values() for name in (*dataset.features, dataset.all_features)
        )
        self._names = {paths.safe_id(name): name for name in (*features, *self.config.methods)}

    def feature_sets(self, words: bool | None = True) -> Iterator[Wildcards]:
        """Those that end as counts of words, the others, or with None all."""
        for key, dataset in self.datasets.items():
            sets = ({"dataset": key, "features": paths.safe_id(name)} for name in dataset.features)
            yield from (w for w in sets if words in (None, self.has_words(w)))

    def has_words(self, w: Wildcards) -> bool:
        is_counted = isinstance(self.features(w), WordSettings) or self.dataset(w).survey.kind == "counts"
        return is_counted and not w.get("pooled")

    def pictured(self) -> list[Wildcards]:
        return [w for w in self.feature_sets(None) if self.dataset(w).survey.kind == "images"]

    def shards(self) -> list[Wildcards]:
        sets = filter(self.features, self.feature_sets())
        return [{**w, "shard": shard} for w in sets for shard in self.dataset(w).shards]

    def folds(self, scored: bool = True) -> list[Wildcards]:
        """Without `scored`, also the fold of all rows that a model is trained on under k-fold."""
        splits = ((w, self.dataset(w).splits) for w in self.feature_sets())
        return [
            {**w, "fold": fold}
            for w, of_set in splits
            for fold in (of_set.scored_folds if scored else of_set.folds)
        ]

    def baselines(self, scored: bool = True) -> list[Wildcards]:
        return [
            {**w, "method": paths.safe_id(method)}
            for w in self.folds(scored)
            for method in self.config.methods
        ]

    def references(self) -> list[Wildcards]:
        """The methods without words that some kinds of feature are compared with."""
        methods = ((w, getattr(self.features(w), "reference", None)) for w in self.folds())
        return [{**w, "method": method} for w, method in methods if method]

    def searches(self, scored: bool = True) -> list[Wildcards]:
        return [
            {**w, "preset": preset, "seed": seed}
            for w in self.folds(scored)
            for preset in self.presets(w)
            for seed in self._seeds()
        ]

    def models(self) -> list[Wildcards]:
        methods = [BEST_STANDARD, *([EVOLVED] if self._seeds() else [])]
        return [
            {**w, "preset": p, "method": m}
            for w in self.feature_sets()
            for p in self.presets(w)
            for m in methods
        ]

    def presets(self, w: Wildcards) -> tuple[str, ...]:
        return self.config.presets(self.dataset(w).name)

    def kept_descriptors(self, w: Wildcards) -> list[str]:
        """What counting a shard reads in place of its samples."""
        return files(paths.DESCRIPTORS, [w] if self.features(w).costly else [])

    def model_inputs(self, w: Wildcards) -> dict[str, list[str]]:
        """`rivals` are the scores files of the formulas that the model is chosen among."""
        final = self.final(w)
        if w["method"] in map(paths.safe_id, self.config.methods):
            rivals = files(paths.SCHEME_SCORES, [final])
        else:
            rivals = self.rivals(final, evolved=w["method"] != BEST_STANDARD)
        vocabulary = files(paths.VOCABULARY, [final] if self.features(w) else [])
        return {"rivals": rivals, "counts": files(paths.COUNTS, [final]), "vocabulary": vocabulary}

    def rivals(self, w: Wildcards, evolved: bool = True) -> list[str]:
        """The scores files of a fold's seeds or, without any, of its standard schemes."""
        if evolved and self._seeds():
            return files(paths.EVOLVED_SCORES, [{**w, "seed": seed} for seed in self._seeds()])
        return files(paths.SCHEME_SCORES, [{**w, "method": method} for method in self.config.schemes])

    def parts(self, w: Wildcards) -> list[Wildcards]:
        """With each of the data set's features."""
        return [
            {**w, "features": paths.safe_id(name), **({"pooled": "yes"} if pooled else {})}
            for name, pooled in self.dataset(w).parts
        ]

    def final(self, w: Wildcards) -> Wildcards:
        """With the fold that a model is trained on."""
        return {**w, "fold": list(self.dataset(w).splits.folds)[-1]}

    def of_each_shard(self, pattern: str, w: Wildcards) -> list[str]:
        return [pattern.format_map({**w, "shard": shard}) for shard in self.dataset(w).shards]

    def of_each_fold(self, pattern: str, w: Wildcards) -> list[str]:
        return [pattern.format_map({**w, "fold": fold}) for fold in self.dataset(w).splits.folds]

    # The settings of each stage: all that it depends on beside its input files, and nothing more.

    def split_settings(self, w: Wildcards) -> Json:
        dataset = self.dataset(w)
        return {"splits": dataset.splits.as_json(), "warnings": dataset.survey.warnings}

    def descriptor_settings(self, w: Wildcards) -> Json:
        features = self.features(w)
        return {
            "features": features.descriptor_settings(),
            # Stages import these two by name, so their own digests do not cover them.
            "describing": code_digest(features.module, MEDIA[features.takes].reader),
            "samples": self.dataset(w).shards[w["shard"]],
        }

    def vocabulary_settings(self, w: Wildcards) -> Json:
        splits = self.dataset(w).splits
        return {
            "features": self.features(w).model_dump(mode="json"),
            "train": sorted(splits.samples[row] for row in splits.folds[w["fold"]]["train"]),
        }

    def shard_count_settings(self, w: Wildcards) -> Json:
        return self.descriptor_settings(w) | {"folds": list(self.dataset(w).splits.folds)}

    def count_settings(self, w: Wildcards) -> Json:
        return {"fold": w["fold"]}

    def import_settings(self, w: Wildcards) -> Json:
        dataset = self.dataset(w)
        data = dataset.settings.model_dump(
            mode="json", include={"columns", "labels", "decimal", "layout", "table"}
        )
        return {
            "fold": w.get("fold"),
            "data": data | {"path": str(dataset.survey.path)},
            "samples": dataset.manifest,
            "terms": dataset.survey.terms_digest,
        }

    def svm_settings(self) -> Json:
        return self.config.model_dump(mode="json", include={"weighting", "scoring"})

    def model_settings(self, w: Wildcards) -> Json:
        return self.svm_settings() | self.source_settings(w) | {"rivals": self.model_inputs(w)["rivals"]}

    def source_settings(self, w: Wildcards, parts: list[Wildcards] | None = None) -> Json:
        dataset = self.dataset(w)
        if dataset.survey.kind not in MEDIA:
            return {"features": [], "reading": dataset.settings.model_dump(include={"columns", "decimal"})}
        reading = {
            "form": "" if MEDIA[dataset.survey.kind].mixed_forms else dataset.form,
            "archive": any(sample.source.row is not None for sample in dataset.survey.findings),
        }
        return {
            "features": [
                {"settings": self.features(part).model_dump(mode="json"), "words": self.has_words(part)}
                for part in parts or [w]
            ],
            "reading": reading,
        }

    def reference_settings(self, w: Wildcards) -> Json:
        return {
            "method": w["method"],
            "fold": w["fold"],
            "scoring": self.config.scoring.model_dump(mode="json"),
        }

    def scoring_settings(self, w: Wildcards) -> Json:
        return self.svm_settings() | (
            {"formula": self.config.methods[self._names[w["method"]]]} if "method" in w else {}
        )

    def search_settings(self, w: Wildcards) -> Json:
        dataset = self.dataset(w)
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
            "baselines": [self.named(w, self._names[w["method"]]) for w in self.baselines()],
            "references": [self.named(w, w["method"]) for w in self.references()],
            "searches": [self.named(w, EVOLVED) for w in self.searches()],
        }

    def dataset(self, w: Wildcards) -> PlannedDataset:
        return self.datasets[w["dataset"]]

    def named(self, w: Wildcards, method: str) -> Json:
        named = {"dataset": self.dataset(w).name, "features": self._names[w["features"]], "method": method}
        return named | {key: w.get(key, "") for key in ("preset", "seed", "fold")}

    def features(self, w: Wildcards) -> Any:
        return self.dataset(w).features[self._names[w["features"]]]

    def _seeds(self) -> list[str]:
        return [str(seed) for seed in range(self.config.search.seeds)]


def files(pattern: str, jobs: list[Wildcards]) -> list[str]:
    return [pattern.format_map(w) for w in jobs]

"""The jobs of the ensembles' branch, and the settings of each."""

from collections.abc import Iterator

from evoweight.ensembles.settings import (
    DEFAULT_ENSEMBLE,
    FUSED,
    MEMBERS,
    RECIPES,
    Sizes,
    member_parameters,
    members_of,
)
from evoweight.workflow import paths
from evoweight.workflow.study import Json, Study, Wildcards, files

Inputs = dict[str, list[str]]


class EnsemblePlan:
    def __init__(self, study: Study) -> None:
        self._study, self._config = study, study.config.ensembles
        self.recipes = RECIPES | self._config.custom
        self._names = {paths.safe_id(name): name for name in (*MEMBERS, *self.recipes)}

    def shards(self) -> list[Wildcards]:
        sets = (w for w in self._study.feature_sets(words=False) if self._study.features(w))
        return [{**w, "shard": shard} for w in sets for shard in self._study.dataset(w).shards]

    def methods(self) -> list[Wildcards]:
        return [
            {**w, "preset": preset, "method": paths.safe_id(method)}
            for w in self._study.feature_sets(words=None)
            for preset in self.presets_of_set(w)
            for method in self._config.chosen(self._study.dataset(w).settings.ensembles)
        ]

    def presets_of_set(self, w: Wildcards) -> tuple[str, ...]:
        """Tables and whole-sample features always have ensembles; words have them on request."""
        return (
            self._presets(w)
            if self._study.dataset(w).settings.ensembles or not self._study.has_words(w)
            else ()
        )

    def members(self) -> list[Wildcards]:
        wanted = [{**w, "method": member} for w in self.methods() for member in self._members_of(w)]
        return list({tuple(w.values()): w for w in wanted}.values())

    def fusions(self) -> list[Wildcards]:
        return [
            {**w, "fold": fold} for w in self._fused() for fold in self._study.dataset(w).splits.scored_folds
        ]

    def models(self) -> list[Wildcards]:
        own = [w for w in self.methods() if w["method"] == DEFAULT_ENSEMBLE and not self._study.has_words(w)]
        return own + [{**w, "method": FUSED} for w in self._fused()]

    def covers_the_study(self) -> bool:
        return all(self._study.dataset(w).settings.ensembles for w in self._study.feature_sets())

    # Input files.

    def reduction_inputs(self, w: Wildcards) -> Inputs:
        return {"counts": files(paths.COUNTS, [w]), "rivals": self._study.rivals(w)}

    def member_inputs(self, w: Wildcards) -> Inputs:
        splits = {"splits": files(paths.SPLITS, [w])}
        if self._study.has_words(w):
            folds = self._study.dataset(w).splits.scored_folds
            return splits | {"reduced": files(paths.REDUCED, [{**w, "fold": fold} for fold in folds])}
        return splits | {"columns": self._columns(w)}

    def recipe_inputs(self, w: Wildcards) -> Inputs:
        return {
            "members": files(paths.ENSEMBLE_SCORES, [{**w, "method": name} for name in self._members_of(w)])
        }

    def fusion_inputs(self, w: Wildcards) -> Inputs:
        inputs = {"splits": files(paths.SPLITS, [w])}
        for at, part in enumerate(self._study.parts(w)):
            if self._study.has_words(part):
                found = self.reduction_inputs(part)
            elif "pooled" in part:
                found = {"descriptors": self._study.of_each_shard(paths.DESCRIPTORS, part)}
            else:
                found = {"columns": self._columns(part)}
            inputs |= {f"{name}{at}": of_part for name, of_part in found.items()}
        return inputs

    def fused_model_inputs(self, w: Wildcards) -> Inputs:
        final = self._study.final(w)
        words = list(filter(self._study.has_words, self._study.parts(final)))
        return self.fusion_inputs(final) | {"vocabulary": files(paths.VOCABULARY, words)}

    def ensemble_model_inputs(self, w: Wildcards) -> Inputs:
        if not self._study.has_words(w):
            return self.member_inputs(w)
        return self._study.model_inputs(w) | {"splits": files(paths.SPLITS, [w])}

    # Settings.

    def reduction_settings(self, w: Wildcards) -> Json:
        weighting = self._study.config.weighting.model_dump(mode="json")
        return {
            "weighting": weighting,
            "components": self._sizes(w).components,
            "rivals": self._study.rivals(w),
        }

    def member_settings(self, w: Wildcards) -> Json:
        return {"member": w["method"], "parameters": member_parameters(self._sizes(w))[w["method"]]}

    def recipe_settings(self, w: Wildcards) -> Json:
        return {"recipe": self.recipes[self._names[w["method"]]].model_dump(mode="json")}

    def fusion_settings(self, w: Wildcards) -> Json:
        return self._study.svm_settings() | {
            "fold": w["fold"],
            "parts": len(self._study.parts(w)),
            "inputs": self.fusion_inputs(w),
        }

    def fused_model_settings(self, w: Wildcards) -> Json:
        sources = self._study.source_settings(w, self._study.parts(w))
        return self.fusion_settings(self._study.final(w)) | sources

    def ensemble_model_settings(self, w: Wildcards) -> Json:
        name = self._names[w["method"]]
        recipe = self._config.custom.get(name)
        method = {"method": recipe.members, "rule": recipe.rule} if recipe else {"method": name}
        return self._study.source_settings(w) | {
            "fold": self._study.final(w)["fold"],
            "ensemble": method | {"settings": self._sizes(w).model_dump(mode="json")},
            **(self.reduction_settings(self._study.final(w)) if self._study.has_words(w) else {}),
        }

    def table_settings(self, w: Wildcards) -> Json:
        study = self._study
        return study.table_settings(w) | {
            "control": self._config.control,
            "ensembles": [study.named(job, self._names[job["method"]]) for job in self.methods()],
            "fusions": [study.named(job, FUSED) for job in self.fusions()],
        }

    def _fused(self) -> Iterator[Wildcards]:
        for key, dataset in self._study.datasets.items():
            if dataset.settings.ensembles and len(dataset.parts) > 1:
                w = {"dataset": key, "features": paths.safe_id(dataset.all_features)}
                yield from ({**w, "preset": preset} for preset in self._presets(w))

    def _presets(self, w: Wildcards) -> tuple[str, ...]:
        return self._config.presets or self._study.presets(w)

    def _columns(self, w: Wildcards) -> list[str]:
        return (
            self._study.of_each_shard(paths.COLUMNS, w)
            if self._study.features(w)
            else files(paths.TABLE, [w])
        )

    def _members_of(self, w: Wildcards) -> list[str]:
        name = self._names[w["method"]]
        return members_of(self.recipes.get(name, name))

    def _sizes(self, w: Wildcards) -> Sizes:
        return self._config.sizes(w["preset"])

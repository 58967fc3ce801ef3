"""Which searches are run: those of each preset on counts, that of `best`, and their controls."""

from collections.abc import Iterator
from typing import NamedTuple

from evoweight.data.splits import ALL_ROWS
from evoweight.evaluation.results import AUTO, BEST, EVOLVED, RANDOM_SEARCH, Key
from evoweight.methods.auto import needs_search
from evoweight.methods.method import ROWS
from evoweight.search.settings import ChannelSettings, RobustSettings, SearchSettings
from evoweight.support.cost import Cost
from evoweight.weighting.schemes import SCHEMES
from evoweight.workflow import paths
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.study import Inputs, Study, Wildcards


class PlannedSearch(NamedTuple):
    inputs: Inputs
    key: Key
    settings: SearchSettings | ChannelSettings
    cost: Cost
    left_out: list[str]


def formula_file(w: Wildcards) -> str:
    """`w` has a method, and a preset unless that method is one of `auto`."""
    steps = ("" if w["method"] == EVOLVED else w["method"], w.get("preset"))
    return paths.FORMULA.format(**w, search="/".join(filter(None, steps)))


def _scores_file(w: Wildcards) -> str:
    return (paths.SEED_SCORES if "preset" in w else paths.AUTO_SEED_SCORES).format_map(w)


class Searches:
    def __init__(self, study: Study) -> None:
        self._study, self._config = study, study.config

    def scores(self) -> list[str]:
        return list(map(_scores_file, self._scored()))

    def formulas(self) -> list[str]:
        return list(map(formula_file, self._scored()))

    def scores_of_best(self, found: FeatureSet, fold: str) -> list[str]:
        return [_scores_file(w) for w in self._of(found, fold) if w["method"] == BEST]

    def scores_of_models(self) -> list[str]:
        return list(map(_scores_file, self._on_all_rows()))

    def formulas_of_models(self) -> list[str]:
        return list(map(formula_file, self._on_all_rows()))

    def _on_all_rows(self) -> Iterator[Wildcards]:
        """The further searches that make the models under k-fold."""
        for found in (*self._study.auto, *self._study.searched):
            if found.dataset.splits.scored_folds and found.dataset.splits.model_fold == ALL_ROWS:
                yield from (w for w in self._of(found, ALL_ROWS) if w["method"] != RANDOM_SEARCH)

    def _scored(self) -> Iterator[Wildcards]:
        for found in (*self._study.auto, *self._study.searched):
            for fold in found.dataset.splits.scored_folds:
                yield from self._of(found, fold)

    def _of(self, found: FeatureSet, fold: str) -> list[Wildcards]:
        search = self._config.search
        if found in self._study.auto:
            methods = self._study.auto_methods(found.dataset)
            runs = [{"method": name} for name, (method, _) in methods.items() if needs_search(method)]
            seeds = search.seeds_of_best
        else:
            names = [EVOLVED, *(name for name in search.controls if name == RANDOM_SEARCH)]
            presets, seeds = self._config.presets(found.dataset.name), search.seeds
            runs = [{"method": name, "preset": preset} for preset in presets for name in names]
        return [found.ids | run | {"fold": fold, "seed": str(seed)} for run in runs for seed in range(seeds)]

    def planned(self, w: Wildcards) -> PlannedSearch:
        found, fold = self._study.set_of(w), w["fold"]
        dataset, (*control, last) = found.dataset, w["search"].split("/")
        settings: SearchSettings | ChannelSettings
        if w["features"] == AUTO and dataset.auto:
            sets = {
                name: dataset.auto_by_fold[fold][name]
                for name in self._study.auto_methods(dataset, fold)[BEST][1]
            }
            settings, run = self._config.search.best, {"method": last, "preset": ""}
            cost = settings.cost([own.size(fold) for own in sets.values()])
        else:
            sets, run = {ROWS: found}, {"method": control[0] if control else EVOLVED, "preset": last}
            settings = self.settings(found, fold, last)
            cost = settings.cost(found.size(fold))
        inputs = {f"features/{fold}/{name}": own.files(fold) for name, own in sets.items()}
        key = found.names | run | {"seed": w["seed"], "fold": fold}
        scored = self._config.standard(found.layout) if isinstance(settings, RobustSettings) else SCHEMES
        left_out = [name for name in SCHEMES if name not in scored]
        return PlannedSearch(inputs | {"splits": [found.path(paths.SPLITS)]}, key, settings, cost, left_out)

    def settings(self, found: FeatureSet, fold: str, preset: str) -> SearchSettings:
        class_count = len(set(found.dataset.splits.rows(fold, "train").labels.tolist()))
        return self._config.search_settings(found.dataset.name, preset, class_count)

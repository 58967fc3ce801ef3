"""Which methods are scored and saved, and what each is fitted to. A new method is entered here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from evoweight.encoders.channel import Channel
from evoweight.evaluation.results import (
    AUTO,
    BEST,
    BEST_STANDARD,
    EARLY,
    EVOLVED,
    FUSED,
    NEAREST_NEIGHBOUR,
    POOLED_SVM,
    RANDOM_SEARCH,
    Key,
    leaders,
)
from evoweight.methods.auto import needs_search
from evoweight.methods.combination import Combination
from evoweight.methods.ensemble import Ensemble
from evoweight.methods.fusion import Fusion
from evoweight.methods.members.settings import DEFAULT_ENSEMBLE, METHODS, RECIPES, members_of
from evoweight.methods.method import ROWS, Method
from evoweight.methods.nearest_neighbour import NearestNeighbour
from evoweight.methods.pooled_svm import PooledSvm
from evoweight.methods.weighted import Weighted
from evoweight.support.cost import Cost
from evoweight.support.errors import InputError
from evoweight.workflow import paths
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.job import Samples
from evoweight.workflow.planned_dataset import PlannedDataset
from evoweight.workflow.searches import Searches, formula_file
from evoweight.workflow.study import Inputs, Study, Wildcards

_TRANSFERS = "transfers"
_PERCENTS_OF_A_CURVE, _PERCENTS_SEEN = (10, 25, 50), (20, 40, 60, 80)


def _wildcards_of_model(file: str) -> dict[str, str]:
    return {"features": AUTO, "method": BEST} | paths.wildcards_in(file, (paths.MODEL, paths.BEST_MODEL))


@dataclass(frozen=True)
class Run:
    """A method, fitted in each of some folds."""

    method: Method
    sets: dict[str, FeatureSet]
    """Its channels, by names of this run's own."""
    folds: list[str]
    key: Key
    inputs: Inputs
    cost: Cost
    keeps_classifier: bool = False
    """It may become the model, which then needs no fit of its own."""
    beginnings: Samples | None = None
    """The first parts of all samples, if it is fitted to those."""

    @property
    def channels_of_beginnings(self) -> dict[str, Channel]:
        return self.channels if self.beginnings else {}

    @property
    def channels(self) -> dict[str, Channel]:
        return {name: found.channel for name, found in self.sets.items() if found.channel}


def _vocabularies(run: Run) -> Inputs:
    words = {name: found for name, found in run.sets.items() if found.channel and found.layout}
    return {
        f"vocabulary/{n}": [found.path(paths.VOCABULARY, fold=run.folds[0])] for n, found in words.items()
    }


class Runs:
    def __init__(self, study: Study, searches: Searches) -> None:
        self._study, self._searches, self._config = study, searches, study.config
        self._recipes = RECIPES | study.config.ensembles.custom
        self._names = {paths.safe_id(name): name for name in (*study.config.formulas, *self._recipes)}
        self.baseline_methods = {
            POOLED_SVM: PooledSvm(scoring=study.config.scoring),
            NEAREST_NEIGHBOUR: NearestNeighbour(),
        }

    # The files of the study.

    def baselines(self) -> list[str]:
        schemes = [
            words.path(paths.SCHEME_SCORES, fold=fold, method=paths.safe_id(method))
            for words, fold in self._folds()
            for method in self._config.methods(words.layout)
        ]
        others = (
            s.path(paths.SCHEME_SCORES, fold=f, method=s.baseline) for s, f in self._folds() if s.baseline
        )
        return [*schemes, *others]

    def fits(self) -> list[str]:
        return [
            found.path(paths.SCHEME_SCORES, fold=fold, method=method)
            for found in self._study.auto
            for fold in found.dataset.splits.scored_folds
            for method, (own, _) in self._study.auto_methods(found.dataset).items()
            if not needs_search(own)
        ]

    def ensembles(self) -> list[str]:
        return [
            found.path(paths.ENSEMBLE_SCORES, preset=preset, method=paths.safe_id(method))
            for found in self._study.sets
            for preset, method in self.ensembles_of(found)
        ]

    def fusions(self) -> list[str]:
        return [
            paths.PRESET_SCORES.format(**w, fold=fold)
            for w in self._fused()
            for fold in self._study.splits(w).scored_folds
        ]

    def transfers(self) -> list[str]:
        sets = self._study.searched if self._config.report.transfer else []
        return [
            target.path(
                paths.TRANSFER_SCORES, method=_TRANSFERS, preset=preset, source=ids[0], source_features=ids[1]
            )
            for source in sets
            for ids in [list(source.ids.values())]
            for preset in self._config.presets(source.dataset.name)
            for target in sets
            if target.dataset is not source.dataset
            and (source.dataset.name, target.dataset.name) not in self._study.overlaps
        ]

    def models(self) -> list[str]:
        files = [found.path(paths.BEST_MODEL) for found in self._study.auto]
        files += (paths.MODEL.format_map(w) for w in self._fused())
        for found in self._study.sets:
            chosen = [BEST_STANDARD, EVOLVED] if found in self._study.searched else [BEST_STANDARD]
            of_words = [(p, method) for p in self._config.presets(found.dataset.name) for method in chosen]
            default = [pair for pair in self.ensembles_of(found) if pair[1] == DEFAULT_ENSEMBLE]
            files += (
                found.path(paths.MODEL, preset=p, method=m)
                for p, m in (of_words if found.layout else default)
            )
        return files

    def leading_models(self) -> dict[str, Key]:
        """For each data set, the model that the page recommends, by its file. No score has a say."""
        keys = {file: self._key(_wildcards_of_model(file)) for file in self.models()}
        leading = leaders(keys.values()).values()
        return {file: key for file, key in keys.items() if key in leading}

    def learning_curves(self) -> list[str]:
        models = self.leading_models() if self._config.report.learning_curve else ()
        return self._curves(models, "learning-curve", _PERCENTS_OF_A_CURVE)

    def early_curves(self) -> list[str]:
        return self._curves(self._early_models(), EARLY, _PERCENTS_SEEN)

    def _early_models(self) -> list[str]:
        return [
            file for file, key in self.leading_models().items() if self._config.datasets[key["dataset"]].early
        ]

    def _curves(
        self, models: Iterable[str], curve: str, percents: Sequence[int], fold: str = ""
    ) -> list[str]:
        return [
            paths.CURVE_SCORES.format_map(
                {"preset": AUTO} | w | {"curve": curve, "fold": own, "percent": percent}
            )
            for w in map(_wildcards_of_model, models)
            for own in ([fold] if fold else self._study.splits(w).scored_folds)
            for percent in percents
        ]

    def ensembles_of(self, found: FeatureSet) -> list[tuple[str, str]]:
        """Presets and methods. Words get the ensembles only on request, and other features always."""
        wanted = found.dataset.settings.ensembles
        presets = self._study.ensemble_presets(found.dataset) if wanted or not found.layout else ()
        return [(preset, method) for preset in presets for method in self._config.ensembles.chosen(wanted)]

    def is_fused(self, dataset: PlannedDataset) -> bool:
        return bool(dataset.settings.ensembles) and len(dataset.parts) > 1

    def _folds(self) -> Iterator[tuple[FeatureSet, str]]:
        return (
            (words, fold) for words in self._study.word_sets for fold in words.dataset.splits.scored_folds
        )

    def _fused(self) -> Iterator[Wildcards]:
        for key, dataset in self._study.datasets.items():
            w = {"dataset": key, "features": paths.safe_id(dataset.all_features), "method": FUSED}
            yield from (
                w | {"preset": p} for p in self._study.ensemble_presets(dataset) if self.is_fused(dataset)
            )

    # One job.

    def key_of(self, file: str) -> Key:
        """How the tables name the scores in this file. One of several folds has no fold."""
        return self._key(paths.wildcards_in(file, paths.OF_SCORES))

    def scoring(self, wildcards: Wildcards) -> Run:
        w = paths.wildcards_in(paths.SCORES.format_map(wildcards), paths.OF_SCORES)
        if "percent" in w:
            return self._point_of_a_curve(w)
        return self._run(
            w, [w["fold"]] if "fold" in w else self._study.splits(w).scored_folds, as_model=False
        )

    def saving(self, wildcards: Wildcards) -> Run:
        file, fold = paths.ANY_MODEL.format_map(wildcards), self._study.splits(wildcards).model_fold
        run = self._run(_wildcards_of_model(file), [fold], as_model=True)
        early = self._curves({file} & {*self._early_models()}, EARLY, _PERCENTS_SEEN, fold)
        inputs = run.inputs | _vocabularies(run) | {EARLY: early}
        return replace(run, inputs=inputs, cost=replace(run.cost, disk_mb=20))

    def _point_of_a_curve(self, w: Wildcards) -> Run:
        """As a model is, it is fitted with the formula that validated best."""
        run = self._run({**w, "preset": "" if w["features"] == AUTO else w["preset"]}, [w["fold"]], True)
        if w["curve"] != EARLY:
            return run
        dataset, percent = self._study.dataset(w), int(w["percent"])
        sizes = dataset.sizes(dataset.splits.samples)
        seconds = sum(own.descriptor.cost(sizes, 0).seconds for own in run.channels.values()) * percent / 50
        memory = sum(found.size(w["fold"]).columns for found in run.sets.values()) * len(sizes) * 6e-6
        return replace(
            run,
            inputs={name: files for name, files in run.inputs.items() if not name.startswith("features/")}
            | _vocabularies(run),
            cost=replace(run.cost, seconds=run.cost.seconds + seconds, mb=run.cost.mb + memory),
            keeps_classifier=w["fold"] == dataset.splits.model_fold,
            beginnings=dataset.beginnings(percent),
        )

    def _run(self, w: Wildcards, folds: list[str], as_model: bool) -> Run:
        dataset, name = self._study.dataset(w), self._names.get(w["method"], w["method"])
        inputs: Inputs = {}
        keeps = False
        if w["features"] == AUTO and dataset.auto:
            if name not in (methods := self._study.auto_methods(dataset, folds[0])):
                raise InputError(f"the features '{AUTO}' have no method '{name}'")
            method, channels = methods[name]
            sets = {channel: dataset.auto_by_fold[folds[0]][channel] for channel in channels}
            if needs_search(method):
                seeds = self._searches.scores_of_best(dataset.by_id[AUTO], folds[0]) if as_model else []
                only = formula_file({"seed": "0", **w, "fold": folds[0]})
                inputs = {"fitted": seeds} if seeds else {f"rivals/{ROWS}": [only]}
                keeps = name == BEST and folds[0] == dataset.splits.model_fold
                if "percent" in w:
                    inputs, keeps = {f"rivals/{ROWS}": seeds}, False
        elif name == FUSED:
            method = Fusion(weighting=self._config.weighting, scoring=self._config.scoring)
            sets = {f"part{at}": found for at, (_, found) in enumerate(dataset.parts)}
            words = {part: found for part, found in sets.items() if found.layout}
            inputs = {
                f"rivals/{p}": self._study.rivals(found, folds[0], w["preset"]) for p, found in words.items()
            }
        else:
            found = self._study.set_of(w)
            sets = {ROWS: found.whole if name == found.baseline else found}
            method, inputs = self._on_one_set(name, found, w, folds, as_model)
        sets = {part: found.in_fold(folds[0]) for part, found in sets.items()}
        inputs["splits"] = [paths.SPLITS.format_map(w)]
        if not any(name.startswith(("features/", "members/")) for name in inputs):
            inputs |= {f"features/{f}/{part}": found.files(f) for f in folds for part, found in sets.items()}
        sizes = [found.size(folds[0]) for found in sets.values()]
        if isinstance(method, Ensemble) and not as_model and sets[ROWS].layout:
            sizes = [sizes[0]._replace(columns=self._study.reduction(w["preset"]).components)]
        cost = method.cost(sizes)
        if "fitted" in inputs:
            cost = replace(cost, seconds=1)
        if len(folds) > 1:
            # Each thread then fits a fold of its own.
            cost = Cost(len(folds) * cost.seconds, 0, cost.mb + cost.mb_a_thread, cost.disk_mb)
        return Run(method, sets, folds, self._key(w), inputs, cost, keeps)

    def _on_one_set(
        self, name: str, found: FeatureSet, w: Wildcards, folds: list[str], as_model: bool
    ) -> tuple[Method, Inputs]:
        """The method, and the inputs that it needs beside the set's features or in their place."""
        study = self._study
        weighted = partial(Weighted, weighting=self._config.weighting, scoring=self._config.scoring)
        if name in (EVOLVED, RANDOM_SEARCH) and "seed" in w:
            return weighted(), {"rivals/rows": [formula_file(w)]}
        if name == found.baseline:
            return self.baseline_methods[name], {}
        if name in METHODS or name in self._recipes:
            return self._ensemble(name, found, w["preset"], folds, as_model)
        if formula := self._config.methods(found.layout).get(name):
            return weighted(formula=formula), {}
        if found.layout and name in (EVOLVED, BEST_STANDARD) and as_model:
            rivals = study.rivals(found, folds[0], w["preset"] if name == EVOLVED else None)
            return weighted(keeps_c=True), {"rivals/rows": rivals}
        if name == _TRANSFERS:
            source = self._source(w)
            rivals = study.rivals(source, source.dataset.splits.scored_folds[0], w["preset"])
            return weighted(), {"rivals/rows": rivals}
        raise InputError(f"the features '{found.name}' have no method '{name}'")

    def _ensemble(
        self, name: str, found: FeatureSet, preset: str, folds: list[str], as_model: bool
    ) -> tuple[Method, Inputs]:
        """Scoring shares the members' scores and the reduced words among ensembles. A model makes its own."""
        recipe, sizes = self._recipes.get(name, name), self._config.ensembles.sizes(preset)
        if not as_model and not isinstance(recipe, str):
            scores = {
                m: [found.path(paths.ENSEMBLE_SCORES, preset=preset, method=m)] for m in members_of(recipe)
            }
            return Combination(recipe=recipe), {
                f"members/{member}": files for member, files in scores.items()
            }
        if not found.layout:
            return Ensemble.of(recipe, sizes), {}
        if as_model:
            rivals = self._study.rivals(found, folds[0], preset)
            return Ensemble.of(recipe, sizes, self._study.reduction(preset)), {"rivals/rows": rivals}
        reduced = {f"features/{f}/rows": [found.path(paths.REDUCED, fold=f, preset=preset)] for f in folds}
        return Ensemble.of(recipe, sizes), reduced

    def _key(self, w: Wildcards) -> Key:
        dataset, name = self._study.dataset(w), self._names.get(w["method"], w["method"])
        features = dataset.all_features if name == FUSED else self._study.set_of(w).name
        key = {"dataset": dataset.name, "features": features, "method": name}
        key |= {column: w.get(column, "") for column in ("preset", "seed", "fold")}
        if "percent" in w:
            key |= {"curve": w["curve"], "percent": w["percent"]}
        if "source" in w:
            key |= {"source": self._source(w).dataset.name, "source_features": self._source(w).name}
        return key

    def _source(self, w: Wildcards) -> FeatureSet:
        return self._study.datasets[w["source"]].sets[w["source_features"]]

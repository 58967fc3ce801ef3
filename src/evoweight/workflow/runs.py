"""The list of runs: which method is fitted to which channels, and where its result goes.

A new method is entered here.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from evoweight.data.splits import ALL_ROWS
from evoweight.evaluation.results import (
    AUTO,
    BEST,
    BEST_STANDARD,
    COLUMNS_ONLY,
    EARLY,
    EVOLVED,
    FUSED,
    NEAREST_NEIGHBOUR,
    POOLED_SVM,
    RANDOM_SEARCH,
    RULE,
    Key,
    leaders,
)
from evoweight.methods.combination import Combination
from evoweight.methods.ensemble import Ensemble
from evoweight.methods.fusion import Fusion
from evoweight.methods.members.settings import DEFAULT_ENSEMBLE, METHODS, RECIPES, members_of
from evoweight.methods.method import ROWS, Method
from evoweight.methods.nearest_neighbour import NearestNeighbour
from evoweight.methods.pooled_svm import PooledSvm
from evoweight.methods.weighted import Weighted
from evoweight.search.settings import ChannelSettings, RuleSettings, SearchSettings
from evoweight.workflow import paths
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.planned_dataset import PlannedDataset
from evoweight.workflow.step import Files, Samples
from evoweight.workflow.study import Study

_PERCENTS_OF_A_CURVE, _PERCENTS_SEEN = (10, 25, 50), (20, 40, 60, 80)
_FORMULAS = f"rivals/{ROWS}"


@dataclass(frozen=True)
class Run:
    """A method, fitted in each of some folds."""

    output: Path
    key: Key
    """How the tables name it. A run in several folds has no fold there."""
    method: Method
    channels: dict[str, FeatureSet]
    folds: list[str]
    needs: Files = field(default_factory=dict)
    """Its inputs beside the splits and the channels."""
    batch: str = ""
    """The name of the job that it shares with others, if it is short."""
    search: SearchSettings | ChannelSettings | RuleSettings | None = None
    """The search that first makes the formula that it needs."""
    columns: int | None = None
    """The width of its rows, if they are among its needs in place of the channels."""
    keeps_classifier: bool = False
    """Its scores' file keeps the classifier for a model. A model with this is not fitted again."""
    beginnings: Samples | None = None
    """The first parts of all samples, if it is fitted to those."""

    @property
    def dataset(self) -> PlannedDataset:
        return next(iter(self.channels.values())).dataset

    @property
    def formula_file(self) -> Path:
        return self.needs[_FORMULAS][0]


def outputs(runs: Iterable[Run]) -> list[str]:
    return [str(run.output) for run in runs]


class Runs:
    """The lists that a target or the report asks for. `scores` and `models` have all others too."""

    def __init__(self, study: Study) -> None:
        self._study, self._config = study, (config := study.config)
        self._weighted = partial(Weighted, weighting=config.weighting, scoring=config.scoring)
        self._recipes = RECIPES | config.ensembles.custom
        self.baseline_methods = {
            POOLED_SVM: PooledSvm(scoring=config.scoring),
            NEAREST_NEIGHBOUR: NearestNeighbour(),
        }
        of_auto = [run for auto in study.auto for run in self._of_auto(auto)]
        schemes = [run for words in study.word_sets for run in self._schemes(words)]
        evolved = [run for words in study.searched for run in self._evolved(words)]
        members = [run for features in study.sets for run in self._ensembles(features)]
        self.fits = [run for run in of_auto if not run.key["seed"] and run.folds != [ALL_ROWS]]
        self.fits_for_models = [run for run in of_auto if not run.search and run.folds == [ALL_ROWS]]
        self.baselines = [run for run in schemes if run.folds != [ALL_ROWS]]
        self.baselines += (
            run for words in study.word_sets if words.baseline for run in self._baselines(words)
        )
        searches = [run for run in of_auto if run.key["seed"]]
        searches += (run for run in evolved if run.key["preset"] in config.presets(run.dataset.name))
        self.evolved = [run for run in searches if run.folds != [ALL_ROWS]]
        self.evolved_for_models = [
            run for run in searches if run.folds == [ALL_ROWS] and run.dataset.splits.scored_folds
        ]
        by_name = {(*run.key.values(),): run for run in members}
        self.ensembles = [
            by_name[(*features.key(method, preset).values(),)]
            for features in study.sets
            for preset, method in self.ensembles_of(features)
        ]
        datasets = study.datasets.values()
        self.fusions = [
            run
            for dataset in datasets
            for fold in dataset.splits.scored_folds
            for run in self._fusions(dataset, fold)
            if dataset.is_fused
        ]
        self.transfers = list(self._transfers())
        listed = [pair for dataset in datasets for pair in self._models(dataset, dataset.splits.model_fold)]
        self.usual_models = [run for run, is_usual in listed if is_usual]
        leading = leaders(run.key for run in self.usual_models).values()
        self.leading_models = [run for run in self.usual_models if run.key in leading]
        """For each data set, the model that the page recommends. No score has a say."""
        curves = self.leading_models if config.report.learning_curve else []
        self.learning_curves = [
            point
            for model in curves
            for point in self._curve(
                model, "learning-curve", _PERCENTS_OF_A_CURVE, model.dataset.splits.scored_folds
            )
        ]
        early = {model.output: list(self._early(model)) for model in self.leading_models}
        self.early_curves = [run for points in early.values() for run in points if run.folds != [ALL_ROWS]]
        self.models = [
            replace(
                run,
                needs=run.needs
                | {EARLY: [p.output for p in early.get(run.output, ()) if p.keeps_classifier]},
            )
            for run, _ in listed
        ]
        everything = (
            *(*of_auto, *schemes, *self.baselines, *evolved, *members, *self.fusions, *self.transfers),
            *(*self.learning_curves, *(run for points in early.values() for run in points)),
        )
        self.scores = list({run.output: run for run in everything}.values())

    def ensembles_of(self, features: FeatureSet) -> list[tuple[str, str]]:
        """Presets and methods. Words get the ensembles only on request, and other features always."""
        wanted = features.dataset.settings.ensembles
        presets = self._study.ensemble_presets(features.dataset) if wanted or not features.layout else ()
        return [(preset, method) for preset in presets for method in self._config.ensembles.chosen(wanted)]

    def _of_auto(self, auto: FeatureSet) -> Iterator[Run]:
        splits = auto.dataset.splits
        for fold in splits.folds:
            for name, (method, channels) in self._study.auto_methods(auto.dataset, fold).items():
                if name == RULE and (named := auto.dataset.named(fold)):
                    yield replace(
                        _in_fold(auto, name, method, channels, fold),
                        output=self._study.seeds_of_auto(auto, fold, name)[0],
                        needs={_FORMULAS: [auto.path(paths.FORMULA, fold=fold, search=name, seed=0)]},
                        search=RuleSettings(source=named),
                        keeps_classifier=fold == splits.model_fold,
                    )
                elif not method.searches:
                    if (is_saved := name == BEST and fold == splits.model_fold) or fold != ALL_ROWS:
                        yield replace(_in_fold(auto, name, method, channels, fold), keeps_classifier=is_saved)
                elif name == BEST or fold != ALL_ROWS:
                    search = self._study.folder_of_search(auto, name)
                    for seed, output in enumerate(self._study.seeds_of_auto(auto, fold, name)):
                        yield Run(
                            *(output, auto.key(name, "", seed, fold), method, channels, [fold]),
                            needs={
                                _FORMULAS: [auto.path(paths.FORMULA, fold=fold, search=search, seed=seed)]
                            },
                            search=self._config.search.best,
                            keeps_classifier=name == BEST and fold == splits.model_fold,
                        )

    def _schemes(self, words: FeatureSet) -> Iterator[Run]:
        """On all rows, only the standard schemes are needed, to choose the model among them."""
        formulas, standard = self._config.methods(words.layout), self._config.standard(words.layout)
        for fold in words.dataset.splits.folds:
            for name in standard if fold == ALL_ROWS else formulas:
                yield _in_fold(words, name, self._weighted(formula=formulas[name]), {ROWS: words}, fold)

    def _baselines(self, words: FeatureSet) -> Iterator[Run]:
        for fold in words.dataset.splits.scored_folds:
            yield _in_fold(
                words, words.baseline, self.baseline_methods[words.baseline], {ROWS: words.whole}, fold
            )

    def _evolved(self, words: FeatureSet) -> Iterator[Run]:
        search, dataset = self._config.search, words.dataset
        for fold in dataset.splits.folds:
            names = [EVOLVED, *[RANDOM_SEARCH] * (RANDOM_SEARCH in search.controls and fold != ALL_ROWS)]
            for preset in self._study.all_presets(dataset):
                settings = dataset.search_settings(preset, fold)
                for name, seed in ((name, seed) for name in names for seed in range(search.seeds)):
                    place = partial(words.path, fold=fold, seed=seed)
                    formula = place(paths.FORMULA, search=preset if name == EVOLVED else f"{name}/{preset}")
                    yield Run(
                        place(paths.SEED_SCORES, search=f"{name}/{preset}"),
                        *(words.key(name, preset, seed, fold), self._weighted(), {ROWS: words}, [fold]),
                        needs={_FORMULAS: [formula]},
                        search=settings,
                    )

    def _ensembles(self, features: FeatureSet) -> Iterator[Run]:
        """Ensembles share their members' scores, so each member comes before them."""
        folds, listed = features.dataset.splits.scored_folds, dict[tuple[str, str], None]()
        for preset, name in self.ensembles_of(features):
            listed |= {(preset, part): None for part in (*members_of(self._recipes.get(name, name)), name)}
        for preset, name in listed:
            recipe, sizes = self._recipes.get(name, name), self._config.ensembles.sizes(preset)
            place = partial(features.path, paths.ENSEMBLE_SCORES, preset=preset)
            method: Method = (
                Ensemble.of(name, sizes) if isinstance(recipe, str) else Combination(recipe=recipe)
            )
            run = Run(
                *(
                    place(method=paths.safe_id(name)),
                    features.key(name, preset),
                    method,
                    {ROWS: features},
                    folds,
                ),
                batch=_batch("ensembles", features, preset),
            )
            if recipe != name:
                members = {f"members/{member}": [place(method=member)] for member in members_of(recipe)}
                run = replace(run, needs=members, columns=len(members))
            elif features.layout:
                reduced = {
                    f"features/{fold}/{ROWS}": [features.path(paths.REDUCED, fold=fold, preset=preset)]
                    for fold in folds
                }
                run = replace(run, needs=reduced, columns=sizes.components)
            yield run

    def _fusions(self, dataset: PlannedDataset, fold: str) -> Iterator[Run]:
        if len(dataset.parts) < 2:
            return
        method = Fusion(weighting=self._config.weighting, scoring=self._config.scoring)
        channels = {
            part.ids["features"] + ".pooled" * part.is_beside_words: part for _, part in dataset.parts
        }
        for preset in self._study.ensemble_presets(dataset):
            joined = replace(dataset.parts[0][1], name=dataset.all_features)
            needs = {
                f"rivals/{name}": self._study.rivals(words, fold, preset)
                for name, words in channels.items()
                if words.layout
            }
            output = joined.path(paths.PRESET_SCORES, fold=fold, method=FUSED, preset=preset)
            yield Run(output, joined.key(FUSED, preset, fold=fold), method, channels, [fold], needs)

    def _transfers(self) -> Iterator[Run]:
        study, sets = self._study, self._study.searched if self._config.report.transfer else []
        for source, target in ((source, target) for source in sets for target in sets):
            pair = source.dataset.name, target.dataset.name
            is_apart = source.dataset is not target.dataset and pair not in study.overlaps
            for preset in self._config.presets(source.dataset.name) if is_apart else ():
                origin = {"source": source.dataset.name, "source_features": source.name}
                ids = {name: paths.safe_id(text) for name, text in origin.items()}
                yield Run(
                    target.path(paths.TRANSFER_SCORES, preset=preset, **ids),
                    target.key("transfers", preset) | origin,
                    *(self._weighted(), {ROWS: target}, target.dataset.splits.scored_folds),
                    needs={_FORMULAS: study.rivals(source, source.dataset.splits.scored_folds[0], preset)},
                    batch=_batch("transfers", target),
                )

    def _models(self, dataset: PlannedDataset, fold: str) -> Iterator[tuple[Run, bool]]:
        """Every model that can be asked for, fitted in this fold, and whether it is saved unasked."""
        study, presets = self._study, self._study.all_presets(dataset)
        for name, (method, channels) in study.auto_methods(dataset, fold).items() if dataset.auto else ():
            auto = dataset.all_of_auto
            run = Run(auto.path(paths.ANY_MODEL, model=name), auto.key(name), method, channels, [fold])
            if method.searches or name == BEST:
                run = replace(
                    run, needs={_FORMULAS: study.seeds_of_auto(auto, fold, name)}, keeps_classifier=True
                )
            yield from [(run, True)] * (name in (BEST, RULE))
            for preset in presets if name not in (RANDOM_SEARCH, COLUMNS_ONLY) else ():
                yield replace(run, output=auto.path(paths.MODEL, preset=preset, method=name)), False
        for run in self._fusions(dataset, fold):
            ids = {"dataset": dataset.id, "features": paths.safe_id(dataset.all_features)}
            output = Path(paths.MODEL.format(**ids, preset=run.key["preset"], method=FUSED))
            yield replace(run, output=output, key=run.key | {"fold": ""}), dataset.is_fused
        for features, preset in (
            (features, preset) for features in dataset.sets.values() for preset in presets
        ):
            usual = {
                name for of, name in self.ensembles_of(features) if (of, name) == (preset, DEFAULT_ENSEMBLE)
            }
            if features.layout:
                is_asked = preset in self._config.presets(dataset.name)
                usual = {BEST_STANDARD, *[EVOLVED] * (features in study.searched)} if is_asked else set()
            for name, method, needs in self._methods_of_models(features, preset, fold):
                output = features.path(paths.MODEL, preset=preset, method=paths.safe_id(name))
                channels = {ROWS: features.whole if name == features.baseline else features}
                yield Run(output, features.key(name, preset), method, channels, [fold], needs), name in usual

    def _methods_of_models(
        self, features: FeatureSet, preset: str, fold: str
    ) -> Iterator[tuple[str, Method, Files]]:
        evolved = {_FORMULAS: self._study.rivals(features, fold, preset)} if features.layout else {}
        if features.layout:
            yield (
                BEST_STANDARD,
                self._weighted(keeps_c=True),
                {_FORMULAS: self._study.rivals(features, fold, None)},
            )
            yield EVOLVED, self._weighted(keeps_c=True), evolved
        for name, formula in self._config.methods(features.layout).items():
            yield name, self._weighted(formula=formula), {}
        if features.baseline:
            yield features.baseline, self.baseline_methods[features.baseline], {}
        sizes = self._config.ensembles.sizes(preset)
        reduction = self._study.reduction(preset) if features.layout else None
        for name in (*METHODS, *self._config.ensembles.custom):
            yield name, Ensemble.of(self._recipes.get(name, name), sizes, reduction), evolved

    def _curve(self, model: Run, curve: str, percents: Sequence[int], folds: Iterable[str]) -> Iterator[Run]:
        """As the model is, each point is fitted with the formula that validated best."""
        key = model.key
        place = replace(next(iter(model.channels.values())), name=key["features"])
        for fold in folds:
            run = next(run for run, _ in self._models(model.dataset, fold) if run.output == model.output)
            for percent in percents:
                point = {"fold": fold, "curve": curve, "percent": str(percent)}
                output = place.path(
                    paths.CURVE_SCORES, method=key["method"], preset=key["preset"] or AUTO, **point
                )
                batch = _batch("curve", place, curve, f"fold-{fold}")
                yield replace(run, output=output, key=key | point, batch=batch, keeps_classifier=False)

    def _early(self, model: Run) -> Iterator[Run]:
        dataset = model.dataset
        for run in self._curve(
            model, EARLY, _PERCENTS_SEEN, dataset.splits.folds if dataset.settings.early else ()
        ):
            is_of_model = run.folds == [dataset.splits.model_fold]
            yield replace(
                run, beginnings=dataset.beginnings(int(run.key["percent"])), keeps_classifier=is_of_model
            )


def _in_fold(
    features: FeatureSet, name: str, method: Method, channels: dict[str, FeatureSet], fold: str
) -> Run:
    output = features.path(paths.SCHEME_SCORES, fold=fold, method=paths.safe_id(name))
    batch = _batch("baselines", features, f"fold-{fold}")
    return Run(output, features.key(name, fold=fold), method, channels, [fold], batch=batch)


def _batch(kind: str, features: FeatureSet, *further: str) -> str:
    """It names a rule. No id holds the sign that joins them."""
    return "@".join([f"score_{kind}", *features.ids.values(), *further])

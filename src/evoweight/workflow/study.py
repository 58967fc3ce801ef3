"""The study's data sets and their sets of features."""

from functools import cached_property
from itertools import permutations
from pathlib import Path

from evoweight.data.covariates import COVARIATES
from evoweight.data.overlap import trains_on_tests
from evoweight.data.summary import understood
from evoweight.evaluation.results import AUTO, BEST, EVOLVED, RULE
from evoweight.methods.auto import auto_methods
from evoweight.methods.method import Method
from evoweight.methods.pooled_svm import PooledSvm
from evoweight.support.errors import InputError, listed
from evoweight.weighting.reduction import Reduction
from evoweight.workflow import paths
from evoweight.workflow.config import Config
from evoweight.workflow.feature_set import Covariates, FeatureSet
from evoweight.workflow.planned_dataset import PlannedDataset


class Study:
    """Paths hold safe ids. Reports hold the names that users gave."""

    def __init__(self, config: Config) -> None:
        self.config = config
        names = () if config.tables else config.datasets
        self.datasets = {paths.safe_id(name): PlannedDataset(name, config) for name in names}
        self.sets = [features for dataset in self.datasets.values() for features in dataset.sets.values()]
        self.word_sets = [features for features in self.sets if features.layout]
        self.searched = [features for features in self.sets if features.is_counted and config.search.seeds]
        self.auto = [dataset.all_of_auto for dataset in self.datasets.values() if dataset.auto]
        self.scored_auto = [auto for auto in self.auto if auto.dataset.splits.scored_folds]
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
        datasets = list(self.datasets.values())
        lines = [f"{dataset.name}: {understood(dataset.survey)}" for dataset in datasets[:3]]
        if usual := [dataset for dataset in datasets if not dataset.settings.features]:
            names = listed(sorted({features.name for dataset in usual for features in dataset.sets.values()}))
            lines.append(
                f"Where no 'features' are named, this compares the papers' methods on {names}. For the model "
                "'best', use evoweight fit, or set 'features: auto'."
            )
        lines += (
            f"No transfer from {first} to {second}, which tests on its samples."
            for first, second in self.overlaps
        )
        return "".join(f"{line}\n" for line in lines)

    def counts(self) -> list[str]:
        files = (
            str(file)
            for dataset in self.datasets.values()
            for fold in dataset.splits.scored_folds
            for words in (*dataset.sets.values(), *dataset.auto_by_fold[fold].values())
            if words.layout
            for file in (dataset.splits_file, *words.files(fold))
        )
        return list(dict.fromkeys(files))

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

    def rivals(self, words: FeatureSet, fold: str, preset: str | None) -> list[Path]:
        """The scores of a preset's seeds or, without a preset or seeds, of the standard schemes."""
        seeds = range(self.config.search.seeds if preset and words.is_counted else 0)
        evolved = [
            words.path(paths.SEED_SCORES, fold=fold, search=f"{EVOLVED}/{preset}", seed=seed)
            for seed in seeds
        ]
        return evolved or [
            words.path(paths.SCHEME_SCORES, fold=fold, method=m) for m in self.config.standard(words.layout)
        ]

    def seeds_of_auto(self, auto: FeatureSet, fold: str, method: str) -> list[Path]:
        """The files of its scores. The model of a table has no search, and so no seeds."""
        if (auto.dataset.survey.kind, method) == ("table", BEST):
            return [auto.path(paths.SCHEME_SCORES, fold=fold, method=method)]
        seeds = range(1 if method == RULE else self.config.search.seeds_of_best)
        search = self.folder_of_search(auto, method)
        return [auto.path(paths.SEED_SCORES, fold=fold, search=search, seed=seed) for seed in seeds]

    @staticmethod
    def folder_of_search(auto: FeatureSet, method: str) -> str:
        return method + paths.MANY_ROWS * (method != RULE and auto.dataset.has_many_rows)

    def reduction(self, preset: str) -> Reduction:
        return Reduction(
            weighting=self.config.weighting, components=self.config.ensembles.sizes(preset).components
        )

    def ensemble_presets(self, dataset: PlannedDataset) -> tuple[str, ...]:
        return self.config.ensembles.presets or self.config.presets(dataset.name)

    def all_presets(self, dataset: PlannedDataset) -> list[str]:
        """An ensemble on words takes the formula that the search of its preset has evolved."""
        return list(dict.fromkeys([*self.config.presets(dataset.name), *self.ensemble_presets(dataset)]))

    def auto_methods(
        self, dataset: PlannedDataset, fold: str
    ) -> dict[str, tuple[Method, dict[str, FeatureSet]]]:
        """Each with its channels."""
        config, channels = self.config, dataset.auto_by_fold[fold]
        if dataset.splits.covariates:
            channels = channels | {COVARIATES: Covariates(dataset, fold, AUTO, None)}
        sizes, rival = (
            config.ensembles.sizes(self.ensemble_presets(dataset)[0]),
            PooledSvm(scoring=config.scoring),
        )
        methods = auto_methods(
            dataset.survey.kind,
            list(channels),
            dataset.outcome,
            bool(dataset.splits.units),
            sizes,
            rival,
            config.search.controls,
            dataset.named(fold) if dataset.splits.scored_folds else None,
        )
        return {name: (method, {n: channels[n] for n in names}) for name, (method, names) in methods.items()}

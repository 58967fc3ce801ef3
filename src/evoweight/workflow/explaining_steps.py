"""The steps that explain the saved models, and that answer for the samples without a label."""

from collections.abc import Iterator
from pathlib import Path

from evoweight.evaluation.results import BEST, RULE
from evoweight.methods.weighted import Weighted
from evoweight.report.contents import Subject
from evoweight.support.cost import Cost
from evoweight.workflow import paths
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.feature_steps import data_file
from evoweight.workflow.runs import Run, Runs
from evoweight.workflow.step import Files, Listed, Step
from evoweight.workflow.study import Study

_WITH_WORDS_TO_SHOW = ("images", "series", "audio")
_SAMPLES_SHOWN = 200


class Explanations:
    def __init__(self, study: Study, runs: Runs) -> None:
        self._study, self._config, self._auto = study, study.config, study.scored_auto
        sets = [*self._auto, *study.sets]
        self._pictured = [each for each in sets if each.dataset.survey.kind == "images"]
        self._explained = [
            each
            for each in sets
            if each in (*self._auto, *study.searched, *self._pictured) or self._channels(each)
        ]
        mappable = (features for features in reversed(self._pictured) if self._channels(features))
        self._mapped = list({features.dataset.name: features for features in mappable}.values())
        """Of each data set of images, the first whose model gets heat maps and a gallery of errors."""
        self._answering = [
            run
            for run in runs.leading_models
            if run.dataset.survey.unlabelled and run.dataset.splits.scored_folds
        ]
        self.files = [features.path(paths.EXPLANATION) for features in self._explained]
        self.of_unlabelled = [
            Path(paths.UNLABELLED.format(dataset=run.dataset.id)) for run in self._answering
        ]

    @property
    def figures(self) -> list[Subject]:
        """Those that show samples."""
        subjects = []
        for features in self._explained:
            is_pictured = features in self._pictured
            conditions = {
                ("zones", "suspects"): is_pictured and features in self._auto,
                ("heat_maps", "errors"): features in self._mapped,
                ("samples",): is_pictured,
                ("words",): bool(self._channels(features)),
            }
            subjects += [
                Subject(kind, **features.names)
                for kinds, holds in conditions.items()
                if holds
                for kind in kinds
            ]
        of_images = (run.key for run in self._answering if run.dataset.survey.kind == "images")
        subjects += (Subject("to_label", key["dataset"], key["features"]) for key in of_images)
        return [] if self._config.report.hide_samples else subjects

    def steps(self) -> Iterator[Step]:
        yield from map(self._explaining, self._explained)
        yield from map(_answering, self._answering, self.of_unlabelled)

    def _explaining(self, features: FeatureSet) -> Step:
        """It shows the saved model."""
        dataset, fold, config = features.dataset, features.dataset.splits.model_fold, self._config
        svm = Weighted(keeps_c=True, weighting=config.weighting, scoring=config.scoring)
        methods = self._study.auto_methods(dataset, fold) if features in self._auto else {}
        descriptor, channels = (
            features.channel.descriptor if features in self._pictured else None,
            self._channels(features),
        )
        params = {
            "key": features.names,
            "outcome": dataset.outcome,
            "fold": fold,
            "svm": svm,
            "best": methods[BEST][0] if methods else None,
            "rule": (methods[RULE][0], *methods[RULE][1], dataset.named(fold)) if RULE in methods else None,
            "design": dataset.survey.design,
            "descriptor": descriptor,
            "samples": dataset.all_samples if descriptor or channels else dataset.samples(()),
            "channels": {name: each.channel for name, each in channels.items()},
        }
        fitting = svm.cost([features.size(fold)]) if features.is_counted else Cost()
        if methods:
            fitting = methods[BEST][0].cost([each.size(fold) for each in methods[BEST][1].values()])
        images = descriptor.cost([dataset.largest] * _SAMPLES_SHOWN, 0) if descriptor else Cost()
        memory = (
            fitting.mb
            + images.mb
            + images.mb_a_thread
            + images.decoding_mb
            + dataset.decoding(dataset.splits.samples).mb
        )
        cost = Cost(min(fitting.seconds, 20) + images.seconds, 200 + memory, 0, 8, True)
        outputs = {"explanation": [features.path(paths.EXPLANATION)]}
        return Step("explain", features.ids, params, self._inputs(features, fold), outputs, cost)

    def _inputs(self, features: FeatureSet, fold: str) -> Files:
        study, dataset, presets = self._study, features.dataset, self._config.presets(features.dataset.name)
        inputs = {"splits": [dataset.splits_file]}
        if features in self._auto:
            methods = study.auto_methods(dataset, fold)
            inputs |= {f"features/{fold}/{name}": each.files(fold) for name, each in methods[BEST][1].items()}
            inputs |= {
                f"scores/{scored}": study.seeds_of_auto(features, scored, BEST)
                for scored in dataset.splits.folds
            }
            inputs |= {RULE: study.seeds_of_auto(features, fold, RULE)} if RULE in methods else {}
        elif features.is_counted:
            inputs[f"features/{fold}/words"] = features.files(fold)
            inputs["rivals/words"] = study.rivals(features, fold, presets[0])
            for preset in presets if self._config.search.seeds else ():
                inputs[f"evolved/{preset}"] = study.rivals(features, fold, preset)
            for scored in dataset.splits.folds if features in self._mapped else ():
                inputs[f"scores/{scored}"] = study.rivals(features, scored, presets[0])
        for name, words in self._channels(features).items():
            if words.layout:
                inputs[f"vocabulary/{name}"] = [words.path(paths.VOCABULARY, fold=fold)]
        return inputs

    def _channels(self, features: FeatureSet) -> dict[str, FeatureSet]:
        """Those of the model whose words are shown."""
        dataset = features.dataset
        if dataset.survey.kind not in _WITH_WORDS_TO_SHOW:
            return {}
        if features in self._auto:
            channels = self._study.auto_methods(dataset, dataset.splits.model_fold)[BEST][1]
            return {name: each for name, each in channels.items() if each.channel}
        return {"words": features} if features.is_counted else {}


def _answering(model: Run, output: Path) -> Step:
    dataset, survey = model.dataset, model.dataset.survey
    tested = {sample.group for sample in survey.findings if sample.side == "test"} - {""}
    about = [
        (
            each.group,
            {header: cells[each.name] for header, cells in survey.covariates.items()},
            each.side != "test" and each.group not in tested,
        )
        for each in survey.unlabelled
    ]
    descriptors = [each.channel.descriptor for each in model.channels.values() if each.channel]
    params = {
        "key": {name: model.key[name] for name in ("dataset", "features")},
        "samples": dataset.unlabelled,
        "file": None if descriptors else data_file(dataset),
        "about": Listed(about),
        # The config names them, so they are trusted.
        "allow": sorted({each.kind.partition(":")[0] for each in descriptors if ":" in each.kind}),
    }
    sizes = [finding.size for finding in survey.unlabelled.values()]
    cost = Cost.in_turn([Cost(1, 400), *(each.cost(sizes, 0) for each in descriptors)])
    return Step(
        "answer_unlabelled",
        {"dataset": dataset.id},
        params,
        {"model": [model.output]},
        {"answers": [output]},
        cost,
    )

"""What the report says of the data and the settings. It names no sample and no folder of data."""

from pathlib import Path
from typing import Any

from evoweight.data.summary import how_divided
from evoweight.encoders.channel import Channel, prose_of
from evoweight.evaluation.results import BEST, FIXED_RECIPE
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.runs import Runs
from evoweight.workflow.study import Study

_ROWS_WITHOUT_WORDS = {"counts": "counts made elsewhere", "table": "the table's columns"}


class StudyFacts:
    def __init__(self, study: Study, runs: Runs) -> None:
        self._study, self._runs, self._config = study, runs, study.config

    def of_all(self) -> dict[str, Any]:
        config = self._config
        schemes = (name for words in self._study.word_sets for name in config.standard(words.layout))
        return config.model_dump(mode="json", include={"weighting", "scoring"}) | {
            "schemes": list(dict.fromkeys(schemes)),
            "sets": [
                *map(self._facts_of_auto, self._study.scored_auto),
                *map(self._facts_of, self._study.sets),
            ],
            "seeds": config.search.seeds,
            "best": config.search.best.model_dump(mode="json") | {"seeds": config.search.seeds_of_best},
            "controls": sorted({*config.search.controls, *([FIXED_RECIPE] if self._runs.evolved else [])}),
            "control": config.ensembles.control,
            "permutations": config.report.permutations,
            "models": {run.dataset.name: str(run.output) for run in self._runs.leading_models},
        }

    def _facts_of_auto(self, features: FeatureSet) -> dict[str, Any]:
        dataset = features.dataset
        methods = self._study.auto_methods(dataset, dataset.splits.model_fold)
        each = {name: self._facts_of(dataset.auto[name]) for name in methods[BEST][1] if name in dataset.auto}
        described = self._facts_of(features)["described"]
        if len(each) > 1:
            described = prose_of([_without_paths(dataset.auto[name].channel) for name in each])
            if images := getattr(features.channel.descriptor, "images", None):
                scaled = {
                    "images": "Images were first scaled to the area of {0} x {0} pixels",
                    "volumes": "Volumes were first resampled to about {0} x {0} x {0} cubic voxels",
                }
                described += (
                    f". {scaled[dataset.survey.kind]}".format(images.size)
                    if dataset.survey.kind in scaled
                    else ""
                )
                described += "".join(f". {sentence}" for sentence in how_divided(dataset.survey))
        settings = {name: facts["settings"] for name, facts in each.items()}
        unused = {"terms": 0, "baseline": "", "fused": False, "searches": {}, "ensembles": {}}
        return (
            self._facts_of(features)
            | unused
            | {"described": described, "settings": settings, "auto": list(methods)}
        )

    def _facts_of(self, features: FeatureSet) -> dict[str, Any]:
        dataset, config, channel = (
            features.dataset,
            self._config,
            features.channel and _without_paths(features.channel),
        )
        splits, kind, first = dataset.splits, dataset.survey.kind, dataset.splits.scored_folds[0]
        presets = config.presets(dataset.name) if features in self._study.searched else ()
        searches = {p: dataset.search_settings(p, first) for p in presets}
        methods = {"methods": config.ensembles.chosen(dataset.settings.ensembles)}
        return features.names | {
            "medium": kind,
            "outcome": dataset.outcome.model_dump(mode="json"),
            "classes": dataset.class_count * dataset.outcome.has_classes,
            "covariates": list(splits.covariates),
            "units": len(set(splits.units)),
            "samples": len(splits.samples),
            "groups": len(set(splits.groups) - {""}),
            "grouped_by": dataset.survey.grouped_by,
            "folds": len(splits.scored_folds),
            "fold_column": ""
            if dataset.settings.split.folds or len(splits.folds) < 2
            else dataset.settings.columns.fold,
            **{side: len(rows) for side, rows in splits.folds[first].items()},
            "terms": features.layout.terms if features.layout else 0,
            "described": channel.sentence if channel else _ROWS_WITHOUT_WORDS[kind],
            "baseline": features.baseline and self._runs.baseline_methods[features.baseline].sentence,
            "fused": dataset.is_fused,
            "compared": list(dataset.settings.compare),
            "digest": dataset.survey.digest,
            "settings": channel.flat if channel else {"kind": kind},
            "searches": {preset: search.model_dump(mode="json") for preset, search in searches.items()},
            "ensembles": {
                p: config.ensembles.sizes(p).model_dump() | methods
                for p, _ in self._runs.ensembles_of(features)
            },
        }


def _without_paths(channel: Channel) -> Channel:
    """A network in a folder is called by that folder's name alone."""
    if not Path(network := getattr(channel.descriptor, "network", "")).is_absolute():
        return channel
    descriptor = channel.descriptor.model_copy(update={"network": Path(network).name})
    return Channel(descriptor=descriptor, encoder=channel.encoder)

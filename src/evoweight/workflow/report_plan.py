"""The steps that make the report, and what it says of the data and the settings."""

import csv
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from evoweight.data.summary import how_divided
from evoweight.encoders.channel import Channel, prose_of
from evoweight.evaluation.outcome import Outcome, outcomes_in
from evoweight.evaluation.results import BEST, FIXED_RECIPE, FUSED, Key
from evoweight.methods.weighted import Weighted
from evoweight.report.contents import (
    ADDED,
    CAPTIONS,
    OF_THE_LEADER,
    PAGE_TEMPLATE,
    STORED,
    Subject,
    figures_of,
)
from evoweight.support.checksums import content_digest
from evoweight.support.cost import Cost
from evoweight.support.csv_text import unescape
from evoweight.support.errors import InputError, stop_if_any
from evoweight.support.formats import REPORT
from evoweight.workflow import paths, report_files
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.runs import Runs
from evoweight.workflow.step import Files, Step
from evoweight.workflow.study import Study

_REPORTS = [f"evoweight.report.by_outcome.{kind}" for kind in Outcome.kinds()]
_ROWS_WITHOUT_WORDS = {"counts": "counts made elsewhere", "table": "the table's columns"}


def _stored_keys(folder: str) -> list[Key]:
    record, scores = Path(folder, "provenance.json"), Path(folder, "scores.csv")
    wanted = [record, *(Path(folder, f"{name}.csv") for name in STORED if name not in ADDED)]
    stop_if_any([f"tables: no such file: {file}" for file in wanted if not file.is_file()][:3])
    _verify_tables(record)
    try:
        with scores.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            keys = [
                {n: unescape(row[n]) for n in ("dataset", "features", "method", "preset", "seed")}
                for row in rows
            ]
    except (KeyError, ValueError, csv.Error) as error:
        raise InputError(f"{scores}: not a table as evoweight writes it ({error!r})") from None
    if not keys:
        raise InputError(f"tables: {scores} holds no scores")
    return keys


def _verify_tables(record: Path) -> None:
    stored = REPORT.read_json(record)
    digests = stored["provenance"].get("outputs", {}) if "checksum" in stored else {}
    for file in (record.with_name(f"{name}.csv") for name in STORED if f"{name}.csv" in digests):
        if not file.is_file():
            raise InputError(f"tables: no such file: {file}")
        if content_digest(file) != digests[file.name]:
            raise InputError(
                f"tables: {file} is damaged or was edited. To draw from it as it is, "
                f'delete the line "checksum" at the top of {record}.'
            )


class ReportPlan:
    def __init__(self, study: Study, runs: Runs) -> None:
        self._study, self._runs, self._config = study, runs, study.config
        # `best` and its control come before their baselines.
        self._scored = sorted(
            [*runs.fits, *runs.baselines, *runs.evolved, *runs.fusions, *runs.ensembles],
            key=lambda run: run.key["preset"] != "" or not run.key["seed"],
        )
        self._auto = [auto for auto in study.auto if auto.dataset.splits.scored_folds]
        self._pictured = [each for each in (*self._auto, *study.sets) if each.dataset.survey.kind == "images"]
        self._shown = [] if self._config.report.hide_samples else self._pictured
        self._explained = [*study.searched, *(each for each in self._pictured if each not in study.searched)]
        mappable = (features for features in reversed(self._pictured) if self._explained_sets(features))
        self._mapped = list({features.dataset.name: features for features in mappable}.values())
        """Of each data set of images, the first whose model gets heat maps and a gallery of errors."""
        stored = self._config.tables
        self.keys = _stored_keys(stored) if stored else [run.key for run in self._scored]
        # On the page, a fusion comes after its parts.
        self.keys.sort(key=lambda key: not stored and key["method"] == FUSED)
        self.figures = figures_of(self.keys, self._filled_tables(), self._outcomes())
        """In the order of the page."""
        for features in self._shown:
            kinds = ["heat_maps", "errors"] if features in self._mapped else []
            kinds += ("samples", "words") if features.is_counted else ("samples",)
            self.figures += (Subject(kind, **features.names) for kind in kinds)

    def steps(self) -> Iterator[Step]:
        yield from map(self._explaining, self._explained)
        if not self._config.tables:
            yield self._tabulating()
        yield self._drawing()

    def _explaining(self, features: FeatureSet) -> Step:
        """It shows the saved model."""
        dataset, fold, config = features.dataset, features.dataset.splits.model_fold, self._config
        svm = Weighted(keeps_c=True, weighting=config.weighting, scoring=config.scoring)
        descriptor = features.channel.descriptor if features in self._pictured else None
        params = {
            "key": features.names,
            "outcome": dataset.outcome,
            "fold": fold,
            "svm": svm,
            "best": self._study.auto_methods(dataset, fold)[BEST][0] if features in self._auto else None,
            "design": dataset.survey.design,
            "descriptor": descriptor,
            "images": dataset.all_samples if descriptor else dataset.samples(()),
            "channels": {name: each.channel for name, each in self._explained_sets(features).items()},
        }
        fitting = svm.cost([features.size(fold)]) if features.is_counted else Cost()
        images = descriptor.cost([dataset.largest] * 200, 0) if descriptor else Cost()
        memory = (
            fitting.mb
            + images.mb
            + images.mb_a_thread
            + images.decoding_mb
            + 200
            + dataset.decoding(dataset.splits.samples).mb
        )
        cost = Cost(fitting.seconds + images.seconds, memory, 0, 8, True)
        outputs = {"explanation": [features.path(paths.EXPLANATION)]}
        return Step("explain", features.ids, params, self._explanation_inputs(features, fold), outputs, cost)

    def _explanation_inputs(self, features: FeatureSet, fold: str) -> Files:
        study, presets = self._study, self._config.presets(features.dataset.name)
        inputs = {"splits": [features.dataset.splits_file]}
        if features.is_counted:
            inputs[f"features/{fold}/words"] = features.files(fold)
            inputs["rivals/words"] = study.rivals(features, fold, presets[0])
            for preset in presets if self._config.search.seeds else ():
                inputs[f"evolved/{preset}"] = study.rivals(features, fold, preset)
        for name, words in self._explained_sets(features).items():
            if words.layout:
                inputs[f"vocabulary/{name}"] = [words.path(paths.VOCABULARY, fold=fold)]
        for scored in features.dataset.splits.folds if features in self._mapped else ():
            inputs[f"scores/{scored}"] = (
                study.seeds_of_auto(features, scored, BEST)
                if features in study.auto
                else study.rivals(features, scored, presets[0])
            )
        return inputs

    def _explained_sets(self, features: FeatureSet) -> dict[str, FeatureSet]:
        if features in self._pictured and features in self._study.auto:
            channels = self._study.auto_methods(features.dataset, features.dataset.splits.model_fold)[BEST][1]
            return {name: each for name, each in channels.items() if each.channel}
        return {"words": features} if features in self._pictured and features.is_counted else {}

    def _tabulating(self) -> Step:
        runs, datasets = self._runs, self._study.datasets.values()
        listed = {
            "scores": self._scored,
            "model_seeds": [*runs.evolved_for_models, *runs.fits_for_models],
            "transfers": runs.transfers,
            "learning_curves": runs.learning_curves,
            "early_curves": runs.early_curves,
        }
        inputs = {name: [run.output for run in listed[name]] for name in listed} | {
            "formulas": [run.formula_file for run in (*runs.evolved, *runs.evolved_for_models)],
            "explanations": [features.path(paths.EXPLANATION) for features in self._explained],
        }
        contexts = {dataset.name: dataset.context for dataset in datasets}
        params = {
            "facts": self._facts(),
            "contexts": contexts,
            "hide_samples": self._config.report.hide_samples,
        }
        files = report_files.tables(contexts) | {"provenance": paths.TABLES_RECORD}
        predictions = sum(len(run.dataset.splits.samples) for run in self._scored) / 3
        cost = Cost(1 + predictions * 1e-4, 200 + predictions * 2e-3, 0, predictions * 1e-4, is_serial=True)
        return Step(
            "tabulate",
            {},
            params,
            inputs,
            {name: [Path(file)] for name, file in files.items()},
            cost,
            code=_REPORTS,
        )

    def _drawing(self) -> Step:
        stored, style = self._config.tables, self._config.report
        tables = [Path(stored or paths.TABLES, f"{name}.csv") for name in STORED]
        inputs = {
            "tables": [file for file in tables if not stored or file.exists()],
            "pictures": [features.path(paths.EXPLANATION) for features in self._shown],
        }
        figures = {str(number): subject for number, subject in enumerate(self.figures)}
        files = {name: report_files.figure(subject, style.all_formats) for name, subject in figures.items()}
        files |= {"texts": report_files.texts(), "provenance": [paths.PAGE_RECORD]}
        texts = content_digest(PAGE_TEMPLATE, *sorted(CAPTIONS.glob("*.rst")))
        params = {"figures": figures, "style": style, "from_tables": bool(stored), "texts": texts}
        outputs = {name: list(map(Path, files[name])) for name in files}
        return Step("figures", {}, params, inputs, outputs, Cost(8, 200, 150, 20), code=_REPORTS)

    def _facts(self) -> dict[str, Any]:
        """What the report says of the data and the settings. It names no sample and no folder of data."""
        config = self._config
        schemes = (name for words in self._study.word_sets for name in config.standard(words.layout))
        return config.model_dump(mode="json", include={"weighting", "scoring"}) | {
            "schemes": list(dict.fromkeys(schemes)),
            "sets": [*map(self._facts_of_auto, self._auto), *map(self._facts_of, self._study.sets)],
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
            "digest": dataset.survey.digest,
            "settings": channel.flat if channel else {"kind": kind},
            "searches": {preset: search.model_dump(mode="json") for preset, search in searches.items()},
            "ensembles": {
                p: config.ensembles.sizes(p).model_dump() | methods
                for p, _ in self._runs.ensembles_of(features)
            },
        }

    def _outcomes(self) -> Mapping[str, Outcome]:
        if not self._config.tables:
            return {dataset.name: dataset.outcome for dataset in self._study.datasets.values()}
        with Path(self._config.tables, "about.csv").open(encoding="utf-8-sig", newline="") as file:
            return outcomes_in([unescape(cell) for cell in row] for row in csv.reader(file))

    def _filled_tables(self) -> list[str]:
        if not (folder := self._config.tables):
            asked = {"learning_curve": self._runs.learning_curves, "early": self._runs.early_curves}
            return [name for name in OF_THE_LEADER if asked.get(name, True)]
        files = (Path(folder, f"{name}.csv") for name in OF_THE_LEADER)
        return [file.stem for file in files if file.exists() and file.read_bytes().count(b"\n") > 1]


def _without_paths(channel: Channel) -> Channel:
    """A network in a folder is called by that folder's name alone."""
    if not Path(network := getattr(channel.descriptor, "network", "")).is_absolute():
        return channel
    descriptor = channel.descriptor.model_copy(update={"network": Path(network).name})
    return Channel(descriptor=descriptor, encoder=channel.encoder)

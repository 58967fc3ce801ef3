"""What the rules of the report ask of the study."""

import csv
from pathlib import Path
from typing import Any

import xxhash

from evoweight.descriptors.pixels import PixelDescriptor
from evoweight.encoders.channel import Channel, prose_of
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
from evoweight.workflow import paths
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.job import Samples
from evoweight.workflow.runs import Runs
from evoweight.workflow.searches import Searches
from evoweight.workflow.study import Inputs, Study, Wildcards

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
    def __init__(self, study: Study, searches: Searches, runs: Runs) -> None:
        self._study, self._searches, self._runs, self._config = study, searches, runs, study.config
        self._scores = [
            *runs.fits(),
            *runs.baselines(),
            *searches.scores(),
            *runs.fusions(),
            *runs.ensembles(),
        ]
        # `best` and its control come before their baselines.
        self._scores.sort(key=lambda file: (key := runs.key_of(file))["preset"] != "" or not key["seed"])
        self._auto = [found for found in study.auto if found.dataset.splits.scored_folds]
        self._pictured = [
            found for found in (*self._auto, *study.sets) if found.dataset.survey.kind == "images"
        ]
        self._shown = [] if self._config.report.hide_samples else self._pictured
        mappable = (found for found in reversed(self._pictured) if self._explained_sets(found))
        self._mapped = list({found.dataset.name: found for found in mappable}.values())
        """Of each data set of images, the first whose model gets heat maps and a gallery of errors."""
        stored = self._config.tables
        self._keys = _stored_keys(stored) if stored else list(map(runs.key_of, self._scores))
        # On the page, a fusion comes after its parts.
        self._keys.sort(key=lambda key: not stored and key["method"] == FUSED)

    def pages(self) -> list[str]:
        """The page, or nothing if no data set has enough samples to be scored."""
        return [paths.PAGE] if self._keys else []

    def needs_no_further_search(self) -> bool:
        """Whether the ensembles have waited for every search that the report shows."""
        return all(words.dataset.settings.ensembles for words in self._study.word_sets)

    # explain, which shows the saved model

    def explanation_inputs(self, w: Wildcards) -> Inputs:
        found, fold = self._study.set_of(w), self.model_fold(w)
        inputs = {"splits": [found.path(paths.SPLITS)]}
        if found.is_counted:
            presets = self._config.presets(found.dataset.name)
            inputs[f"features/{fold}/words"] = found.files(fold)
            inputs["rivals/words"] = self._study.rivals(found, fold, presets[0])
            for preset in presets if self._config.search.seeds else ():
                inputs[f"evolved/{preset}"] = self._study.rivals(found, fold, preset)
        for name, own in self._explained_sets(found).items():
            if own.layout:
                inputs[f"vocabulary/{name}"] = [own.path(paths.VOCABULARY, fold=fold)]
        for scored in found.dataset.splits.folds if found in self._mapped else ():
            inputs[f"scores/{scored}"] = (
                self._searches.scores_of_best(found, scored)
                if found in self._study.auto
                else self._study.rivals(found, scored, self._config.presets(found.dataset.name)[0])
            )
        return inputs

    def _explained_sets(self, found: FeatureSet) -> dict[str, FeatureSet]:
        if found in self._pictured and found in self._study.auto:
            return {
                name: found.dataset.auto[name] for name in self._study.auto_methods(found.dataset)[BEST][1]
            }
        return {"words": found} if found in self._pictured and found.is_counted else {}

    def explained_channels(self, w: Wildcards) -> dict[str, Channel]:
        return {name: own.channel for name, own in self._explained_sets(self._study.set_of(w)).items()}

    def model_fold(self, w: Wildcards) -> str:
        return self._study.splits(w).model_fold

    def scored_svm(self, w: Wildcards) -> Weighted:
        return Weighted(keeps_c=True, weighting=self._config.weighting, scoring=self._config.scoring)

    def pixel_descriptor(self, w: Wildcards) -> PixelDescriptor | None:
        found = self._study.set_of(w)
        return found.channel.descriptor if found in self._pictured else None

    def images(self, w: Wildcards) -> Samples:
        return self._study.dataset(w).samples(
            self._study.splits(w).samples if self.pixel_descriptor(w) else ()
        )

    def explanation_cost(self, w: Wildcards) -> Cost:
        found, descriptor = self._study.set_of(w), self.pixel_descriptor(w)
        svm = self.scored_svm(w).cost([found.size(self.model_fold(w))]) if found.is_counted else Cost()
        images = descriptor.cost([found.dataset.largest] * 200, 0) if descriptor else Cost()
        memory = svm.mb + images.mb + images.mb_a_thread + images.decoding_mb + 200
        return Cost(svm.seconds + images.seconds, memory, 0, 8, True)

    # tabulate

    def results(self, w: Wildcards) -> Inputs:
        explained = [*self._study.searched, *(s for s in self._pictured if s not in self._study.searched)]
        return {
            "scores": self._scores,
            "formulas": [*self._searches.formulas(), *self._searches.formulas_of_models()],
            "model_seeds": self._searches.scores_of_models(),
            "explanations": [found.path(paths.EXPLANATION) for found in explained],
            "transfers": self._runs.transfers(),
            "learning_curves": self._runs.learning_curves(),
            "early_curves": self._runs.early_curves(),
        }

    def class_score_files(self, w: Wildcards | None = None) -> dict[str, str]:
        return {f"class_scores/{key}": paths.CLASS_SCORES.format(dataset=key) for key in self._study.datasets}

    def contexts(self, w: Wildcards) -> dict[str, dict[str, Any]]:
        return {dataset.name: dataset.context for dataset in self._study.datasets.values()}

    def facts(self, w: Wildcards) -> dict[str, Any]:
        """What the report says of the data and the settings. It names no sample and no folder of data."""
        config = self._config
        schemes = (name for words in self._study.word_sets for name in config.standard(words.layout))
        return config.model_dump(mode="json", include={"weighting", "scoring"}) | {
            "schemes": list(dict.fromkeys(schemes)),
            "sets": [*map(self._facts_of_auto, self._auto), *map(self._facts_of, self._study.sets)],
            "seeds": config.search.seeds,
            "best": config.search.best.model_dump(mode="json") | {"seeds": config.search.seeds_of_best},
            "controls": sorted(
                {*config.search.controls, *([FIXED_RECIPE] if self._searches.scores() else [])}
            ),
            "control": config.ensembles.control,
            "permutations": config.report.permutations,
            "models": {key["dataset"]: file for file, key in self._runs.leading_models().items()},
        }

    def _facts_of_auto(self, found: FeatureSet) -> dict[str, Any]:
        dataset = found.dataset
        methods = self._study.auto_methods(dataset)
        each = {name: self._facts_of(dataset.auto[name]) for name in methods[BEST][1]}
        described = self._facts_of(found)["described"]
        if len(each) > 1:
            described = prose_of([_without_paths(dataset.auto[name].channel) for name in each])
            if found in self._pictured:
                size = found.channel.descriptor.images.size
                described += f". Images were first scaled to the area of {size} x {size} pixels"
        settings = {name: own["settings"] for name, own in each.items()}
        unused = {"terms": 0, "baseline": "", "fused": False, "searches": {}, "ensembles": {}}
        return (
            self._facts_of(found)
            | unused
            | {"described": described, "settings": settings, "auto": list(methods)}
        )

    def _facts_of(self, found: FeatureSet) -> dict[str, Any]:
        dataset, config, channel = (
            found.dataset,
            self._config,
            found.channel and _without_paths(found.channel),
        )
        splits, kind, first = dataset.splits, dataset.survey.kind, dataset.splits.scored_folds[0]
        contents = sorted((seen.digest, sample.label) for sample, seen in dataset.survey.findings.items())
        presets = config.presets(dataset.name) if found in self._study.searched else ()
        searches = {p: self._searches.settings(found, first, p) for p in presets}
        methods = {"methods": config.ensembles.chosen(dataset.settings.ensembles)}
        return found.names | {
            "medium": kind,
            "classes": dataset.class_count,
            "samples": len(splits.samples),
            "groups": len(set(splits.groups) - {""}),
            "grouped_by": dataset.survey.grouped_by,
            "folds": len(splits.scored_folds),
            "fold_column": ""
            if dataset.settings.split.folds or len(splits.folds) < 2
            else dataset.settings.columns.fold,
            **{side: len(rows) for side, rows in splits.folds[first].items()},
            "terms": found.layout.terms if found.layout else 0,
            "described": channel.sentence if channel else _ROWS_WITHOUT_WORDS[kind],
            "baseline": found.baseline and self._runs.baseline_methods[found.baseline].sentence,
            "fused": self._runs.is_fused(dataset),
            "digest": xxhash.xxh3_128_hexdigest(repr(contents).encode()),
            "settings": channel.flat if channel else {"kind": kind},
            "searches": {preset: search.model_dump(mode="json") for preset, search in searches.items()},
            "ensembles": {
                p: config.ensembles.sizes(p).model_dump() | methods for p, _ in self._runs.ensembles_of(found)
            },
        }

    def tables_cost(self, w: Wildcards) -> Cost:
        sizes = {dataset.name: len(dataset.splits.samples) for dataset in self._study.datasets.values()}
        predictions = sum(sizes.get(key["dataset"], 0) for key in self._keys) / 3
        return Cost(1 + predictions * 1e-4, 200 + predictions * 2e-3, 0, predictions * 1e-4, is_serial=True)

    # figures

    def figures(self, w: Wildcards | None = None) -> dict[str, Subject]:
        """The figures by their files' stem, in the order of the page."""
        subjects = figures_of(self._keys, self._filled_tables())
        for found in self._shown:
            kinds = ["heat_maps", "errors"] if found in self._mapped else []
            kinds += ("samples", "words") if found.is_counted else ("samples",)
            subjects += (Subject(kind, **found.names) for kind in kinds)
        return {stem_of(subject): subject for subject in subjects}

    def _filled_tables(self) -> list[str]:
        if not (folder := self._config.tables):
            asked = {"learning_curve": self._runs.learning_curves(), "early": self._runs.early_curves()}
            return [name for name in OF_THE_LEADER if asked.get(name, True)]
        files = (Path(folder, f"{name}.csv") for name in OF_THE_LEADER)
        return [file.stem for file in files if file.exists() and file.read_bytes().count(b"\n") > 1]

    def figure_inputs(self, w: Wildcards) -> Inputs:
        tables = [str(Path(self._config.tables or paths.TABLES, f"{name}.csv")) for name in STORED]
        tables = [file for file in tables if not self._config.tables or Path(file).exists()]
        return {"tables": tables, "pictures": [found.path(paths.EXPLANATION) for found in self._shown]}

    def texts(self, w: Wildcards) -> str:
        """A digest of the page's template and of the captions."""
        return content_digest(PAGE_TEMPLATE, *sorted(CAPTIONS.glob("*.rst")))


def _without_paths(channel: Channel) -> Channel:
    """A network in a folder is called by that folder's name alone."""
    if not Path(network := getattr(channel.descriptor, "network", "")).is_absolute():
        return channel
    descriptor = channel.descriptor.model_copy(update={"network": Path(network).name})
    return Channel(descriptor=descriptor, encoder=channel.encoder)


def stem_of(subject: Subject) -> str:
    names = "/".join(map(paths.safe_id, filter(None, subject[:3])))
    return f"{paths.FIGURES}/{names}-{subject.preset}" if subject.preset else f"{paths.FIGURES}/{names}"

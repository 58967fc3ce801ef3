"""The jobs that make the report, and the settings of each."""

import csv
from functools import cached_property
from pathlib import Path

from evoweight.csv_text import unescape
from evoweight.errors import InputError, stop_if_any
from evoweight.provenance import content_digest
from evoweight.report.contents import (
    CAPTIONS,
    PAGE_TEMPLATE,
    REPORT,
    STORED,
    Subject,
    figures_of,
)
from evoweight.workflow import paths
from evoweight.workflow.ensemble_plan import EnsemblePlan, Inputs
from evoweight.workflow.study import Json, Study, Wildcards, files
from evoweight.workflow.study_facts import study_facts

_RESULTS = ("baselines", "references", "searches", "ensembles", "fusions")
_WITHOUT_DATA = (
    "Drawn from stored tables alone, so the figures that show pixels (samples and words) are skipped."
)
_HIDDEN = "Sample names, group ids and the figures that show pixels are left out."


def check_stored_tables(folder: str) -> None:
    wanted = [Path(folder, "provenance.json"), *(Path(folder, f"{name}.csv") for name in STORED)]
    stop_if_any([f"tables: no such file: {file}" for file in wanted if not file.is_file()][:3])
    REPORT.read_json(wanted[0])
    if not _stored_keys(folder):
        raise InputError(f"tables: {folder}/scores.csv holds no scores")


def _stored_keys(folder: str) -> list[Json]:
    path = Path(folder, "scores.csv")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            return [
                {n: unescape(row[n]) for n in ("dataset", "features", "method", "preset")} for row in rows
            ]
    except (KeyError, ValueError, csv.Error) as error:
        raise InputError(f"{path}: not a table as evoweight writes it ({error!r})") from None


class ReportPlan:
    def __init__(self, study: Study, ensembles: EnsemblePlan) -> None:
        self._study, self._ensembles, self._config = study, ensembles, study.config.report
        self._folder = study.config.tables
        self.tables = [str(Path(self._folder or paths.TABLES, f"{name}.csv")) for name in STORED]

    def explanations(self) -> list[Wildcards]:
        return [
            w for w in self._study.feature_sets() if self._study.config.search.seeds or self._has_patches(w)
        ]

    def transfers(self) -> list[Wildcards]:
        sets = (
            list(self._study.feature_sets())
            if self._config.transfer and self._study.config.search.seeds
            else []
        )
        return [
            {**target, "source": source["dataset"], "source_features": source["features"], "preset": preset}
            for source in sets
            for preset in self._study.presets(source)
            for target in sets
            if target["dataset"] != source["dataset"]
        ]

    @cached_property
    def figures(self) -> list[Subject]:
        """In the order of the page."""
        planned = self.table_settings({})
        keys = (
            _stored_keys(self._folder)
            if self._folder
            else [key for kind in _RESULTS for key in planned[kind]]
        )
        pictured = [] if self._config.hide_samples else self._study.pictured()
        return figures_of(keys) + [
            Subject(kind, *self._names(w).values())
            for w in pictured
            for kind in ("samples", "words")
            if kind == "samples" or self._has_patches(w)
        ]

    def files_of(self, subject: Subject) -> list[str]:
        names = "/".join(map(paths.safe_id, filter(None, (subject.kind, subject.dataset, subject.features))))
        return self.in_each_format(f"{paths.FIGURES}/{names}" + f"-{subject.preset}" * bool(subject.preset))

    def in_each_format(self, stem: str) -> list[str]:
        """That of the page comes first."""
        formats = sorted(self._config.all_formats, key=lambda suffix: suffix != self._config.shown_format)
        return [f"{stem}.{suffix}" for suffix in formats]

    def numbered(self, *, but: str = "") -> dict[str, Subject]:
        """By the name under which a job finds a figure's files."""
        return {f"figure{at}": subject for at, subject in enumerate(self.figures) if subject.kind != but}

    # Input files.

    def explanation_inputs(self, w: Wildcards) -> Inputs:
        first, study = {**w, "fold": "0"}, self._study
        rivals = {preset: study.rivals({**first, "preset": preset}) for preset in study.presets(w)}
        return rivals | {
            "rivals": next(iter(rivals.values())),
            "counts": files(paths.COUNTS, [first]),
            "vocabulary": files(paths.VOCABULARY, [first] * self._has_patches(w)),
        }

    def transfer_inputs(self, w: Wildcards) -> Inputs:
        folds = self._study.dataset(w).splits.scored_folds
        return {
            "counts": files(paths.COUNTS, [{**w, "fold": fold} for fold in folds]),
            "rivals": self._study.rivals({**_source(w), "fold": "0"}),
        }

    def patch_inputs(self) -> dict[str, str]:
        return {
            name: paths.EXPLANATION.format(
                dataset=paths.safe_id(s.dataset), features=paths.safe_id(s.features)
            )
            for name, s in self.numbered().items()
            if s.kind == "words"
        }

    # Settings.

    def explanation_settings(self, w: Wildcards) -> Json:
        study = self._study
        settings = study.svm_settings() | {
            "names": self._names(w),
            "presets": study.presets(w) if study.config.search.seeds else [],
            "inputs": self.explanation_inputs(w),
        }
        if not self._has_patches(w):
            return settings
        return settings | {
            "features": study.features(w).model_dump(mode="json"),
            "samples": study.dataset(w).manifest,
        }

    def transfer_settings(self, w: Wildcards) -> Json:
        source = dict(zip(("source", "source_features"), self._names(_source(w)).values(), strict=True))
        names = source | {"preset": w["preset"]} | self._names(w)
        return self._study.svm_settings() | {"names": names, "inputs": self.transfer_inputs(w)}

    def table_settings(self, w: Wildcards) -> Json:
        return self._ensembles.table_settings(w) | {
            "study": study_facts(self._study, self._ensembles),
            "hide_samples": self._config.hide_samples,
            "transfer": self._config.transfer,
        }

    def contact_sheet_settings(self, w: Wildcards) -> Json:
        features, samples = self._study.features(w).descriptor_settings(), self._study.dataset(w).examples()
        return {"features": features, "samples": samples, "style": self._config.style}

    def figure_settings(self, _: Wildcards) -> Json:
        return {
            "style": self._config.style,
            "figures": self.figures,
            "tables": self.tables,
            "hide_samples": self._config.hide_samples,
        }

    def page_settings(self, w: Wildcards) -> Json:
        notes = [_WITHOUT_DATA] * bool(self._folder) + [_HIDDEN] * self._config.hide_samples
        texts = content_digest(PAGE_TEMPLATE, *sorted(CAPTIONS.glob("*.rst")))
        return self.figure_settings(w) | {"notes": notes, "texts": texts}

    def _has_patches(self, w: Wildcards) -> bool:
        return self._study.dataset(w).survey.kind == "images" and self._study.has_words(w)

    def _names(self, w: Wildcards) -> dict[str, str]:
        named = self._study.named(w, "")
        return {key: named[key] for key in ("dataset", "features")}


def _source(w: Wildcards) -> Wildcards:
    return {"dataset": w["source"], "features": w["source_features"], "preset": w["preset"]}

"""The steps that make the report."""

from collections.abc import Iterator
from pathlib import Path

from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import FUSED
from evoweight.report.contents import (
    CAPTIONS,
    OF_THE_LEADER,
    PAGE_TEMPLATE,
    STORED,
    certain_tables,
    figures_of,
)
from evoweight.support.checksums import content_digest
from evoweight.support.cost import Cost
from evoweight.workflow import paths, report_files
from evoweight.workflow.explaining_steps import Explanations
from evoweight.workflow.runs import Runs
from evoweight.workflow.step import Step
from evoweight.workflow.stored_report import StoredReport
from evoweight.workflow.study import Study
from evoweight.workflow.study_facts import StudyFacts

_REPORTS = [f"evoweight.report.by_outcome.{kind}" for kind in Outcome.kinds()]


class ReportPlan:
    def __init__(self, study: Study, runs: Runs) -> None:
        self._study, self._runs, self._config = study, runs, study.config
        # `best` and its control come before their baselines.
        self._scored = sorted(
            [*runs.fits, *runs.baselines, *runs.evolved, *runs.fusions, *runs.ensembles],
            key=lambda run: run.key["preset"] != "" or not run.key["seed"],
        )
        self._explanations = Explanations(study, runs)
        self._stored = StoredReport(self._config.tables) if self._config.tables else None
        if self._stored:
            self.keys, outcomes, filled = self._stored.keys, self._stored.outcomes, self._stored.filled
        else:
            # On the page, a fusion comes after its parts.
            self.keys = sorted((run.key for run in self._scored), key=lambda key: key["method"] == FUSED)
            outcomes, filled = (
                {each.name: each.outcome for each in study.datasets.values()},
                self._filled_tables(),
            )
        self.figures = figures_of(self.keys, filled, outcomes) + self._explanations.figures
        """In the order of the page."""
        self.certain_tables = certain_tables(self.keys, (outcomes[key["dataset"]] for key in self.keys))
        self.certain_tables += ["transfers", "transfer"] * bool(runs.transfers)
        if any(each.splits.scored_folds and each.splits.groups[0] for each in study.datasets.values()):
            self.certain_tables += ["group_scores", "group_predictions"]

    def steps(self) -> Iterator[Step]:
        yield from self._explanations.steps()
        if not self._stored:
            yield self._tabulating()
        yield self._drawing()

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
            "explanations": self._explanations.files,
            "unlabelled": self._explanations.of_unlabelled,
        }
        contexts = {dataset.name: dataset.context for dataset in datasets}
        params = {
            "facts": StudyFacts(self._study, runs).of_all(),
            "contexts": contexts,
            "hide_samples": self._config.report.hide_samples,
            "certain": self.certain_tables,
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
        stored, style = self._stored, self._config.report
        # Which other tables there are is known only once they are written. Their record lists them.
        tables = [Path(paths.TABLES, f"{name}.csv") for name in STORED if name in self.certain_tables]
        pictures = (
            [] if style.hide_samples else [*self._explanations.files, *self._explanations.of_unlabelled]
        )
        inputs = {
            "tables": stored.files if stored else [*tables, Path(paths.TABLES_RECORD)],
            "pictures": pictures,
        }
        figures = {str(number): subject for number, subject in enumerate(self.figures)}
        files = {name: report_files.figure(subject, style.all_formats) for name, subject in figures.items()}
        files |= {"texts": report_files.texts(), "provenance": [paths.PAGE_RECORD]}
        texts = content_digest(PAGE_TEMPLATE, *sorted(CAPTIONS.glob("*.rst")))
        params = {
            "figures": figures,
            "style": style,
            "from_tables": bool(stored),
            "texts": texts,
            "certain": self.certain_tables,
        }
        outputs = {name: list(map(Path, files[name])) for name in files}
        return Step("figures", {}, params, inputs, outputs, Cost(8, 200, 150, 20), code=_REPORTS)

    def _filled_tables(self) -> set[str]:
        asked = {"learning_curve": self._runs.learning_curves, "early": self._runs.early_curves}
        datasets = [auto.dataset for auto in self._study.scored_auto]
        return {
            *(name for name in OF_THE_LEADER if asked.get(name, True)),
            *(f"sample_map/{dataset.name}" for dataset in datasets),
            *(f"class_distances/{dataset.name}" for dataset in datasets if dataset.class_count > 2),
        }

"""Every step of a study, and the files that each target asks for."""

from collections.abc import Iterator

from evoweight.report.settings import Style
from evoweight.workflow import paths, runs
from evoweight.workflow.bookings import Outline
from evoweight.workflow.config import Config
from evoweight.workflow.feature_steps import feature_steps
from evoweight.workflow.method_steps import method_steps
from evoweight.workflow.report_plan import ReportPlan
from evoweight.workflow.step import Step
from evoweight.workflow.study import Study


class Plan:
    """It also lists results that no target asks for, such as models that are saved only on request."""

    def __init__(self, config: Config) -> None:
        self.study = study = Study(config)
        self.runs = runs.Runs(study)
        self.report = ReportPlan(study, self.runs)
        self.steps = [
            *(step for dataset in study.datasets.values() for step in feature_steps(dataset)),
            *method_steps(study, self.runs),
            *(self.report.steps() if config.datasets or config.tables else ()),
            *self._maps(config),
        ]

    @staticmethod
    def _maps(config: Config) -> Iterator[Step]:
        for name, settings in config.maps.items():
            from evoweight.workflow.map_steps import map_steps  # Slow to import.

            yield from map_steps(
                name, settings, Style(**config.report.model_dump(include=set(Style.model_fields)))
            )

    def outline(self, batches: dict[str, list[str]]) -> Outline:
        study, config, outputs = self.study, self.study.config, runs.outputs
        # Without enough samples to be scored, there is no page.
        page, models = [paths.PAGE] * bool(self.report.keys), outputs(self.runs.usual_models)
        waits_for_all_searches = all(words.dataset.settings.ensembles for words in study.word_sets)
        targets = {
            "all": page + models + [str(step.output) for step in self.steps if step.stage == "draw_map"],
            "counts": study.counts(),
            "baselines": outputs(self.runs.baselines),
            "evolve": outputs(self.runs.evolved),
            "ensembles": outputs(self.runs.ensembles + self.runs.fusions) + page * waits_for_all_searches,
            "models": models,
        }
        formats, datasets = list(config.report.all_formats), [each.name for each in study.datasets.values()]
        return Outline(
            targets,
            batches,
            [*self.report.figures],
            formats,
            datasets,
            bool(config.tables),
            self.report.certain_tables,
        )

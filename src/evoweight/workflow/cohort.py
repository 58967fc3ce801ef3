"""`evoweight evaluate`: a saved model on labelled data. It makes its report without Snakemake."""

import hashlib
import re
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.contents import Survey
from evoweight.data.division import Division
from evoweight.data.media.kinds import PICTURE_MEDIA
from evoweight.data.question import Question
from evoweight.data.survey import survey_cohort
from evoweight.descriptors.pixels import PixelDescriptor
from evoweight.evaluation.results import AUTO, BEST, SAVED, Key, Result
from evoweight.evaluation.scores import Scores, write_scores
from evoweight.methods.model import Model
from evoweight.methods.new_inputs import compared_with_training
from evoweight.methods.new_rows import new_rows
from evoweight.methods.trust import marks_of
from evoweight.report import pictures
from evoweight.report.contents import Subject, figures_of
from evoweight.report.evidence import Context
from evoweight.report.figures.fonts import require_font
from evoweight.report.stored import Stored, write_tables
from evoweight.report.tabulation import StudyResults, stored_tables
from evoweight.report.writing import write_report
from evoweight.support.errors import InputError, Notice, some, stop_if_any
from evoweight.support.provenance import new_provenance
from evoweight.support.storage import read_provenance
from evoweight.workflow import other_data, paths, report_files
from evoweight.workflow.config import Config, DatasetConfig
from evoweight.workflow.ownership import provenance_in, write_record
from evoweight.workflow.planned_dataset import context_of
from evoweight.workflow.results_folder import ResultsFolder

_SCORES = Path(paths.DERIVED, "cohort/scores.h5")


def evaluate(model: Model, file: Path, config: Config, out: Path) -> str:
    """Write the tables, the figures and the page under `out`, and return the summary."""
    if _holds_a_study(out):
        raise InputError(f"--out {out} holds a report that evaluate did not write; choose another folder")
    (folder := ResultsFolder(out)).refuse_to_replace_report()
    if (style := config.report).learning_curve:
        raise InputError("report.learning_curve: evaluate trains nothing, so it has no learning curve")
    require_font(style.font)
    ((name, settings),) = config.datasets.items()
    cohort = _surveyed(model, settings, out)
    samples, context = _samples(model, cohort), _context(model, cohort, settings)
    is_best = read_provenance(file).get("wildcards", {}).get("model", BEST) == BEST
    names = {"dataset": name, "features": AUTO if is_best else "saved"}
    key = names | {"method": BEST if is_best else SAVED, "preset": "", "seed": "", "fold": "0"}
    scores, made = _scores(model, cohort, samples), new_provenance("score")
    results = StudyResults([Result(key, scores)], [made], [(name, notice) for notice in cohort.warnings])
    tables = stored_tables(
        results, _facts(model, cohort, key, config, file), {name: context}, style.hide_samples
    )
    strips = (
        _pictures(model, cohort, scores, samples) if model.takes_images and not style.hide_samples else {}
    )
    shown = {Subject(kind, **names): strips[kind] for kind in strips}
    subjects = [
        *figures_of(
            [key],
            ["precision_recall", *["calibration"] * bool(model.trust)],
            {name: model.outcome},
        ),
        *shown,
    ]
    figures = {of: [out / figure for figure in report_files.figure(of, style.all_formats)] for of in subjects}
    table_files = {table: out / path for table, path in report_files.tables([name]).items()}
    texts = [out / text for text in report_files.texts()]
    page_files = [*texts, *(figure for files in figures.values() for figure in files)]
    folder.refuse_to_replace([out / _SCORES, *table_files.values(), *page_files])
    try:
        (out / _SCORES).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out {out}: cannot be written ({error.strerror})") from None
    other_data.keep_results_of_other_samples(out, paths.safe_id(name), cohort.marks)
    other_data.keep_report_of_other_datasets(out, [paths.safe_id(name)])
    folder.make_way([out / _SCORES])
    write_scores(out / _SCORES, made, {"0": scores})
    with folder.replacing(record := out / paths.TABLES_RECORD, list(table_files.values())):
        write_tables(tables, table_files, ())
        write_record(record, table_files.values(), {"inputs": {str(_SCORES): made["id"]}}, {})
    with folder.replacing(record := out / paths.PAGE_RECORD, page_files, style.hide_samples):
        brief = write_report(Stored.read(out / paths.TABLES), shown, figures, texts, style)
        write_record(record, page_files, new_provenance("figures"), {"brief": brief})
    return f"{brief}\nPage: {out / paths.PAGE}\n"


def _holds_a_study(out: Path) -> bool:
    """A study's report is made from other scores, or from stored tables."""
    if tabulated := provenance_in(out / paths.TABLES_RECORD):
        return str(_SCORES) not in tabulated.get("inputs", ())
    is_started = any(out.glob(paths.SPLITS.format(dataset="*"))) or provenance_in(out / paths.PAGE_RECORD)
    return bool(is_started) and not (out / _SCORES).exists()


def _surveyed(model: Model, settings: DatasetConfig, out: Path) -> Survey:
    """Rows are read with the columns that training had, unless the user names others."""
    reading, wanted = model.reading or {}, "counts" if model.classifier.layout else "table"
    if model.channels:
        wanted = model.descriptor.takes
    elif (place := reading.get("places", {}).get("label")) is not None:
        reading = {"columns": {"label": reading["header"][place]}}
    if label := reading.get("columns", {}).get("label"):
        columns = type(settings.columns)(**{"label": label} | settings.columns.named)
        settings = settings.model_copy(update={"columns": columns})
    settings = _as_the_model_asks(model, settings)
    options = model.descriptor.reading() if model.channels else {}
    known = model.trust.seen if model.trust else marks_of([])
    cohort = survey_cohort(
        settings,
        options,
        out / paths.DOWNLOADS,
        wanted,
        lambda digests: np.isin(marks_of(digests), known),
        model.design,
    )
    stop_if_any(
        cohort.problems or ([] if cohort.findings else [f"{cohort.path}: it holds no usable samples"])
    )
    if model.outcome.is_ordered and (
        unknown := set(cohort.splits.labels) - {*getattr(model.outcome, "order", ())}
    ):
        raise InputError(
            f"{cohort.path}: the model's order of classes has no place for {some(sorted(unknown))}"
        )
    if cohort.kind != wanted:
        raise InputError(f"{cohort.path}: it holds {cohort.kind}, but the model takes {wanted}")
    return cohort


def _as_the_model_asks(model: Model, settings: DatasetConfig) -> DatasetConfig:
    """The cohort is read for the question that the model was trained to answer."""
    design, asked = (
        model.design,
        settings.model_dump(include=settings.model_fields_set & Question.model_fields.keys()),
    )
    trained = model.outcome.model_dump() | {
        "outcome": model.outcome.kind,
        "unit": "group" if design.by_group else "sample",
    }
    # Covariates that the model has no use for do no harm.
    if changed := [key for key, value in asked.items() if key != "covariates" and value != trained.get(key)]:
        raise InputError(
            f"{changed[0]}: a model keeps what it was trained with. To change that, train it again."
        )
    question = Question(
        outcome="classes" if model.outcome.has_classes else "number", covariates=design.covariates
    )
    keys = dict(question)
    if model.channels and model.descriptor.takes in PICTURE_MEDIA:
        keys |= {
            key: value
            for key, value in Division.of_model(model.reading)
            if key not in settings.model_fields_set
        }
    if design.by_group and not (settings.group_pattern or "group" in settings.columns.named):
        if design.group_pattern:
            keys["group_pattern"] = re.compile(design.group_pattern)
        keys["columns"] = settings.columns.model_copy(update={"group": design.group_column})
    return settings.model_copy(update=keys)


def _samples(model: Model, cohort: Survey) -> Any:
    if not model.channels:
        return new_rows(model, [cohort.path])[1][[sample.row for sample in cohort.findings]]
    cohort.flaws += compared_with_training(
        model, {sample.name: seen for sample, seen in cohort.findings.items()}
    )
    return [sample.source.given for sample in cohort.findings]


def _context(model: Model, cohort: Survey, settings: DatasetConfig) -> Context:
    context = Context(**context_of(cohort, settings.compare))
    if any(sample.side for sample in cohort.findings):
        context.columns["split"] = {
            sample.unit if model.design.by_group else sample.name: str(sample.side)
            for sample in cohort.findings
        }
    if any(sample.side == "train" for sample in cohort.findings):
        cohort.warnings.append(Notice("samples that the data marks for training are scored too"))
    if not model.trust:
        cohort.warnings.append(
            Notice(
                "this model is from evoweight 0.1.0: it has no probabilities, and cannot tell unfamiliar "
                "samples, nor those that it was trained on"
            )
        )
    return context


def _scores(model: Model, cohort: Survey, samples: Any) -> Scores:
    splits, trust = cohort.splits, model.trust
    learned = {"validation_f1": float(trust.validation_f1)} if trust else {}
    judged = model.judged(samples, splits.covariates, splits.units)
    rows, calibration = splits.by_unit().rows("0", "test"), trust and trust.calibration
    return judged.against(
        rows, np.array(splits.samples), model.classifier, model.outcome, calibration, learned
    )


def _pictures(model: Model, cohort: Survey, scores: Scores, samples: list[Any]) -> dict[str, pictures.Strips]:
    images = dict(zip(cohort.splits.samples, samples, strict=True))
    shown = {
        "heat_maps": pictures.heat_maps(model, scores, images),
        "errors": pictures.errors(scores, images, model.descriptor),
    }
    if isinstance(model.descriptor, PixelDescriptor):
        shown["samples"] = pictures.examples(samples, cohort.splits.labels, model.descriptor, model.outcome)
    return shown


def _facts(model: Model, cohort: Survey, key: Key, config: Config, file: Path) -> dict[str, Any]:
    splits = cohort.splits
    sizes = {
        "classes": len(set(splits.labels)) * model.outcome.has_classes,
        "groups": len(set(splits.groups) - {""}),
        "folds": 1,
    }
    sizes |= {"samples": len(splits.samples), "train": 0, "test": len(splits.samples), "terms": 0}
    about: dict[str, Any] = {
        "outcome": model.outcome.model_dump(mode="json"),
        "medium": cohort.kind,
        "units": len(set(splits.units)),
        "grouped_by": cohort.grouped_by,
        "digest": cohort.digest,
        "compared": list(config.datasets[key["dataset"]].compare),
    }
    return {
        "saved": {"file": file.name, "sha256": hashlib.sha256(file.read_bytes()).hexdigest()},
        "sets": [key | sizes | about | {"settings": {"model": file.name}, "searches": {}, "ensembles": {}}],
        "schemes": [],
        "control": "",
        "permutations": config.report.permutations,
        "models": {key["dataset"]: str(file)},
    }

"""`evoweight evaluate`: a saved model on labelled data. It runs the report's stages by itself."""

from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from evoweight.data.contents import Survey
from evoweight.data.survey import survey_cohort
from evoweight.descriptors.pixels import PixelDescriptor
from evoweight.evaluation.metrics import lead_of_truth
from evoweight.evaluation.results import AUTO, BEST, SAVED, Key
from evoweight.evaluation.scores import Scores, write_scores
from evoweight.methods.model import Model
from evoweight.methods.new_rows import new_rows
from evoweight.methods.prediction import compared_with_training
from evoweight.methods.trust import marks_of
from evoweight.report import contents, pictures
from evoweight.report.evidence import Context
from evoweight.report.figures.fonts import require_font
from evoweight.support.errors import InputError, stop_if_any
from evoweight.support.formats import EXPLANATION, REPORT
from evoweight.support.storage import read_provenance
from evoweight.workflow import paths
from evoweight.workflow.config import Config, DatasetConfig
from evoweight.workflow.job import Job
from evoweight.workflow.own_files import keeping_ledger, provenance_in
from evoweight.workflow.planned_dataset import context_of
from evoweight.workflow.report_plan import stem_of
from evoweight.workflow.results_folder import ResultsFolder, sample_marks
from evoweight.workflow.stages import figures, tabulate

_SCORES, _PICTURES = Path(paths.DERIVED, "cohort/scores.h5"), Path(paths.DERIVED, "cohort/explanation.h5")


def evaluate(model: Model, file: Path, config: Config, out: Path) -> str:
    """Write the tables, the figures and the page under `out`, and return the summary."""
    if _holds_a_study(out):
        raise InputError(f"--out {out} holds a report that evaluate did not write; choose another folder")
    ResultsFolder(out).refuse_to_replace_report()
    if config.report.learning_curve:
        raise InputError("report.learning_curve: evaluate trains nothing, so it has no learning curve")
    require_font(config.report.font)
    ((name, settings),) = config.datasets.items()
    found = _surveyed(model, settings, out)
    samples = _samples(model, found)
    context = _context(model, found, settings)
    is_best = read_provenance(file).get("wildcards", {}).get("model", BEST) == BEST
    key = {"dataset": name, "features": AUTO if is_best else "saved", "method": BEST if is_best else SAVED}
    key |= {"preset": "", "seed": "", "fold": "0"}
    scores, facts = _scores(model, found, samples), _facts(found, key, config, file)
    shown = _pictures(model, scores, samples) if model.takes_images and not config.report.hide_samples else {}
    names = {"dataset": name, "features": key["features"]}
    filled = ["precision_recall", *(["calibration"] if model.trust else [])]
    subjects = [*contents.figures_of([key], filled), *(contents.Subject(kind, **names) for kind in shown)]
    stems = {stem_of(subject): subject for subject in subjects}
    scoring = Job("score", {}, {"key": key}, {}, {"scores": [_SCORES]}, "", warnings=found.warnings)
    explaining = Job("explain", {}, {"key": names}, {}, {"explanation": [_PICTURES]}, "")
    jobs = [scoring, explaining, tabulating := _tabulating(name), drawing := _drawing(list(stems), config)]
    ResultsFolder(out).refuse_to_replace(out / output for job in jobs for output in job.output_files)
    try:
        (out / _SCORES).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out {out}: cannot be written ({error.strerror})") from None
    with chdir(out):
        folder = ResultsFolder(Path())
        folder.keep_results_of_other_data({paths.safe_id(name): sample_marks(found)}, makes_report=True)
        for job in jobs:
            folder.make_way(job)
        write_scores(_SCORES, scoring.provenance(), {"0": scores})
        EXPLANATION.write_states(_PICTURES, explaining.provenance(), **shown)
        with keeping_ledger(tabulating.output, tabulating.output_files):
            tabulate.main(tabulating, facts, {name: context}, config.report.hide_samples)
        with keeping_ledger(drawing.output, drawing.output_files):
            figures.main(drawing, stems, config.report, from_tables=False, texts="")
        return f"{REPORT.read_json(Path(paths.PAGE_RECORD))['brief']}\nPage: {Path(paths.PAGE).resolve()}\n"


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
    options = model.descriptor.reading() if model.channels else {}
    known = model.trust.seen if model.trust else marks_of([])
    found = survey_cohort(
        settings, options, out / paths.DOWNLOADS, wanted, lambda digests: np.isin(marks_of(digests), known)
    )
    stop_if_any(found.problems or ([] if found.findings else [f"{found.path}: it holds no usable samples"]))
    if found.kind != wanted:
        raise InputError(f"{found.path}: it holds {found.kind}, but the model takes {wanted}")
    return found


def _samples(model: Model, found: Survey) -> Any:
    if not model.channels:
        return new_rows(model, [found.path])[1][[sample.row for sample in found.findings]]
    found.flaws += compared_with_training(
        model, {sample.name: seen for sample, seen in found.findings.items()}
    )
    return [sample.source.given for sample in found.findings]


def _context(model: Model, found: Survey, settings: DatasetConfig) -> Context:
    context = Context(**context_of(found, settings.compare))
    if any(sample.side for sample in found.findings):
        context.columns["split"] = {sample.name: str(sample.side) for sample in found.findings}
    if any(sample.side == "train" for sample in found.findings):
        found.warnings.append("samples that the data marks for training are scored too")
    if not model.trust:
        found.warnings.append(
            "this model is from evoweight 0.1.0: it has no probabilities, and cannot tell unfamiliar "
            "samples, nor those that it was trained on"
        )
    return context


def _scores(model: Model, found: Survey, samples: Any) -> Scores:
    (scores, unfamiliar, added), splits, trust = model.judged(samples), found.splits, model.trust
    names, groups, truth = map(np.array, (splits.samples, splits.groups, splits.labels))
    learned = ({"validation_f1": float(trust.validation_f1)} if trust else {}) | model.classifier.learned
    gains = {channel: lead_of_truth(truth, model.classes_, own) for channel, own in added.items()}
    probabilities = trust.calibration(scores) if trust else None
    return Scores(scores, model.classes_, names, groups, truth, learned, {}, probabilities, unfamiliar, gains)


def _pictures(model: Model, scores: Scores, samples: list[Any]) -> dict[str, pictures.Strips]:
    images = dict(zip(scores.samples, samples, strict=True))
    shown = {
        "heat_maps": pictures.heat_maps(model, scores, images),
        "errors": pictures.errors(scores, images, model.descriptor),
    }
    if isinstance(model.descriptor, PixelDescriptor):
        shown["samples"] = pictures.examples(samples, scores.truth.tolist(), model.descriptor)
    return shown


def _facts(found: Survey, key: Key, config: Config, file: Path) -> dict[str, Any]:
    splits, marks = (
        found.splits,
        sorted((seen.digest, sample.label) for sample, seen in found.findings.items()),
    )
    sizes = {"classes": len(set(splits.labels)), "groups": len(set(splits.groups) - {""}), "folds": 1}
    sizes |= {"samples": len(splits.samples), "train": 0, "test": len(splits.samples), "terms": 0}
    about = {
        "medium": found.kind,
        "grouped_by": found.grouped_by,
        "digest": xxhash.xxh3_128_hexdigest(repr(marks).encode()),
    }
    return {
        "saved": True,
        "sets": [key | sizes | about | {"settings": {"model": file.name}, "searches": {}, "ensembles": {}}],
        "schemes": [],
        "control": "",
        "permutations": config.report.permutations,
        "models": {key["dataset"]: str(file)},
    }


def _tabulating(dataset: str) -> Job:
    none = ("formulas", "model_seeds", "explanations", "transfers", "learning_curves", "early_curves")
    names = (*contents.STORED, *contents.OF_SAMPLES, f"class_scores/{paths.safe_id(dataset)}")
    outputs = {name: [Path(paths.TABLES, f"{name}.csv")] for name in names}
    outputs["provenance"] = [Path(paths.TABLES_RECORD)]
    return Job("tabulate", {}, {}, {"scores": [_SCORES]} | {name: [] for name in none}, outputs, "")


def _drawing(stems: list[str], config: Config) -> Job:
    typeset = (f"{name}.{end}" for name in contents.TYPESET for end in ("csv", "md", "tex"))
    texts = [Path(paths.TABLES, name) for name in (*typeset, *contents.TEXTS)]
    outputs = {stem: [Path(f"{stem}.{end}") for end in config.report.all_formats] for stem in stems}
    outputs |= {
        "texts": [*texts, Path(paths.PAGE), Path(paths.SUMMARY)],
        "provenance": [Path(paths.PAGE_RECORD)],
    }
    tables = [Path(paths.TABLES, f"{name}.csv") for name in contents.STORED]
    inputs = {"tables": tables, "pictures": [_PICTURES]}
    return Job("figures", {}, {"style": config.report}, inputs, outputs, "")

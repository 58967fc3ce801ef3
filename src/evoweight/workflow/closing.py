"""The last lines of a run."""

import shlex
from pathlib import Path

from evoweight.support.formats import REPORT
from evoweight.workflow import paths


def summary(out: Path, since: float, is_brief: bool) -> str:
    """Only if this run wrote it: one that stopped at an earlier target has left it stale."""
    record = out / paths.PAGE_RECORD
    if not (record.exists() and (out / paths.SUMMARY).exists() and record.stat().st_mtime >= since):
        return ""
    text = REPORT.read_json(record)["brief"] if is_brief else (out / paths.SUMMARY).read_text("utf-8")
    made = {"Tables": paths.TABLES, "Figures": paths.FIGURES, "Models": paths.MODELS, "Page": paths.PAGE}
    places = (f"{name}: {(out / path).resolve()}\n" for name, path in made.items() if (out / path).exists())
    return f"\n{text}\n{''.join(places)}"


def closing_lines(out: Path, since: float) -> str:
    """Each data set's score, and how to use its model. Nothing if the scores are older than `since`."""
    scores, text = out / paths.TABLES / "scores.csv", ""
    has_best = any(out.glob(paths.BEST_MODEL.format(dataset="*")))
    if has_best and scores.exists() and scores.stat().st_mtime >= since:
        from evoweight.evaluation.outcome import outcomes_in
        from evoweight.report.stored import read_csv  # Slow to import.
        from evoweight.report.tables.auto import headlines

        alarms = scores.with_name("alarms.csv")
        outcomes = outcomes_in(read_csv(scores.with_name("about.csv")).to_numpy().tolist())
        warned = list(read_csv(alarms).dataset) if alarms.exists() else []
        for dataset, sentence in headlines(read_csv(scores), outcomes).items():
            text += "\n"
            if count := warned.count(dataset):
                text += (
                    f"Before you rely on this model, read the {count} WARNING(s) at the top of "
                    f"{out / paths.PAGE}\n"
                )
            text += f"{sentence}\n"
            if (model := out / paths.BEST_MODEL.format(dataset=paths.safe_id(dataset))).exists():
                text += _how_to_use(model, "classify" if outcomes[dataset].has_classes else "measure")
    elif not scores.exists():
        for model in out.glob(paths.BEST_MODEL.format(dataset="*")):
            text += _how_to_use(model, "classify")
    return text


def _how_to_use(model: Path, verb: str) -> str:
    return f"To {verb} new samples: evoweight predict {shlex.quote(str(model))} FILE_OR_FOLDER\n"

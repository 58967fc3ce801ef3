"""The last lines of a run that has made a `best`."""

import shlex
from pathlib import Path

from evoweight.workflow import paths


def closing_lines(out: Path, since: float) -> str:
    """Each data set's score, and how to use its model. Nothing if the scores are older than `since`."""
    scores, text = out / paths.TABLES / "scores.csv", ""
    has_best = any(out.glob(paths.BEST_MODEL.format(dataset="*")))
    if has_best and scores.exists() and scores.stat().st_mtime >= since:
        from evoweight.report.stored import read_csv  # Slow to import.
        from evoweight.report.tables.auto import headlines

        alarms = scores.with_name("alarms.csv")
        warned = list(read_csv(alarms).dataset) if alarms.exists() else []
        for dataset, sentence in headlines(read_csv(scores)).items():
            text += "\n"
            if count := warned.count(dataset):
                text += (
                    f"Before you rely on this model, read the {count} WARNING(s) at the top of "
                    f"{out / paths.PAGE}\n"
                )
            text += f"{sentence}\n"
            if (model := out / paths.BEST_MODEL.format(dataset=paths.safe_id(dataset))).exists():
                text += (
                    f"To classify new samples: evoweight predict {shlex.quote(str(model))} FILE_OR_FOLDER\n"
                )
    elif not scores.exists():
        for model in out.glob(paths.BEST_MODEL.format(dataset="*")):
            text += f"To classify new samples: evoweight predict {shlex.quote(str(model))} FILE_OR_FOLDER\n"
    return text

"""What several stages read from their inputs. It is no stage itself."""

from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.splits import Splits
from evoweight.encoders.features import Features, read_features
from evoweight.evaluation.scores import read_scores
from evoweight.methods.method import Training
from evoweight.support.formats import FORMULA
from evoweight.workflow.job import Job


def training_of(job: Job, splits: Splits, fold: str, threads: int) -> Training:
    """No test row is read here, so none can reach a method's `fit`."""
    rows = splits.rows(fold, "train")
    formulas = {name: best_learned(files) for name, files in job.inputs_under("rivals").items()}
    return Training(channels_of(job, fold, rows.samples), rows.labels, rows.groups, formulas, threads)


def channels_of(job: Job, fold: str, samples: np.ndarray) -> dict[str, Features]:
    channels = {
        name: read_features(files, samples, fold, name)
        for name, files in job.inputs_under(f"features/{fold}").items()
    }
    for name, (file,) in job.inputs_under("members").items():
        channels[name] = Features(read_scores(file, held=True)[fold].of(samples))
    return channels


def best_learned(files: list[Path]) -> dict[str, Any]:
    """From a search's formula, or from the scores that validated best on training rows."""
    if files[0].suffix == ".json":
        return {"formula": FORMULA.read_json(files[0])["formula"]}
    learned = (found.learned for file in files for found in read_scores(file).values())
    return max(learned, key=lambda found: found["validation_f1"])

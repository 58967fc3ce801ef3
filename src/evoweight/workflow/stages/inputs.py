"""What several stages read from their inputs. It is no stage itself."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.covariates import COVARIATES, covariate_matrix
from evoweight.data.folds import validation_groups
from evoweight.data.splits import Splits
from evoweight.encoders.auto_channels import IMAGE_CHANNELS, MEASUREMENTS
from evoweight.encoders.channel import Channel
from evoweight.encoders.features import Features, read_features, read_vocabulary
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.scores import Scores, read_classifier, read_scores
from evoweight.methods.method import Classifier, Method, Training
from evoweight.support.formats import FORMULA
from evoweight.workflow.step import Step

_MOST_HELD = 20_000
_SUMMED_ONLY = {*IMAGE_CHANNELS} - {MEASUREMENTS}
"""The methods that read these channels take a block of rows at a time."""


def training_of(step: Step, splits: Splits, fold: str, threads: int, outcome: Outcome) -> Training:
    """No test row is read here, so none can reach a method's `fit`."""
    rows = splits.rows(fold, "train")
    formulas = {name: best_learned(files) for name, files in step.inputs_under("rivals").items()}
    groups = validation_groups(outcome.strata(rows.labels, rows.groups), rows.groups)
    channels, units = channels_of(step, fold, rows.samples), splits.units_of(fold, "train")
    return Training(channels, rows.labels, groups, formulas, threads, outcome, units)


def channels_of(
    step: Step, fold: str, samples: np.ndarray, only: Collection[str] = ()
) -> dict[str, Features]:
    channels = {
        name: _covariates(files[0], samples)
        if name == COVARIATES
        else read_features(files, samples, fold, name, len(samples) > _MOST_HELD and name in _SUMMED_ONLY)
        for name, files in step.inputs_under(f"features/{fold}").items()
        if not only or name in only
    }
    for name, (file,) in step.inputs_under("members").items():
        channels[name] = Features(read_scores(file, held=True)[fold].of(samples))
    return channels


def _covariates(file: Path, samples: np.ndarray) -> Features:
    splits = Splits.read(file)
    row_of = {name: row for row, name in enumerate(splits.samples)}
    return Features(
        covariate_matrix(splits.covariates)[[row_of[name] for name in samples]], terms=[*splits.covariates]
    )


def best_learned(files: list[Path]) -> dict[str, Any]:
    """What was learned: from a search's formula, or from the scores that validated best on training rows."""
    if files[0].suffix == ".json":
        search = FORMULA.read_json(files[0])
        return {"formula": search["formula"], "optimism": search["details"].get("optimism", 0)}
    return best_scores(files).learned


def best_scores(files: list[Path]) -> Scores:
    """One fold's scores of the method that validated best on training rows. Ties go to the first."""
    return max(_scores_in(files), key=_validation)


def scored_classifier(seeds: list[Path], method: Method, fold: str) -> tuple[Classifier, Scores]:
    """The very classifier that was scored, of the seed that validated best."""
    best = max(seeds, key=lambda file: _validation(best_scores([file])))
    scores = read_scores(best, held=True)[fold]
    return method.restored(read_classifier(best, fold), scores.classes), scores


def with_vocabularies(step: Step, channels: dict[str, Channel]) -> dict[str, tuple[Channel, Any]]:
    files = step.inputs_under("vocabulary")
    return {
        name: (channel, read_vocabulary(files[name][0], name) if name in files else None)
        for name, channel in channels.items()
    }


def _scores_in(files: list[Path]) -> Iterator[Scores]:
    return (scores for file in files for scores in read_scores(file).values())


def _validation(scores: Scores) -> float:
    return scores.learned["validation_f1"]

"""Write one channel's features: shards of counts joined, a user's file of rows, or reduced words."""

import numpy as np

from evoweight.data.layout import Layout
from evoweight.data.settings import DataFile
from evoweight.data.splits import Splits
from evoweight.encoders.features import Features, write_features
from evoweight.encoders.shards import join_shards
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.methods.method import only
from evoweight.weighting.reduction import Reduction, project
from evoweight.workflow.stages.data_file import imported_rows
from evoweight.workflow.stages.inputs import channels_of, training_of
from evoweight.workflow.step import Step


def main(step: Step, fold: str, source: Layout | DataFile | Reduction) -> None:
    splits = Splits.read(step.input("splits"))
    if isinstance(source, Layout):
        features = Features(join_shards(step.inputs["shards"], fold, splits.samples, source.terms), source)
    elif isinstance(source, DataFile):
        features = imported_rows(source, splits.samples)
    else:
        features = _reduced(step, source, splits, fold)
    write_features(step.output, step.provenance(), features, splits, fold)


def _reduced(step: Step, reduction: Reduction, splits: Splits, fold: str) -> Features:
    training, rows = training_of(step, splits, fold, 1, Classes()), splits.folds[fold]
    weigher, projection = reduction.learn(
        training.formulas["words"]["formula"], only(training.channels), training.labels
    )
    values = np.full((len(splits.samples), projection.shape[1]), np.nan)
    values[rows["train"]] = project(weigher, projection, only(training.channels).values)
    if rows["test"]:
        test = channels_of(step, fold, splits.rows(fold, "test").samples)
        values[rows["test"]] = project(weigher, projection, only(test).values)
    return Features(values)

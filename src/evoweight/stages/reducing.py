"""What scoring ensembles on words and saving one share: the words' reduction to columns."""

import numpy as np

from evoweight.ensembles.reduction import learn_projection
from evoweight.evaluation.scores_file import best_learned
from evoweight.stages.job import Job
from evoweight.vocabulary.counts_file import CountedRows, read_counts
from evoweight.weighting.term_weighting import TermWeighting


def learn_reduction(job: Job) -> tuple[CountedRows, TermWeighting, np.ndarray]:
    """The training rows, the best formula fitted to them, and the projection of its weights."""
    train, formula = read_counts(job.input("counts"), "train"), best_learned(job.inputs("rivals"))["formula"]
    weighting = TermWeighting(formula, layout=train.layout, **job.settings["weighting"])
    weighting.fit(train.counts, train.labels)
    return train, weighting, learn_projection(weighting, train.counts, job.settings["components"])

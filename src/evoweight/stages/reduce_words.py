"""Weight one fold's counts by the best formula, and reduce them to columns for the ensembles."""

import numpy as np

from evoweight.descriptors.columns_file import write_columns
from evoweight.ensembles.reduction import learn_projection, project
from evoweight.evaluation.scores_file import best_learned
from evoweight.stages.job import Job, run
from evoweight.vocabulary.counts_file import read_counts
from evoweight.weighting.term_weighting import TermWeighting


def main(job: Job) -> None:
    train, formula = read_counts(job.input("counts"), "train"), best_learned(job.inputs("rivals"))["formula"]
    weighting = TermWeighting(formula, layout=train.layout, **job.settings["weighting"])
    projection = learn_projection(
        weighting.fit(train.counts, train.labels), train.counts, job.settings["components"]
    )
    sides = (train, read_counts(job.input("counts"), "test"))
    rows = np.vstack([project(weighting, projection, side.counts) for side in sides])
    write_columns(job.output("columns"), job.provenance(), np.concatenate([s.samples for s in sides]), rows)


if __name__ == "__main__":
    run(main)

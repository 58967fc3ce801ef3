"""Weight one fold's counts by the best formula, and reduce them to columns for the ensembles."""

import numpy as np

from evoweight.descriptors.columns_file import write_columns
from evoweight.ensembles.reduction import project
from evoweight.stages.job import Job, run
from evoweight.stages.reducing import learn_reduction
from evoweight.vocabulary.counts_file import read_counts


def main(job: Job) -> None:
    train, weighting, projection = learn_reduction(job)
    sides = (train, read_counts(job.input("counts"), "test"))
    rows = np.vstack([project(weighting, projection, side.counts) for side in sides])
    write_columns(job.output("columns"), job.provenance(), np.concatenate([s.samples for s in sides]), rows)


if __name__ == "__main__":
    run(main)

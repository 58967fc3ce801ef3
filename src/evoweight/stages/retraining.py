"""The very SVM that was scored, trained again. Training is deterministic, so its C is enough."""

from collections.abc import Iterable
from pathlib import Path

from evoweight.classifiers.settings import ScoringSettings
from evoweight.classifiers.weighted_svm import WeightedSvm, fit_weighted_svm
from evoweight.evaluation.scores_file import best_learned
from evoweight.parallel import usable_threads
from evoweight.stages.job import Job
from evoweight.vocabulary.counts_file import CountedRows
from evoweight.weighting.term_weighting import TermWeighting


def best_svm(job: Job, rivals: Iterable[Path], train: CountedRows) -> WeightedSvm:
    best = best_learned(rivals)
    scoring = ScoringSettings.parse(job.settings["scoring"] | {"c_grid": [best["c"]]})
    weighting = TermWeighting(best["formula"], layout=train.layout, **job.settings["weighting"])
    return fit_weighted_svm(
        weighting, train.counts, train.labels, train.groups, scoring, usable_threads(job.threads)
    )

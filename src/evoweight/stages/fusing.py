"""What scoring a fusion and saving it share: its parts, read from a job's inputs, and its training."""

from typing import Any

import numpy as np

from evoweight.classifiers.joined_features import GaussianMap, JoinedFeatures, shares_of, side_by_side
from evoweight.classifiers.settings import ScoringSettings
from evoweight.classifiers.weighted_svm import WeightedSvm, fit_weighted_svm
from evoweight.descriptors.columns_file import read_columns
from evoweight.descriptors.kept_file import read_wholes
from evoweight.evaluation.scores_file import best_learned
from evoweight.parallel import usable_threads
from evoweight.samples.splits_file import Splits
from evoweight.stages.job import Job
from evoweight.vocabulary.counts_file import CountedRows, read_counts
from evoweight.weighting.term_weighting import TermWeighting


def parts_of(job: Job, splits: Splits, side: str) -> list[Any]:
    """Each kind of feature's counts or columns."""
    samples = splits.of(job.settings["fold"], side, splits.samples)

    def part(at: int) -> Any:
        if job.inputs(f"counts{at}"):
            return read_counts(job.input(f"counts{at}"), side)
        if pooled := job.inputs(f"descriptors{at}"):
            return np.vstack(read_wholes(pooled, samples))
        return read_columns(job.inputs(f"columns{at}"), samples)

    return list(map(part, range(job.settings["parts"])))


def joined(parts: list[Any]) -> Any:
    return side_by_side([part.counts if isinstance(part, CountedRows) else part for part in parts])


def train_fusion(job: Job, splits: Splits) -> WeightedSvm:
    parts, (labels, groups) = parts_of(job, splits, "train"), splits.training_labels(job.settings["fold"])
    training = (labels, groups, ScoringSettings.parse(job.settings["scoring"]), usable_threads(job.threads))
    maps, widths, f1s = list[Any](), [], []
    for at, part in enumerate(parts):
        if isinstance(part, np.ndarray):
            maps.append(GaussianMap())
            widths.append(part.shape[1])
            f1s.append(fit_weighted_svm(GaussianMap(), part, *training).validation_f1)
        else:
            best = best_learned(job.inputs(f"rivals{at}"))
            maps.append(TermWeighting(best["formula"], layout=part.layout, **job.settings["weighting"]))
            widths.append(part.layout.terms)
            f1s.append(best["validation_f1"])
    return fit_weighted_svm(JoinedFeatures(maps, widths, shares_of(f1s)), joined(parts), *training)

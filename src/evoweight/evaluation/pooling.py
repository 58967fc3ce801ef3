"""Scores of whole groups, such as patients, from those of their samples."""

import numpy as np

from evoweight.evaluation.scores_file import Scores


def pooled(scores: Scores) -> Scores:
    """One row a group: the mean of its samples' class scores. Its truth is empty if they differ in label."""
    groups = np.unique(scores.groups)
    members = [scores.groups == group for group in groups]
    labels = (set(scores.truth[rows]) for rows in members)
    truth = np.array([found.pop() if len(found) == 1 else "" for found in labels])
    means = np.array([scores.scores[rows].mean(axis=0) for rows in members])
    return Scores(means, scores.classes, groups, groups, truth, scores.learned)

"""Scores of predictions, averaged over the classes that are present in the truth."""

import numpy as np


def macro_f1(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The macro-F1 of classes that are numbered from 0."""
    size = max(truth.max(), predicted.max()) + 1
    actual, claimed = np.bincount(truth, minlength=size), np.bincount(predicted, minlength=size)
    hits = np.bincount(truth[truth == predicted], minlength=size)
    present = actual > 0
    return float(np.mean(2 * hits[present] / (actual + claimed)[present]))


def auc_of(is_positive: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive outscores a negative; ties count half."""
    negatives = np.sort(scores[~is_positive])
    below, up_to = (np.searchsorted(negatives, scores[is_positive], side) for side in ("left", "right"))
    return float(np.mean(below + up_to) / (2 * len(negatives)))


def mean_auc(truth: np.ndarray, scores: np.ndarray) -> float:
    """One-vs-rest, of at least two classes numbered from 0."""
    return float(np.mean([auc_of(truth == label, scores[:, label]) for label in np.unique(truth)]))


def measure(truth: np.ndarray, classes: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Macro-F1, accuracy and one-vs-rest AUC, from labels and a column of `scores` for each class."""
    predicted = classes[scores.argmax(axis=1)]
    numbered = np.unique([truth, predicted], return_inverse=True)[1].reshape(2, -1)
    columns, present = dict(zip(classes, scores.T, strict=True)), np.unique(truth)
    # A class that training never saw has no scores, and ranks no better than chance.
    unseen = np.zeros(len(truth))
    aucs = (
        [auc_of(truth == label, columns.get(label, unseen)) for label in present] if len(present) > 1 else []
    )
    return {
        "macro_f1": macro_f1(*numbered),
        "accuracy": float(np.mean(truth == predicted)),
        "auc": float(np.mean(aucs)) if aucs else np.nan,
    }


def lead_of_truth(truth: np.ndarray, classes: np.ndarray, scores: np.ndarray) -> float:
    """How much more a class's own samples score for it than the other classes' do, as a mean over classes."""
    present = np.isin(classes, truth)
    if present.sum() < 2:
        return 0
    means = np.array([scores[truth == label][:, present].mean(axis=0) for label in classes[present]])
    return float(np.mean(np.diag(means) - means.mean(axis=0))) * len(means) / (len(means) - 1)


def of_tallies(actual: np.ndarray, claimed: np.ndarray, hits: np.ndarray) -> dict[str, np.ndarray]:
    """Each row counts, by class, the samples that are of it, that are taken for it, and that are both."""
    total = actual.sum(axis=1)
    spreads = [np.maximum(total**2 - np.square(counts).sum(axis=1), 0) for counts in (actual, claimed)]
    covariance = hits.sum(axis=1) * total - (actual * claimed).sum(axis=1)
    has_spread = [spread > 1e-12 * total**2 for spread in spreads]
    mcc = np.where(has_spread[1], share_of(covariance, np.sqrt(spreads[0] * spreads[1])), 0)
    return {
        "macro_f1": mean_of_known(np.where(actual > 0, share_of(2 * hits, actual + claimed), np.nan)),
        "accuracy": share_of(hits.sum(axis=1), total),
        "balanced_accuracy": mean_of_known(share_of(hits, actual)),
        "mcc": np.where(has_spread[0], mcc, np.nan),
    }


def share_of(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def mean_of_known(values: np.ndarray) -> np.ndarray:
    """The mean of each row, leaving out NaN."""
    return share_of(np.nansum(values, axis=1), (~np.isnan(values)).sum(axis=1))

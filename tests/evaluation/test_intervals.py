from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics

from benchmarks.coverage import DESIGNS, Design, coverages, cross_validated_noise, simulated
from evoweight.evaluation.calibration import Calibration, Reliability
from evoweight.evaluation.intervals import by_class, overall
from evoweight.evaluation.jackknife import Jackknife
from evoweight.evaluation.metrics import lead_of_truth, measure
from evoweight.evaluation.permutation import permutation_p
from evoweight.evaluation.roc import RECALLS, precisions
from evoweight.evaluation.scores import Scores


def reference(s):
    aucs = [metrics.roc_auc_score(s.truth == label, s.scores[:, label]) for label in range(3)]
    return {
        "macro_f1": metrics.f1_score(s.truth, s.predicted, average="macro"),
        "accuracy": metrics.accuracy_score(s.truth, s.predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(s.truth, s.predicted),
        "mcc": metrics.matthews_corrcoef(s.truth, s.predicted),
        "auc": np.mean(aucs),
    }


@settings(max_examples=5)
@given(st.integers(0, 99))
def test_leaving_out_a_group_equals_scikit_learn_on_the_others(seed):
    found = simulated(np.random.default_rng(seed), Design(4, 20, 1))
    found = replace(found, scores=found.scores.round())
    ours = Jackknife(found).overall()
    for at, group in enumerate(["none", *np.unique(found.groups)]):
        assert {n: own[at] for n, own in ours.items()} == pytest.approx(
            reference(found.rows(found.groups != group))
        )


def test_the_measures_of_a_class_have_wilsons_intervals():
    found = simulated(np.random.default_rng(0), Design(200, 1, 2))
    is_true, is_claimed, ours = found.truth == 1, found.predicted == 1, by_class(found)["1"]
    for name, hits in (
        ("sensitivity", is_claimed[is_true]),
        ("specificity", ~is_claimed[~is_true]),
        ("precision", is_true[is_claimed]),
    ):
        theirs = stats.binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
        assert ours[name] == pytest.approx((hits.mean(), *theirs))
    assert ours["f1"].value == pytest.approx(metrics.f1_score(is_true, is_claimed))
    assert ours["auc"].value == pytest.approx(metrics.roc_auc_score(is_true, found.scores[:, 1]))


def test_the_value_is_the_mean_of_folds_and_seeds_and_a_perfect_score_keeps_its_doubt():
    rng = np.random.default_rng(0)
    folds = [simulated(rng, Design(count, 1, 1)) for count in (30, 90)]
    folds = [[own, replace(own, scores=own.scores + rng.normal(size=(len(own.truth), 3)))] for own in folds]
    for name in ("macro_f1", "accuracy", "auc"):
        each = [measure(s.truth, s.classes, s.scores)[name] for seeds in folds for s in seeds]
        assert overall(folds)[name].value == pytest.approx(np.mean(each))
    perfect = simulated(rng, Design(8, 20, 1))
    perfect = replace(perfect, scores=np.eye(3)[perfect.truth])
    of_eight = 8 / (8 + stats.t.ppf(0.975, 7) ** 2)
    assert overall([[perfect]])["accuracy"] == pytest.approx((1, of_eight, 1), abs=1e-3)
    assert np.isnan(overall([[perfect.rows(perfect.groups == "0")]])["accuracy"].low)


def test_a_few_perfect_sites_leave_every_measure_in_doubt_however_many_the_classes():
    perfect = simulated(np.random.default_rng(0), Design(6, 100, 1, (0.1,) * 10))
    estimates = overall([[replace(perfect, scores=np.eye(10)[perfect.truth])]])
    of_six = 6 / (6 + stats.t.ppf(0.975, 5) ** 2)
    for name in ("accuracy", "macro_f1", "balanced_accuracy", "mcc"):
        assert estimates[name] == pytest.approx((1, of_six, 1), abs=1e-3)


@pytest.mark.parametrize("design", ["60 samples", "30 groups of 10"])
def test_intervals_cover_the_truth(design):
    shares = coverages(400, DESIGNS[design], reference=60_000).values()
    assert 0.915 < min(shares) < max(shares) < 0.985


def two_classes(truth, predicted, groups=None):
    groups = np.full(len(truth), "") if groups is None else groups.astype(str)
    return Scores(np.eye(2)[predicted], np.arange(2), np.arange(len(truth)), groups, truth, {})


@pytest.mark.parametrize(
    ("sizes", "recalls", "most"), [((95, 5), (0.99, 0.8), 1), ((180, 20), (0.95, 0.9), 0.98)]
)
def test_intervals_cover_the_truth_of_a_rare_class(sizes, recalls, most):
    """Every likely number of errors is tried, so the coverage is exact."""
    truth, hits = np.repeat([0, 1], sizes), np.multiply(sizes, recalls)
    true = {
        "balanced_accuracy": np.mean(recalls),
        "macro_f1": np.mean(2 * hits / (hits + sizes + (sizes - hits)[::-1])),
    }
    weights = np.outer(
        *(stats.binom.pmf(range(n + 1), n, 1 - p) for n, p in zip(sizes, recalls, strict=True))
    )
    covered = dict.fromkeys(true, 0.0)
    for common, rare in np.argwhere(weights > 1e-5):
        is_wrong = np.concatenate([np.arange(sizes[0]) < common, np.arange(sizes[1]) < rare])
        estimates = overall([[two_classes(truth, truth ^ is_wrong)]])
        for name, value in true.items():
            covered[name] += weights[common, rare] * (estimates[name].low <= value <= estimates[name].high)
    assert 0.92 <= min(covered.values()) <= max(covered.values()) <= most


def test_a_model_that_names_one_class_leaves_doubt_on_both_sides():
    truth = np.arange(40) % 2
    for value, low, high in overall([[two_classes(truth, 0 * truth)]]).values():
        assert low < value < high


def test_groups_of_one_are_independent_samples():
    scores = simulated(np.random.default_rng(0), Design(60, 1, 2))
    alone = replace(scores, groups=np.array([f"{row:02}" for row in range(60)]))
    assert (overall([[alone]]), by_class(alone)) == (overall([[scores]]), by_class(scores))


def test_one_swapped_pair_costs_a_perfect_auc_little_of_its_interval():
    truth, groups = np.arange(270) % 2, (np.arange(270) // 90).astype(str)
    leads = truth + np.linspace(0, 0.5, 270)
    lows = []
    for lead in leads, np.where(np.arange(270) == 1, 0.497, leads):
        found = Scores(np.column_stack([-lead, lead]), np.arange(2), np.arange(270), groups, truth, {})
        lows += [overall([[found]])["auc"].low, by_class(found)["1"]["auc"].low]
    assert 0.999 < overall([[found]])["auc"].value < 1
    assert lows[2:] == pytest.approx(lows[:2], abs=0.01) and max(lows) < 0.7


def test_calibration_recovers_known_probabilities():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(6000, 4)) / 5
    true = special.softmax(12 * scores, axis=1)
    classes = (true.cumsum(axis=1) < rng.random((6000, 1))).sum(axis=1)
    for given_as in (scores, special.softmax(3 * scores, axis=1)):
        found = Calibration.learn(given_as[:3000], classes[:3000])(given_as[3000:])
        assert abs(found - true[3000:]).max() < 0.1
        assert np.mean(found.argmax(axis=1) == scores[3000:].argmax(axis=1)) > 0.98
        assert Reliability.of(found, found.argmax(axis=1) == classes[3000:]).error < 0.03


def test_a_few_rows_that_are_all_right_give_no_certainty():
    scores = np.eye(2)[[0, 1] * 4]
    assert Calibration.learn(2 * scores, scores.argmax(axis=1))(2 * scores).max() == pytest.approx(
        0.9, abs=0.02
    )


def test_the_calibration_error_by_hand():
    probabilities = np.array([[0.95, 0.05], [0.05, 0.95], [0.35, 0.65], [0.65, 0.35]])
    assert Reliability.of(probabilities, np.array([1, 1, 0, 1])).error == pytest.approx((0.05 + 0.15) / 2)


def test_precision_equals_scikit_learns():
    rng = np.random.default_rng(0)
    is_positive = rng.random(60) < 0.4
    scores = (is_positive + rng.normal(size=60)).round(1)
    precision, recall, _ = metrics.precision_recall_curve(is_positive, scores)
    expected = [precision[np.flatnonzero(recall >= max(wanted, 1e-9))[-1]] for wanted in RECALLS]
    np.testing.assert_allclose(precisions(is_positive, scores), expected)


def test_a_permutation_test_is_fishers_and_moves_whole_groups():
    truth, predicted = np.repeat([0, 1], 6), np.array([0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1])
    found = Scores(np.eye(2)[predicted], np.arange(2), np.arange(12), np.full(12, ""), truth, {})
    exact = stats.fisher_exact([[5, 1], [1, 5]], alternative="greater").pvalue
    assert permutation_p([found], 4000) == pytest.approx(exact, abs=0.01)
    in_four = replace(found, groups=np.repeat(list("abcd"), 3))
    assert permutation_p([in_four], 2000) == pytest.approx(1 / 6, abs=0.03)


def test_perfect_predictions_get_the_least_p_despite_a_mixed_group_or_small_folds():
    groups, few = np.arange(200) // 5, np.arange(60) // 10
    mixed = np.where(np.arange(200) == 0, 1, groups % 2)
    assert permutation_p([two_classes(mixed, mixed, groups)], 999) == 0.001
    assert permutation_p([two_classes(few % 2, few % 2, few)] * 5, 999) <= 0.003


def test_folds_that_share_training_rows_do_not_make_noise_significant():
    rng = np.random.default_rng(0)
    ps = [permutation_p(cross_validated_noise(rng, 60, 1, 0, 2, 50, False), 39) for _ in range(300)]
    assert np.mean(np.array(ps) <= 0.05) < 0.08


def test_a_channels_gain_ignores_its_offset():
    truth = np.array([0, 0, 0, 1, 2])
    assert lead_of_truth(truth, np.arange(3), 0.4 * np.eye(3)[truth] + [5, 0, 1]) == pytest.approx(0.4)

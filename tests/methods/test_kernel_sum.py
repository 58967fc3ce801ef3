"""The shares and the ridge regression behind `best`, against refitting and scikit-learn."""

import numpy as np
import pytest
from examples import word_counts
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge

from evoweight.data.layout import Layout
from evoweight.encoders.features import Features
from evoweight.evaluation.outcomes.classes import ClassTargets
from evoweight.methods.fusion import Fusion
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.method import Training
from evoweight.methods.solvers import summed_ridge
from evoweight.methods.solvers.leave_out import LeftOut
from evoweight.search.margins import Margins
from evoweight.search.shares import loss_and_gradient

RNG = np.random.default_rng(0)
CLASSES = np.arange(40) % 7 % 3
KERNELS = [(rows @ rows.T / 9).astype(np.float32) for rows in RNG.normal(size=(2, 40, 9)) + CLASSES[:, None]]
GROUPS = [None, np.minimum(np.arange(40) // 4, 7) + 10 * (np.arange(40) == 0), np.arange(40) % 33]


@pytest.mark.parametrize("groups", GROUPS)
def test_held_out_scores_equal_those_of_refitting(groups):
    targets, kernel = ClassTargets(CLASSES, groups), 0.25 * KERNELS[0] + 0.75 * KERNELS[1] + 1
    found, units = LeftOut(kernel - 1, 0.4, targets), np.arange(40) if groups is None else groups
    for out in (units == unit for unit in np.unique(units)):
        refitted = KernelRidge(0.4, kernel="precomputed")
        refitted.fit(kernel[~out][:, ~out].astype(float), targets.values[~out], targets.weights[~out])
        np.testing.assert_allclose(found.held[out], refitted.predict(kernel[out][:, ~out]), atol=1e-4)


@pytest.mark.parametrize("measure", [ClassTargets, Margins])
@pytest.mark.parametrize("groups", GROUPS)
def test_the_gradient_equals_finite_differences(groups, measure):
    def at(logarithm):
        shares, precise = softmax([logarithm, 0]), np.array(KERNELS, float)
        return loss_and_gradient(precise, shares, 0.4, measure(CLASSES, groups))

    assert at(0.5)[1][0] == pytest.approx((at(0.501)[0] - at(0.499)[0]) / 0.002, rel=0.02)


def training_of(rows):
    """A channel that tells the classes apart, and one of noise."""
    (signal, labels), (noise, _) = word_counts(rows, signal=0.4), word_counts(rows, seed=1, signal=0)
    channels = {"signal": Features(signal, Layout(60)), "noise": Features(noise, Layout(60))}
    return Training(channels, labels)


def test_the_plain_sum_gives_every_channel_the_same_share():
    assert (
        KernelSum(recipe="plain-sum").fit(training_of(60)).formula
        == "0.5 signal: sqrt(TF) | 0.5 noise: sqrt(TF)"
    )


@pytest.mark.parametrize("most_rows", [2000, 60])
def test_the_model_is_ridge_regression_on_all_rows_in_the_dual_and_in_the_primal(monkeypatch, most_rows):
    monkeypatch.setattr(summed_ridge, "MOST_CHOOSING_ROWS", most_rows)
    counts, labels = word_counts(400, classes=5)
    labels = labels % 3
    training = Training({"words": Features(counts, Layout(60))}, labels)
    fitted = KernelSum(recipe="plain-sum").fit(training)
    chose = ~np.isnan(fitted.held[:, 0])
    assert chose.sum() == min(most_rows, 400)
    rows = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    rows -= rows[chose].mean(axis=0)
    kernel, targets = rows @ rows.T / np.square(rows[chose]).sum(axis=1).mean() + 1, ClassTargets(labels)
    theirs = KernelRidge(fitted.ridge, kernel="precomputed").fit(kernel, targets.values, targets.weights)
    np.testing.assert_allclose(fitted.scores(training.channels), theirs.predict(kernel), atol=5e-3)


def test_a_channel_without_any_difference_does_no_harm():
    training = training_of(90)
    flat = training.channels | {
        "flat": Features(np.full((90, 5), 0.2)),
        "none": Features(np.zeros((90, 4)), Layout(4)),
    }
    fitted = KernelSum(recipe="fixed-recipe").fit(Training(flat, training.labels))
    assert np.mean(fitted.scores(flat).argmax(axis=1) == training.labels) > 0.9


def test_a_fusion_gives_the_better_channel_the_larger_share():
    training = training_of(150)
    formulas = {name: {"formula": "log-tf"} for name in training.channels}
    signal, noise = Fusion().fit(Training(training.channels, training.labels, formulas=formulas)).parts
    assert signal["share"] == pytest.approx(1 - noise["share"])
    assert signal["share"] > 0.8


def test_a_fusions_held_out_scores_have_not_seen_their_labels():
    counts, labels = word_counts(terms=2000, signal=0)
    channels = {"words": Features(counts, Layout(2000)), "columns": Features(RNG.random((90, 3)))}
    training = Training(channels, labels, formulas={"words": {"formula": "TF / TF * IG^2"}})
    fused = Fusion().fit(training)
    assert np.mean(fused.held_out(training).argmax(axis=1) == labels) < 0.5
    leaky = summed_ridge.fit_summed_ridge(
        [(p["channel"], p["map"], p["share"]) for p in fused.parts], training
    )
    assert fused.validation_f1 < 0.5 < leaky.validation_f1

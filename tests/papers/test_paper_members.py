"""The members that only the ensembles of Nanni et al. use."""

from pathlib import Path

import numpy as np
import pytest
from numba.typed import List
from scipy import special
from scipy.optimize import approx_fprime
from sklearn.datasets import load_wine
from sklearn.ensemble import AdaBoostClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from evoweight.methods.members.member import one_hot
from evoweight.methods.members.settings import Sizes, new_member
from evoweight.papers import adaboost_m2, sigmoid_nets
from evoweight.papers.npe import npe

REFERENCE = Path(__file__).parents[1] / "reference"
WINE, GRAPES = minmax_scale(load_wine().data), load_wine().target


@pytest.mark.parametrize("width", [3, 6])
def test_npe_matches_the_original(width):
    stored = np.load(REFERENCE / "npe.npz")
    expected = stored[f"d{width}"]
    found = npe(stored["rows"][:, :width])[:, : expected.shape[1]]
    np.testing.assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=1e-7)


def test_npe_takes_repeated_rows_and_flat_columns():
    rows = np.repeat(np.column_stack([WINE[:20, :2], np.ones(20)]), 8, axis=0)
    np.testing.assert_allclose(np.linalg.norm(npe(rows), axis=0), [1, 1, 0])
    np.testing.assert_array_equal(npe(rows[:16]), np.eye(3))


def test_m2_with_two_classes_and_hard_votes_is_discrete_adaboost():
    classes = (GRAPES == 1).astype(int)
    peer = AdaBoostClassifier(n_estimators=8, random_state=0).fit(WINE, classes)
    targets = one_hot(classes).T
    pairs = (1 - targets)[None] / len(classes)
    for stump, expected in zip(peer.estimators_, peer.estimator_weights_, strict=True):
        (weight,), pairs = adaboost_m2.boost(pairs, targets, (stump.predict(WINE) == np.c_[:2])[None] * 1.0)
        assert weight == pytest.approx(expected)


def test_m2_on_three_classes_by_hand():
    # One row of class 0: the pseudo-loss is ((1 - .6 + .3) + (1 - .6 + .1)) / 4 = 0.3.
    weight, pairs = adaboost_m2.boost(
        np.c_[[0, 0.5, 0.5]][None], np.c_[[1, 0, 0]], np.c_[[0.6, 0.3, 0.1]][None]
    )
    expected = np.array([0, (3 / 7) ** 0.65, (3 / 7) ** 0.75])
    np.testing.assert_allclose([*weight, *pairs.ravel()], [np.log(7 / 3), *expected / expected.sum()])


def test_the_boosted_nets_gradient():
    rng = np.random.default_rng(0)
    inputs, targets, weights = WINE[::9, :4].T, one_hot(GRAPES[::9]).T, rng.random((2, 1, 20))
    first, second = rng.normal(size=(2, 3, 4)), rng.normal(size=(2, 3, 4))

    def loss(flat):
        return -(weights * targets * np.log(adaboost_m2.forward(inputs, *flat.reshape(2, 2, 3, 4))[1])).sum()

    found = adaboost_m2.gradients(inputs, targets, weights, first, second)
    np.testing.assert_allclose(np.ravel(found), approx_fprime(np.ravel([first, second]), loss), atol=1e-5)


def test_a_sigmoid_nets_step_is_momentum_plus_the_gradient():
    X, targets = WINE[::9, :3], one_hot(GRAPES[::9])
    start, speed = np.random.default_rng(0).normal(size=(2, 2, 4, 3))

    def loss(flat):
        units = X
        for layer in flat.reshape(2, 4, 3):
            units = special.expit(units @ layer[:-1] + layer[-1])
        return np.square(units - targets).sum() / 2 / len(X)

    layers, rows = List(start.astype("f4")), (np.ascontiguousarray(a, "f4") for a in (X, targets))
    sigmoid_nets.epoch(*rows, np.arange(20), 0.7, layers, List(speed.astype("f4")))
    expected = start.ravel() - 0.5 * speed.ravel() - 0.7 * approx_fprime(start.ravel(), loss)
    np.testing.assert_allclose(np.ravel(list(layers)), expected, atol=1e-5)


def test_one_whole_subspace_is_scikit_learns_svm():
    peer = OneVsRestClassifier(SVC(C=10, gamma=1 / (2 * WINE[::2].var(axis=0).sum()))).fit(
        WINE[::2], GRAPES[::2]
    )
    ours = new_member("rs-svm", Sizes(subspaces=3, subspace_share=1)).fit(WINE[::2], GRAPES[::2])
    np.testing.assert_allclose(ours.class_scores(WINE[1::2]), peer.decision_function(WINE[1::2]), atol=2e-3)

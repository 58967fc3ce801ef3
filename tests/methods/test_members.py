from pathlib import Path

import numpy as np
import pytest
from numba.typed import List
from scipy import special
from scipy.optimize import approx_fprime
from sklearn.datasets import load_wine
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import SplineTransformer, minmax_scale, quantile_transform
from sklearn.svm import SVC

from evoweight.methods.ensemble import Ensemble
from evoweight.methods.members import adaboost_m2, blend, gp_inference, sigmoid_nets
from evoweight.methods.members.forest import flattened, summed_votes
from evoweight.methods.members.gaussian_process import covariance
from evoweight.methods.members.member import one_hot, square_distances
from evoweight.methods.members.npe import npe
from evoweight.methods.members.settings import MEMBERS, Sizes, new_member, sizes_of

REFERENCE = Path(__file__).parents[1] / "reference"
WINE, GRAPES = minmax_scale(load_wine().data), load_wine().target


def small(name):
    return new_member(name, sizes_of("quick", {"epochs": 200}, ""))


def accuracy(member, X, labels):
    return np.mean(member.classes_[member.class_scores(X).argmax(axis=1)] == labels)


@pytest.mark.parametrize(
    ("name", "infer"), [("laplace", gp_inference.laplace), ("ep", gp_inference.expectation_propagation)]
)
def test_the_gaussian_process_matches_gpml(name, infer):
    stored, scales = np.load(REFERENCE / "gpml.npz"), np.log([0.5, 2])
    X, signs = stored["train"][:, :3], stored["train"][:, 3]
    distances = square_distances(X, X)
    kernel = covariance(distances, *scales)
    posterior = infer(kernel, signs)
    across = covariance(square_distances(stored["test"][:, :3], X), *scales)
    mean, variance = gp_inference.latent(*posterior[:3], across, 4)
    found = np.column_stack([mean, variance, special.ndtr(mean / np.sqrt(1 + variance))])
    np.testing.assert_allclose(found, stored[name], atol=1e-3)
    np.testing.assert_allclose(found[:, 2], stored[name][:, 2], atol=1e-4)
    gradient = gp_inference.evidence_gradient(posterior, kernel, [kernel * distances * 4, 2 * kernel])
    np.testing.assert_allclose([posterior.log_evidence, *gradient], -stored[f"{name}_evidence"], rtol=2e-4)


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


def test_tuning_finds_a_kernel_for_rings():
    X = np.random.default_rng(0).random((300, 2))
    rings = np.linalg.norm(X - 0.5, axis=1) > 0.38
    tuned = new_member("svm", Sizes()).fit(X[:200], rings[:200])
    assert tuned.state_["degree"] != 1
    assert accuracy(tuned, X[200:], rings[200:]) > 0.9


def test_flattened_trees_vote_as_scikit_learns_do():
    peer = RandomForestClassifier(7, min_samples_leaf=4, random_state=0).fit(WINE[::2], GRAPES[::2])
    trees = [tree.tree_ for tree in peer.estimators_]
    forest = flattened(trees, [tree.value[:, 0] / 7 for tree in trees])
    np.testing.assert_allclose(summed_votes(forest, WINE, 3), peer.predict_proba(WINE))


@pytest.mark.parametrize("classes", [GRAPES, GRAPES // 2])
def test_stored_boosting_is_scikit_learns(classes):
    settings = {"subsample": 0.6, "max_features": "sqrt", "min_samples_leaf": 5, "random_state": 0}
    peer = GradientBoostingClassifier(learning_rate=0.05, **settings).fit(WINE, classes)
    state = blend._boosting(WINE, classes, 0)
    logits = state["start"] + summed_votes(state["forest"], WINE, len(state["start"]))
    np.testing.assert_allclose(blend._chances(logits), peer.predict_proba(WINE))


def test_the_additive_models_basis_is_scikit_learns():
    expected = SplineTransformer(3, 2).fit_transform(quantile_transform(WINE, n_quantiles=100))
    np.testing.assert_allclose(
        blend._splines(WINE, np.quantile(WINE, np.linspace(0, 1, 100), axis=0)), expected, atol=0.03
    )


@pytest.mark.parametrize("name", MEMBERS)
def test_each_member_learns_and_scores_each_row_on_its_own(name):
    member = small(name).fit(WINE[::2], np.array(["c", "a", "b"])[GRAPES[::2]])
    assert accuracy(member, WINE[1::2], np.array(["c", "a", "b"])[GRAPES[1::2]]) > 0.88
    np.testing.assert_allclose(member.class_scores(WINE[5:6]), member.class_scores(WINE)[5:6], atol=1e-9)


@pytest.mark.parametrize("name", MEMBERS)
def test_a_member_is_given_exactly_the_sizes_that_it_reads(name):
    sizes, read = sizes_of("quick", {}, ""), set()

    class Watched:
        def __getattr__(self, key):
            read.add(key)
            return getattr(sizes, key)

    new_member(name, Watched()).fit(WINE[::9], GRAPES[::9])
    assert Ensemble.of(name, sizes).sizes.model_fields_set == read


@pytest.mark.parametrize("name", MEMBERS)
def test_constant_columns_copies_and_a_class_missing_from_a_fold(name, monkeypatch):
    X = np.repeat(np.column_stack([WINE[::6], np.ones(30)]), 3, axis=0)
    classes, every = np.repeat(GRAPES[::6], 3), np.arange(90)
    with monkeypatch.context() as patched:
        folds = [(every[classes != 1], every)]
        patched.setattr("evoweight.methods.members.member.lenient_folds", lambda *_: folds)
        scores = small(name).held_out(X, classes, None)
    assert (scores[:, 1] == scores.min()).all()
    assert (scores.argmax(axis=1) == classes)[classes != 1].mean() > 0.9
    for X, classes, groups in (
        (np.zeros((6, 2)), np.arange(6) % 2, None),
        (np.eye(3), np.arange(3), np.zeros(3)),
    ):
        member = small(name).fit(X, classes, groups)
        held = member.held_out(X, classes, groups)
        assert np.isfinite(held).all(axis=1).sum() >= len(X) / 2
        assert (np.isfinite(held).all(axis=1) | np.isnan(held).all(axis=1)).all()

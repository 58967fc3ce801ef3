from pathlib import Path

import numpy as np
import pytest
from scipy import special
from sklearn.datasets import load_wine
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.preprocessing import SplineTransformer, minmax_scale, quantile_transform

from evoweight.methods.ensemble import Ensemble
from evoweight.methods.members import blend, gp_inference
from evoweight.methods.members.forest import flattened, summed_votes
from evoweight.methods.members.gaussian_process import covariance
from evoweight.methods.members.member import square_distances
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

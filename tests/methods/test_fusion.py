import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_wine
from sklearn.utils.estimator_checks import parametrize_with_checks

from evoweight import HeterogeneousEnsemble
from evoweight.methods.members.columns import ColumnCoding
from evoweight.methods.members.rules import MemberScores, fuse
from evoweight.methods.members.settings import MEMBERS, Recipe
from evoweight.support.errors import InputError

RNG = np.random.default_rng(0)
SCORES = {name: MemberScores(*RNG.random((2, 9, 4)) * RNG.random()) for name in MEMBERS}
THREE = ("gpc", "rs-ab", "rs-rb")


def standard(scores):
    return (scores.new - scores.held.mean()) / scores.held.std()


def test_e4_sums_standardised_scores_with_the_nets_as_one_member():
    nets = MemberScores(*np.mean([SCORES[name] for name in ("dl1", "dl2", "dl3")], axis=0))
    expected = standard(nets) + sum(standard(SCORES[name]) for name in (*THREE, "rs-svm"))
    np.testing.assert_allclose(fuse("e4", SCORES).new, expected)


def test_a_constant_member_adds_nothing():
    flat = SCORES | {"gpc": MemberScores(np.ones((9, 4)), np.ones((9, 4)))}
    np.testing.assert_allclose(fuse("e1", flat).new, standard(SCORES["rs-ab"]))


@pytest.mark.parametrize("rule", ["max", "min", "median", "product", "vote", "borda"])
def test_the_other_rules(rule):
    z = np.array([standard(SCORES[name]) for name in THREE])
    expected = {
        "max": z.max(axis=0),
        "min": z.min(axis=0),
        "median": np.sort(z, axis=0)[1],
        "product": np.log(np.prod([SCORES[name].new for name in THREE], axis=0)),
        "vote": np.eye(4)[z.argmax(axis=2)].sum(axis=0),
        "borda": (stats.rankdata(z, axis=2) - 1).sum(axis=0),
    }
    found = fuse(Recipe(members=THREE, rule=rule), SCORES).new
    np.testing.assert_allclose(found, expected[rule], atol=0.01 if rule in ("vote", "borda") else 1e-12)


def test_the_coding_learns_from_training_rows_alone():
    coding = ColumnCoding.learn(
        np.array([[10, "a", 7], [np.nan, "b", 7], [30, None, 7], [14, "a", 7]], object)
    )
    found = coding(np.array([[50, "c", 9], [None, "b", 7]], object))
    np.testing.assert_allclose(found, [[2, 0, 0, 0, 0], [0.2, 0, 1, 0, 1]])
    with pytest.raises(InputError, match="now holds text"):
        coding(np.array([["many", "a", 7]], object))


@pytest.mark.parametrize("method", ["ensemble", "e2"])
def test_raw_columns_with_gaps_and_text(method):
    wine = load_wine(as_frame=True)
    X = wine.data.mask(RNG.random(wine.data.shape) < 0.05).assign(hue=pd.cut(wine.data.hue, 3).astype(str))
    fitted = [
        HeterogeneousEnsemble(method, preset="quick", n_jobs=jobs).fit(rows[::2], wine.target[::2])
        for jobs, rows in ((1, X), (2, X))
    ]
    assert fitted[0].score(X[1::2], wine.target[1::2]) > 0.9
    np.testing.assert_array_equal(*(ensemble.decision_function(X) for ensemble in fitted))


@parametrize_with_checks(
    [HeterogeneousEnsemble(settings={"trees": 5}), HeterogeneousEnsemble("e1", preset="quick")]
)
def test_scikit_learns_conventions(estimator, check):
    check(estimator)

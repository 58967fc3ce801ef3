import numpy as np
import pytest
from examples import word_counts
from scipy import sparse
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.reference_svm import exact_scores
from evoweight import TermWeighting
from evoweight.data.folds import stratified_folds
from evoweight.data.layout import Layout
from evoweight.encoders.features import Features
from evoweight.methods.method import Training
from evoweight.methods.solvers import gram_svm, primal_svm, weighted_svm
from evoweight.methods.solvers.gram_svm import GramSvm
from evoweight.methods.solvers.linear_svm import GramRows
from evoweight.methods.solvers.settings import ScoringSettings
from evoweight.methods.weighted import Weighted


def liblinear(c):
    return LinearSVC(C=c, tol=1e-9, max_iter=100_000, random_state=0)


def weighted(formula="log-tf", **shape):
    counts, classes = word_counts(**shape)
    return TermWeighting(formula).fit_transform(counts, classes), classes


def words(counts):
    return {"words": Features(counts, Layout(counts.shape[1]))}


@pytest.mark.parametrize(
    "shape", [{"rows": 1}, {"rows": 37, "terms": 2500}, {"rows": 90, "terms": 16}, {"rows": 300}]
)
def test_the_split_gram_matrix_adds_up(shape):
    rows, _ = weighted(**shape)
    along, rest = GramRows(rows).gram
    np.testing.assert_allclose(np.outer(along, along) + rest, rows.astype(float) @ rows.T + 1, atol=1e-6)


@pytest.mark.parametrize("c", [0.1, 10, 100])
@pytest.mark.parametrize("shape", [{}, {"rows": 203, "classes": 19}, {"rows": 300, "terms": 5}])
def test_the_solution_is_liblinears(c, shape):
    rows, classes = weighted(**shape)
    model = GramRows(rows).fit(GramSvm(classes, classes.max() + 1), c)
    np.testing.assert_allclose(
        model.scores(rows), liblinear(c).fit(rows, classes).decision_function(rows), atol=5e-3
    )
    assert not model.unconverged


def test_newton_finishes_what_the_descent_leaves(monkeypatch):
    monkeypatch.setattr(gram_svm, "_MOST_EPOCHS", 1)
    rows, classes = weighted(rows=200, terms=10)
    scores = GramRows(rows).fit(GramSvm(classes, 3), 50).scores(rows)
    np.testing.assert_allclose(scores, liblinear(50).fit(rows, classes).decision_function(rows), atol=1e-3)


def test_rows_that_differ_in_the_fifth_digit_are_told_apart():
    rows, classes = weighted("1e5 + TF")
    everything = np.arange(len(rows))
    exact = exact_scores(rows.astype(float) @ rows.T.astype(float) + 1, classes, everything, everything, 10)
    ours = GramRows(rows).fit(GramSvm(classes, 3), 10).scores(rows)
    assert np.mean(ours.argmax(axis=1) == exact.argmax(axis=1)) > 0.97


@pytest.mark.parametrize("storage", ["memory", "disk", "sparse"])
def test_the_primal_solver_reaches_the_same_model(storage, monkeypatch):
    monkeypatch.setattr(primal_svm, "_BYTES_IN_MEMORY", 0 if storage == "disk" else 1 << 30)
    monkeypatch.setattr(primal_svm, "_DENSEST_SPARSE", storage == "sparse")
    rows, classes = weighted(rows=300)
    with primal_svm.RowBlocks(np.array_split(rows, 4)) as blocks:
        model = primal_svm.fit_primal(blocks, classes, 3, 10, threads=2)
    np.testing.assert_allclose(
        model.scores(rows), liblinear(10).fit(rows, classes).decision_function(rows), atol=0.03
    )


def test_many_rows_switch_to_the_primal_solver(monkeypatch):
    counts, classes = word_counts(rows=400)
    method, channels = Weighted(formula="log-tf", scoring={"c_grid": [1]}), words(sparse.csr_array(counts))
    by_gram = method.fit(Training(channels, classes))
    monkeypatch.setattr(weighted_svm, "MOST_GRAM_ROWS", 100)
    by_primal = method.fit(Training(channels, classes))
    assert 0 < np.abs(by_primal.scores(words(counts)) - by_gram.scores(words(counts))).max() < 0.02


@pytest.mark.parametrize("scheme", ["log-tf", "tf-chi"])
def test_tuning_matches_a_scikit_learn_pipeline_that_cannot_leak(scheme):
    counts, classes = word_counts(rows=120, terms=300, signal=0.15)
    svm = Weighted(formula=scheme).fit(Training(words(counts), classes))
    folds = stratified_folds(classes, None, 5, 0, "")
    pipelines = [make_pipeline(TermWeighting(scheme), liblinear(c)) for c in ScoringSettings().c_grid]
    f1s = [
        f1_score(classes, cross_val_predict(p, counts, classes, cv=folds), average="macro") for p in pipelines
    ]
    assert svm.validation_f1 == pytest.approx(max(f1s), abs=0.01)


def test_scale_does_not_matter_without_row_normalisation():
    counts, classes = word_counts()
    small, large = (
        Weighted(formula=f, weighting={"normalise": "none"}).fit(Training(words(counts), classes))
        for f in ("TF", "1e12 * TF")
    )
    np.testing.assert_allclose(small.scores(words(counts)), large.scores(words(counts)), atol=0.01)

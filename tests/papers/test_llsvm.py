import numpy as np
import pytest
from examples import word_counts
from sklearn.svm import LinearSVC

from evoweight import TermWeighting
from evoweight.papers import llsvm


def weighted(**shape):
    counts, classes = word_counts(**shape)
    return TermWeighting("log-tf").fit_transform(counts), classes


@pytest.mark.parametrize("length", [0.02, 1, 500])
def test_llsvm_learns_from_thousands_of_terms_at_any_scale(length):
    rows, classes = weighted(rows=120, terms=3000)
    scores = llsvm.llsvm_scores(length * rows[:90], classes[:90], 3, length * rows[90:])
    assert np.mean(scores.argmax(axis=1) == classes[90:]) > 0.9


def test_llsvm_with_every_row_a_landmark_is_the_gaussian_svm(monkeypatch):
    for name, exact_enough in (("_PASSES", 30_000), ("_TOLERANCE", 1e-4), ("_SMALLEST_EIGENVALUE", 0)):
        monkeypatch.setattr(llsvm, name, exact_enough)
    rows, classes = weighted(rows=60, terms=20, signal=1)
    kernel = np.exp(-0.5 * np.square(rows[:, None] - rows[:45], dtype=float).sum(axis=2))
    features = kernel @ np.linalg.inv(np.linalg.cholesky(kernel[:45])).T
    exact = LinearSVC(C=1e4, loss="hinge", fit_intercept=False, max_iter=10**6, random_state=0)
    expected = exact.fit(features[:45], classes[:45]).decision_function(features[45:])
    np.testing.assert_allclose(llsvm.llsvm_scores(rows[:45], classes[:45], 3, rows[45:]), expected, atol=0.1)

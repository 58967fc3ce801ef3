import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from evoweight.evaluation.metrics import measure

CLASSES = np.array(["a", "b", "c", "d"])


@given(st.integers(0, 10_000), st.integers(2, 4))
def test_metrics_match_scikit_learn_over_the_classes_present(seed, present):
    rng = np.random.default_rng(seed)
    truth, scores = CLASSES[np.arange(25) % present], rng.integers(0, 6, (25, 4)).astype(float)
    predicted = CLASSES[scores.argmax(axis=1)]
    assert measure(truth, CLASSES, scores) == pytest.approx(
        {
            "macro_f1": metrics.f1_score(truth, predicted, labels=CLASSES[:present], average="macro"),
            "accuracy": metrics.accuracy_score(truth, predicted),
            "auc": np.mean(
                [metrics.roc_auc_score(truth == CLASSES[c], scores[:, c]) for c in range(present)]
            ),
        }
    )


def test_a_class_that_training_never_saw_counts_against_the_score():
    found = measure(np.array(["a", "new"]), CLASSES[:2], np.array([[1.0, 0], [0, 1]]))
    assert found == {"macro_f1": 0.5, "accuracy": 0.5, "auc": 0.75}

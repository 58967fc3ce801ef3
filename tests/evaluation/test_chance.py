import numpy as np
import pytest
from sklearn import metrics

from evoweight.evaluation.chance import chance
from evoweight.evaluation.scores import Scores


@pytest.mark.parametrize(
    ("shares", "guessed"), [((0.7, 0.2, 0.1), (0.7, 0.2, 0.1)), ((0.75, 0.25, 0), (0.5, 1 / 6, 1 / 3))]
)
@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
def test_the_level_is_what_many_guesses_score(shares, guessed):
    rng, rows = np.random.default_rng(0), 100_000
    truth, guesses = (rng.choice(3, rows, p=p) for p in (shares, guessed))
    level = chance([Scores(np.zeros((rows, 3)), np.arange(3), np.arange(rows), np.full(rows, ""), truth, {})])
    expected = {
        "macro_f1": metrics.f1_score(truth, guesses, labels=np.unique(truth), average="macro"),
        "accuracy": metrics.accuracy_score(truth, guesses),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, guesses),
        "mcc": metrics.matthews_corrcoef(truth, guesses),
        "auc": 0.5,
    }
    assert level == pytest.approx(expected, abs=0.006)

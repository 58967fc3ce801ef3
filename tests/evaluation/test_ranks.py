import numpy as np
import pandas as pd
import pytest

from evoweight.evaluation import ranks
from evoweight.report import ensemble_tables


def scores_of(sets):
    aucs = {"e4": 0.9, "gpc": 0.8, "svm": 0.8}
    rows = [
        (f"set {at}", "table", method, "robust", auc + (method == "svm") * (-1) ** at * (1 + at) / 1000)
        for at in range(sets)
        for method, auc in aucs.items()
    ]
    return pd.DataFrame(rows, columns=["dataset", "features", "method", "preset", "auc"])


def test_known_values():
    assert ranks.wilcoxon(np.arange(1, 6), np.zeros(5)) == (0.0625, True)
    np.testing.assert_allclose(ranks.holm([0.04, 0.01, 0.03, 0.5]), [0.09, 0.04, 0.09, 0.5])
    # Demsar's table gives q = 2.291 for four methods at 0.10.
    assert ranks.critical_difference(14, 4) == pytest.approx(2.291 * np.sqrt(20 / 84), abs=1e-3)
    np.testing.assert_array_equal(ranks.mean_ranks(np.array([[3, 1, 1], [2, 3, 1]])), [1.5, 1.75, 2.75])


def test_wins_losses_and_the_control():
    table = ensemble_tables.wilcoxon_table(scores_of(8)).set_index("method")
    assert (table.gpc["e4"], table.e4["svm"], table.gpc["svm"]) == ("win", "loss", "no difference")
    holm = ensemble_tables.holm_table(scores_of(8), "e4")
    assert (list(holm.holm_p), set(holm.outcome)) == ([0.0156] * 2, {"win"})
    assert list(ensemble_tables.auc_table(scores_of(8)).e4[-2:]) == [90, 1]


def test_a_test_that_cannot_reach_significance_says_so():
    assert set(ensemble_tables.wilcoxon_table(scores_of(4)).e4) == {"", ensemble_tables.TOO_FEW}
    assert set(ensemble_tables.holm_table(scores_of(5), "e4").outcome) == {ensemble_tables.TOO_FEW}

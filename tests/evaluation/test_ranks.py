import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from evoweight.evaluation import ranks
from evoweight.report.figures.ranks import _draw
from evoweight.report.settings import Style
from evoweight.report.stored import Stored
from evoweight.report.tables import ensembles


def scores_of(sets):
    aucs = {"e4": 0.9, "gpc": 0.8, "svm": 0.8}
    rows = [
        (f"set {at}", "table", method, "robust", auc + (method == "svm") * (-1) ** at * (1 + at) / 1000)
        for at in range(sets)
        for method, auc in aucs.items()
    ]
    return pd.DataFrame(rows, columns=["dataset", "features", "method", "preset", "auc"]).assign(seed="")


def test_known_values():
    assert ranks.wilcoxon(np.arange(1, 6), np.zeros(5)) == (0.0625, True)
    np.testing.assert_allclose(ranks.holm([0.04, 0.01, 0.03, 0.5]), [0.09, 0.04, 0.09, 0.5])
    # Demsar's table gives q = 2.291 for four methods at 0.10.
    assert ranks.critical_difference(14, 4, 0.1) == pytest.approx(2.291 * np.sqrt(20 / 84), abs=1e-3)
    np.testing.assert_array_equal(ranks.mean_ranks(np.array([[3, 1, 1], [2, 3, 1]])), [1.5, 1.75, 2.75])


def test_friedmans_test_is_scipys_also_with_ties():
    scores = np.random.default_rng(0).integers(0, 4, (12, 4)) + np.arange(4) // 2
    assert ranks.friedman_p(scores) == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)


@pytest.mark.parametrize(("lead", "has_bars"), [(0, False), (2, True)])
def test_nemenyis_bars_are_drawn_only_after_friedmans_test(lead, has_bars):
    scores = pd.DataFrame(
        np.random.default_rng(0).normal(size=(12, 3)) + lead * np.eye(3)[0], columns=list("abc")
    )
    note = _draw(axes := Figure().add_subplot(), scores, 0.05, Style())
    assert (bool(axes.collections), "critical difference" in note) == (has_bars, has_bars)


def table_of(make, sets):
    about = pd.DataFrame([("report", "control", "e4")], columns=["topic", "item", "text"])
    table = make(Stored({"scores": scores_of(sets), "about": about}))
    return pd.DataFrame(table.rows, columns=table.header)


def test_wins_losses_and_the_control():
    table = table_of(ensembles.wilcoxon_table, 8).set_index("method")
    assert (table.gpc["e4"], table.e4["svm"], table.gpc["svm"]) == ("win", "loss", "no difference")
    holm = table_of(ensembles.holm_table, 8)
    assert (list(holm.holm_p), set(holm.outcome)) == (["0.0156"] * 2, {"win"})
    assert list(table_of(ensembles.auc_table, 8).e4[-2:]) == ["90.00", "1.00"]


def test_a_test_that_cannot_reach_significance_says_so():
    assert set(table_of(ensembles.wilcoxon_table, 4).e4) == {"", ensembles.TOO_FEW}
    assert set(table_of(ensembles.holm_table, 5).outcome) == {ensembles.TOO_FEW}

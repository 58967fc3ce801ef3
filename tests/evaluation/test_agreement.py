import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from evoweight.evaluation import agreement
from evoweight.evaluation.outcomes.number import Number
from evoweight.evaluation.scores import Scores
from evoweight.report.outcome_report import report_of

REFERENCES = {
    agreement.mae: metrics.mean_absolute_error,
    agreement.rmse: metrics.root_mean_squared_error,
    agreement.r2: metrics.r2_score,
    agreement.spearman: lambda *pair: stats.spearmanr(*pair).statistic,
    agreement.kappa: lambda *pair: metrics.cohen_kappa_score(*pair, labels=range(5), weights="quadratic"),
}


@pytest.mark.parametrize("measure", REFERENCES)
@given(seed=st.integers(0, 20))
def test_a_weight_counts_as_repeated_rows_do_in_the_reference(measure, seed):
    rng = np.random.default_rng(seed)
    truth, weights = rng.integers(5, size=30), rng.integers(3, size=30)
    predicted = (truth + rng.integers(-2, 3, 30)).clip(0, 4)
    expected = REFERENCES[measure](truth.repeat(weights), predicted.repeat(weights))
    assert measure(
        truth.astype(float), predicted.astype(float), weights[None].astype(float)
    ) == pytest.approx(expected)


def estimates(truth, predicted, groups):
    names = np.arange(len(truth)).astype(str)
    tested = Scores(
        predicted[:, None], np.array(["value"]), names, groups, truth.astype(str), {}, outcome=Number()
    )
    return report_of(tested.outcome).estimates([[tested]])


def test_the_interval_of_an_error_is_near_students_and_copies_in_a_group_do_not_narrow_it():
    truth, noise = np.random.default_rng(0).normal(size=(2, 150))
    alone = estimates(truth, truth + noise, np.full(150, ""))
    student = stats.ttest_1samp(abs(noise), 0).confidence_interval()
    np.testing.assert_allclose(alone["mae"][1:], student, atol=0.015)
    copied = estimates(truth.repeat(4), (truth + noise).repeat(4), np.arange(150).repeat(4).astype(str))
    for name in alone:
        np.testing.assert_allclose(copied[name], alone[name], atol=0.005)

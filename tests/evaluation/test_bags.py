import numpy as np
import pandas as pd
import pytest

from evoweight.evaluation.bags import BagTargets, Pooling
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.evaluation.outcomes.number import Number

RNG = np.random.default_rng(0)
UNITS, SCORES = RNG.permutation(np.arange(105) % 5), RNG.normal(size=(105, 3))


@pytest.mark.parametrize("quantile", [None, 0.75, 1.0])
def test_pooling_equals_that_of_pandas_and_its_slopes_equal_finite_differences(quantile):
    pooling = Pooling(quantile, None if quantile is None else 1)
    grouped = pd.DataFrame(SCORES if quantile is None else SCORES - SCORES[:, [1]]).groupby(UNITS)
    expected = (
        grouped.quantile(quantile).apply(lambda row: row - row.mean(), axis=1) if quantile else grouped.mean()
    )
    np.testing.assert_allclose(pooling(SCORES, UNITS), expected)
    by_pooled, step = RNG.normal(size=(5, 3)), 1e-7 * RNG.normal(size=SCORES.shape)
    change = np.sum(by_pooled * (pooling(SCORES + step, UNITS) - pooling(SCORES, UNITS)))
    assert np.sum(pooling.slopes(SCORES, UNITS, by_pooled) * step) == pytest.approx(change, rel=1e-4)


def test_the_slopes_of_the_loss_of_numbers_equal_finite_differences():
    targets, scores = Number().targets(RNG.normal(size=105)), SCORES[:, :1]
    step = 1e-7 * RNG.normal(size=scores.shape)
    change = targets.mean(targets.losses(scores + step) - targets.losses(scores))
    assert np.sum(targets.slopes(scores) * step) == pytest.approx(change, rel=1e-4)


@pytest.mark.parametrize("outcome", [Classes(), Number()])
def test_worsened_scores_have_the_loss_that_was_asked_for(outcome):
    targets = outcome.targets(np.arange(105) % 3 * 10)
    held = targets.restored(0.6 * targets.values + 0.3 * SCORES[:, : targets.values.shape[1]])
    before, after = (
        targets.mean(targets.losses(targets.standardised(of))) for of in (held, targets.worsened(held, 0.1))
    )
    assert after - before == pytest.approx(0.1, abs=0.003)


@pytest.mark.parametrize(("raised", "chosen"), [(1, Pooling(1.0, 0)), (30, Pooling())])
def test_the_pooling_suits_how_many_samples_show_the_label(raised, chosen):
    rng, rows = np.random.default_rng(0), np.arange(1800)
    scores = rng.normal(size=1800) + (rows // 30 % 2) * (rows % 30 < raised) * (6 if raised == 1 else 0.7)
    targets = BagTargets.of(Classes().targets(np.arange(60) % 2), rows // 30)
    pooled = targets.pooled(np.column_stack([-scores, scores]))
    assert pooled.pooling == chosen and np.mean(pooled.scores.argmax(axis=1) == np.arange(60) % 2) > 0.95


def test_a_subset_keeps_small_groups_whole_and_thins_large_ones():
    small, large = (
        BagTargets.of(Classes().targets(np.arange(n) % 2), np.arange(6000) % n) for n in (200, 10)
    )
    assert set(np.bincount(small.bag_of[small.subset(2000, RNG)])) == {0, 30}
    assert set(np.bincount(large.bag_of[large.subset(2000, RNG)])) == {200}

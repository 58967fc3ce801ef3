from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from evoweight.data.splits import Splits
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.findings.contrast import Contrast
from evoweight.findings.differences import choosing_and_confirming, differences
from evoweight.findings.tables import of_differences
from evoweight.report.finding_texts import sentence
from evoweight.report.settings import Names
from evoweight.report.stored import table_of
from evoweight.report.tables.cells import significant

HEADERS = ("size", "size again", "level", "noise")


def splits_of(labels, groups=None):
    rows = range(len(labels))
    sides = {"train": list(rows[: len(rows) // 2]), "test": list(rows[len(rows) // 2 :])}
    groups = [""] * len(rows) if groups is None else list(map(str, groups))
    return Splits(list(map(str, rows)), list(map(str, labels)), groups, {"0": sides})


def cells_of(effect, seed=0):
    """`size` grows by a factor, and has a twin. `level` falls."""
    size, twin, level, noise = np.random.default_rng(seed).normal(size=(4, len(effect)))
    size = 100 * np.exp(0.2 * size) * 2**effect
    return np.column_stack([size, size * np.exp(0.1 * twin), level - effect, noise])


def sentences(found):
    table = table_of("differences", [["set", *row] for row in of_differences(found)["differences"]])
    return [sentence(row, Names(), is_table=True) for _, row in table.iterrows()]


def test_a_contrast_agrees_with_welchs_test_and_with_a_plain_jackknife():
    rng, labels = np.random.default_rng(0), np.array(["a"] * 40 + ["b"] * 160)
    values = rng.normal(size=(200, 1)) * np.where(labels == "a", 3, 1)[:, None]
    alone = Contrast.of_class("a", labels, np.arange(200)).fitted(values)
    low, high = stats.ttest_ind(values[:40, 0], values[40:, 0], equal_var=False).confidence_interval()
    assert alone.slope[0] == pytest.approx((low + high) / 2) and alone.margin[0] == pytest.approx(
        (high - low) / 2, rel=0.03
    )
    groups, steps = np.arange(200) // 20, rng.normal(size=10).repeat(20)
    values += 3 * rng.normal(size=(10, 1))[groups]
    without = [stats.linregress(steps[groups != out], values[groups != out, 0]).slope for out in range(10)]
    assert Contrast(steps, np.ones(200), groups).fitted(values).error[0] == pytest.approx(3 * np.std(without))


def test_a_ratio_and_a_difference_are_stated_and_a_twin_is_shown_once():
    is_treated = np.arange(400) % 2
    found = differences(
        HEADERS, cells_of(is_treated), splits_of(np.where(is_treated, "drug", "untreated")), Classes()
    )
    size, level = (each for each in found if each.is_confirmed)
    assert (size.quantity.name, size.twins, level.quantity.name) == ("size", "size again", "level")
    assert size.low < 2 < size.high and level.low < -1 < level.high
    first, second, *_ = sentences(found)
    assert first.startswith(f"In drug, size is {size.change:.1f} times that in untreated (95% interval ")
    assert second.startswith("In drug, level is lower by ")


def test_of_very_many_rows_some_are_taken_and_a_rare_class_stays_whole(monkeypatch):
    is_rare = np.arange(20_000) % 200 == 0
    given = HEADERS, cells_of(is_rare * 1.0), splits_of(np.where(is_rare, "rare", "normal")), Classes()
    of_all, sizes, fitted = differences(*given)[0], [], Contrast.fitted
    monkeypatch.setattr("evoweight.findings.differences._MOST_ROWS_OF_A_SIDE", 1000)
    monkeypatch.setattr(Contrast, "fitted", lambda self, rows: sizes.append(len(rows)) or fitted(self, rows))
    of_some = differences(*given)[0]
    assert set(sizes) == {500 + 50} and of_some.quantity == of_all.quantity and of_some.is_confirmed
    assert of_some.high - of_some.low == pytest.approx(of_all.high - of_all.low, rel=0.15)
    assert of_some.low < 2 < of_some.high


def test_the_test_rows_choose_nothing_and_may_refute():
    is_treated = np.arange(400) % 2
    splits, cells = splits_of(is_treated), cells_of(is_treated)
    reversed_in_test = np.vstack([cells[:200], cells_of(1 - is_treated)[200:]])
    clean, refuted = (differences(HEADERS, each, splits, Classes()) for each in (cells, reversed_in_test))
    assert [(d.quantity, d.effect_in_training) for d in clean] == [
        (d.quantity, d.effect_in_training) for d in refuted
    ]
    assert clean[0].is_confirmed and not any(each.is_confirmed for each in refuted)


def test_under_k_fold_no_row_both_chooses_and_confirms():
    folds = {str(k): {"train": [], "test": list(range(k, 20, 5))} for k in range(5)}
    choosing, confirming = choosing_and_confirming(replace(splits_of(range(20)), folds=folds))
    assert len(choosing) == 8 and sorted(choosing + confirming) == list(range(20))


def test_patients_that_differ_by_chance_make_no_finding():
    """Taken as independent, their cells make one most of the time."""
    patients, headers, claims = np.arange(480) // 30, tuple("abcdefghijkl"), np.zeros(2)
    for rng in map(np.random.default_rng, range(60)):
        cells = rng.normal(size=(16, 12))[patients] + rng.normal(size=(480, 12))
        for at, groups in enumerate((patients, None)):
            claims[at] += any(
                d.is_confirmed
                for d in differences(headers, cells, splits_of(patients % 2, groups), Classes())
            )
    assert claims[0] <= 3 and claims[1] > 30


def test_a_small_class_that_lacks_the_rare_outliers_makes_no_finding():
    labels, claims = np.where(np.arange(400) % 20, "common", "rare"), 0
    for rng in map(np.random.default_rng, range(40)):
        cells = (rng.random((400, 12)) < 0.1) + rng.normal(0, 0.01, (400, 12))
        claims += any(
            d.is_confirmed for d in differences(tuple("abcdefghijkl"), cells, splits_of(labels), Classes())
        )
    assert claims <= 2


def test_a_class_of_one_test_group_gets_no_interval():
    groups = np.arange(120) // 30
    found = differences(HEADERS, cells_of(groups % 2), splits_of(groups % 2, groups), Classes())
    assert found and all(np.isnan(each.low) and not each.is_confirmed for each in found)


@pytest.mark.parametrize(
    ("keys", "step", "factor"),
    [({"kind": "number"}, "1", 2), ({"kind": "ordered", "order": [3, 2, 1, 0]}, "one grade", 0.5)],
)
def test_a_number_or_a_grade_gets_a_trend(keys, step, factor):
    doses = np.arange(400) % 4
    found = differences(HEADERS, cells_of(doses), splits_of(doses), Outcome.model_validate(keys))
    assert found[0].low < factor < found[0].high
    assert sentences(found)[0].startswith(f"As the label rises by {step}, size is multiplied by ")


def test_categories_gaps_and_constants_are_taken_as_they_come():
    is_ill = np.arange(200) % 2
    table = pd.DataFrame(
        {"smokes": np.where(is_ill & (np.arange(200) % 3 > 0), "yes", "no"), "gaps": np.nan, "same": 1.0}
    )
    (found,) = differences(
        tuple(table), table.to_numpy(), splits_of(np.where(is_ill, "ill", "healthy")), Classes()
    )
    assert sentences([found])[0].startswith("In ill, the share with smokes = no is lower by 0.6")


@settings(max_examples=200)
@given(st.floats(-1e12, 1e12, allow_subnormal=False), st.floats(0, 1e12, allow_subnormal=False))
def test_a_figure_is_rounded_no_further_than_its_difference_allows(value, size):
    assert abs(float(significant(value, size)) - value) <= max(
        0.06 * (size or abs(value)), 0.006 * abs(value)
    )

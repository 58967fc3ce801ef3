"""The symbols that mix terms: across the pyramid's cells, and across words."""

import numpy as np
import pytest
from examples import word_counts
from scipy import linalg

from evoweight import TermWeighting
from evoweight.support.errors import InputError

PYRAMID = {"words": 1, "grids": [1, (2, 3)]}
COUNTS = np.array([[21, 1, 2, 3, 4, 5, 6]])


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("whole(TF)", [6] * 7),
        ("row(TF)", [21, 2, 2, 2, 5, 5, 5]),
        ("column(TF)", [21, 2.5, 3.5, 4.5, 2.5, 3.5, 4.5]),
        ("near(TF)", [21, 3, 3, 4, 3, 4, 4]),
        ("mirror(TF)", [21, 3, 2, 1, 6, 5, 4]),
        ("1 / AREA", [1, 6, 6, 6, 6, 6, 6]),
        ("LEN", [42] * 7),
    ],
)
def test_pyramid_symbols(formula, values):
    np.testing.assert_allclose(
        TermWeighting(formula, layout=PYRAMID, normalise="none").fit_transform(COUNTS), [values]
    )


def test_a_layout_must_fit_the_counts():
    with pytest.raises(InputError, match="describes 7 terms, but the counts have 6"):
        TermWeighting(layout=PYRAMID).fit(COUNTS[:, 1:])


def test_kin_are_the_most_correlated_words():
    counts, _ = word_counts(terms=30)
    kin = np.argsort(-np.corrcoef(np.log1p(counts).T), axis=1)[:, 1:4]
    np.testing.assert_allclose(
        TermWeighting("KIN", normalise="none").fit_transform(counts), counts[:, kin].mean(axis=2), rtol=1e-6
    )


def test_whiten_damps_the_main_directions_as_documented():
    counts, _ = word_counts(rows=100, terms=14, signal=1.5)
    variances, directions = (found[..., ::-1] for found in linalg.eigh(np.cov(np.log1p(counts).T)))
    kept = (5 + variances / variances.mean()) ** -0.5
    expected = counts @ directions * np.minimum(kept / kept[100 // 20], 1) @ directions.T
    np.testing.assert_allclose(
        TermWeighting("whiten(TF)", normalise="none").fit_transform(counts), expected, atol=1e-3
    )


def test_a_row_is_weighted_the_same_alone():
    counts, _ = word_counts(terms=100)
    weighting = TermWeighting("whiten(near(TF) + KIN); whole(TF)", layout={"words": 20, "grids": [1, 2]}).fit(
        counts
    )
    np.testing.assert_array_equal(
        weighting.transform(counts), [weighting.transform([row])[0] for row in counts]
    )

"""Our own arithmetic, against NumPy's in double precision."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evoweight.support.halves import from_halves, to_halves
from evoweight.support.products import as_panels, product, rough_gram


@settings(max_examples=40)
@given(st.integers(1, 20), st.integers(1, 40), st.integers(1, 70))
def test_a_product_of_any_shape(rows, depth, columns):
    rng = np.random.default_rng(rows)
    left, right = (rng.normal(size=shape).astype(np.float32) for shape in ((rows, depth), (depth, columns)))
    found = product(left, as_panels(right))
    np.testing.assert_allclose(found[:, :columns], left.astype(float) @ right, atol=2e-5)
    np.testing.assert_array_equal(found[-1:], product(left[-1:], as_panels(right)))


@pytest.mark.parametrize("shape", [(1, 2048), (37, 2561), (70, 4000), (5, 30)])
def test_a_rough_gram_has_four_digits_of_every_rows_length(shape):
    rng = np.random.default_rng(0)
    rows = (rng.standard_cauchy(shape) * 10.0 ** rng.integers(-6, 6, (shape[0], 1))).astype(np.float32)
    rows[1::5], rows[2::5, 600:] = 0, 0
    exact = rows.astype(float) @ rows.T
    lengths = np.sqrt(exact.diagonal())
    assert (abs(rough_gram(rows) - exact) <= 1e-4 * np.outer(lengths, lengths)).all()


def test_every_half_is_widened_as_numpy_does():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(256, 256)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(from_halves(halves), halves.astype(np.float32))


def test_floats_are_narrowed_as_numpy_does_even_between_two_halves():
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    between = (halves[1:] + halves[:-1]) / 2
    values = np.concatenate([halves, between, *(np.nextafter(between, np.float32(to)) for to in (0, 1e9))])
    for signed in (values, -values):
        np.testing.assert_array_equal(to_halves(signed), signed.astype(np.float16))
    assert to_halves(np.array([1e9, -np.inf])).tolist() == [65504, -65504]

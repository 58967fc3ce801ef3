"""Our own arithmetic, against NumPy's in double precision."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from evoweight.support.products import ROWS_A_STEP, as_panels, multiply


@settings(max_examples=40)
@given(st.integers(1, 20), st.integers(1, 40), st.integers(1, 70))
def test_a_product_of_any_shape(rows, depth, columns):
    rng = np.random.default_rng(rows)
    left, right = (rng.normal(size=shape).astype(np.float32) for shape in ((rows, depth), (depth, columns)))
    panels, left = as_panels(right), np.resize(left, (rows + -rows % ROWS_A_STEP, depth))
    out = np.empty((len(left), len(panels) * panels.shape[2]), np.float32)
    multiply(left, panels, out)
    np.testing.assert_allclose(out[:, :columns], left.astype(float) @ right, atol=2e-5)

import numpy as np

from evoweight.weighting.counts import dense


def test_every_float16_is_widened_as_numpy_does():
    values = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(256, 256)[:, ::-1]
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(dense(values, np.float32), values.astype(np.float32))

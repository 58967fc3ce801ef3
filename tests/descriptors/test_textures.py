from pathlib import Path

import numpy as np
import pytest
from skimage import data

from evoweight.data.media.images import load_image
from evoweight.descriptors import lpq, ltp
from evoweight.descriptors.lpq import Lpq
from evoweight.descriptors.ltp import Ltp
from evoweight.descriptors.pixels import grey_levels
from evoweight.descriptors.ternary_patterns import histograms

REFERENCE = np.load(Path(__file__).parents[1] / "reference/textures.npz")
PATCH = data.camera()[100:164, 200:264]
LEVELS = grey_levels(load_image(PATCH))


@pytest.mark.parametrize("mapping", ["u2", "riu2"])
@pytest.mark.parametrize(("points", "radius"), ltp.NEIGHBOURHOODS)
def test_ltp_matches_the_original(points, radius, mapping):
    found = histograms(LEVELS, np.ones(LEVELS.shape, bool), points, radius, Ltp().threshold, mapping)
    # The original loses a few differences of exactly 3 to rounding.
    assert np.abs(found.T - REFERENCE[f"ltp_{points}_{mapping}"]).sum() <= 4


@pytest.mark.parametrize(("window", "flipped_bits"), [(3, 224), (5, 47)])
def test_lpq_matches_the_original(window, flipped_bits):
    clear = REFERENCE[f"lpq_{window}_clear"]
    found = lpq.codes(LEVELS, window) ^ flipped_bits
    np.testing.assert_array_equal(found[clear], REFERENCE[f"lpq_{window}"][clear])


@pytest.mark.parametrize(("descriptor", "length", "parts"), [(Ltp(), 604, 4), (Lpq(), 512, 2)])
def test_flat_tiny_and_fortran_images(descriptor, length, parts):
    flat = np.full((20, 20), 77, np.uint8)
    images = [PATCH, np.asfortranarray(PATCH), flat, PATCH[:2], PATCH[:, :1]]
    rows = np.array([descriptor.extract(image).whole for image in images])
    assert rows.shape == (5, length)
    np.testing.assert_array_equal(rows[0], rows[1])
    np.testing.assert_allclose(rows.sum(axis=1), [parts] * 3 + [0, 0])
    assert np.count_nonzero(rows[2]) == parts

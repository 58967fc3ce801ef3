from pathlib import Path

import numpy as np
import pytest
from skimage import data

from evoweight.descriptors import lpq, ltp
from evoweight.descriptors.extraction import describe_all
from evoweight.descriptors.pixels import grey_levels
from evoweight.descriptors.descriptor import LpqSettings, LtpSettings
from evoweight.data.media.images import load_image

REFERENCE = np.load(Path(__file__).parents[1] / "reference/textures.npz")
PATCH = data.camera()[100:164, 200:264]
LEVELS = grey_levels(load_image(PATCH))


@pytest.mark.parametrize("mapping", ["u2", "riu2"])
@pytest.mark.parametrize(("points", "radius"), ltp.NEIGHBOURHOODS)
def test_ltp_matches_the_original(points, radius, mapping):
    found = ltp.histograms(LEVELS, points, radius, LtpSettings(mapping=mapping))
    # The original loses a few differences of exactly 3 to rounding.
    assert np.abs(found.T - REFERENCE[f"ltp_{points}_{mapping}"]).sum() <= 4


@pytest.mark.parametrize(("window", "flipped_bits"), [(3, 224), (5, 47)])
def test_lpq_matches_the_original(window, flipped_bits):
    clear = REFERENCE[f"lpq_{window}_clear"]
    found = lpq.codes(LEVELS, window) ^ flipped_bits
    np.testing.assert_array_equal(found[clear], REFERENCE[f"lpq_{window}"][clear])


@pytest.mark.parametrize(
    ("settings", "length", "histograms"), [(LtpSettings(), 604, 4), (LpqSettings(), 512, 2)]
)
def test_flat_tiny_and_fortran_images(settings, length, histograms):
    flat = np.full((20, 20), 77, np.uint8)
    rows = describe_all([PATCH, np.asfortranarray(PATCH), flat, PATCH[:2], PATCH[:, :1]], settings, 1)
    assert rows.shape == (5, length)
    np.testing.assert_array_equal(rows[0], rows[1])
    np.testing.assert_allclose(rows.sum(axis=1), [histograms] * 3 + [0, 0])
    assert np.count_nonzero(rows[2]) == histograms

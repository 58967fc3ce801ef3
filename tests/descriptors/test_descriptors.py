from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import pdist
from skimage import data

from evoweight.descriptors.dct import Dct
from evoweight.descriptors.dense_sift import dense_sift
from evoweight.descriptors.phow import Phow


def test_phow_agrees_with_vlfeat():
    reference = np.load(Path(__file__).parents[1] / "reference/phow_vlfeat.npz")
    grey, phow = data.camera()[60:140, 180:290] / 255, Phow()
    centres, vectors = dense_sift(grey, phow.sizes, phow.step, phow.contrast_threshold)
    np.testing.assert_array_equal(centres, reference["frames"][:, :2])
    gaps = np.abs(vectors.astype(int) - reference["descriptors"])
    assert gaps.max() <= 1
    assert (gaps == 0).mean() > 0.999


def plain_sift(grey, size, step):
    blurred = ndimage.gaussian_filter(grey, size / 6, mode="nearest", radius=int(np.ceil(4 * size / 6)))
    dy, dx = np.gradient(blurred)
    turns = np.arctan2(dy, dx) % (2 * np.pi) * 4 / np.pi
    distance = np.abs((turns[..., None] - np.arange(8) + 4) % 8 - 4)
    planes = np.hypot(dx, dy)[..., None] * np.maximum(1 - distance, 0)
    offsets = np.arange(1 - size, size)
    for axis in (0, 1):
        planes = ndimage.convolve1d(planes, 1 - np.abs(offsets) / size, axis, mode="nearest")
    window = [np.exp(-0.5 * ((offsets - size * (i - 1.5)) / (1.5 * size)) ** 2).mean() for i in range(4)]
    for x in range(0, grey.shape[1] - 3 * size, step):
        for y in range(0, grey.shape[0] - 3 * size, step):
            cells = planes[y::size, x::size][:4, :4] * np.outer(window, window)[..., None]
            capped = np.minimum(cells / np.linalg.norm(cells), 0.2)
            yield np.minimum(512 * capped / np.linalg.norm(capped), 255).astype(int).ravel()


@pytest.mark.parametrize(("shape", "size", "step"), [((40, 64), 5, 1), ((33, 16), 3, 2), ((22, 22), 7, 4)])
def test_phow_kernels_agree_with_plain_numpy(shape, size, step):
    grey = data.gravel()[: shape[0], : shape[1]] / 255
    vectors = Phow(sizes=(size,), step=step).describe(grey).vectors
    gaps = np.abs(vectors - np.array(list(plain_sift(grey, size, step))))
    # The reference takes the exact arctangent, and the product VLFeat's approximate one.
    assert gaps.max() <= 3
    assert gaps.mean() < 0.3


@pytest.mark.parametrize("descriptor", [Phow(), Dct()])
def test_memory_order_does_not_matter(descriptor):
    image = data.astronaut()[:70, :90]
    np.testing.assert_array_equal(
        descriptor.extract(image)[0], descriptor.extract(np.asfortranarray(image))[0]
    )


@pytest.mark.parametrize("descriptor", [Phow(), Dct()])
@pytest.mark.parametrize("shape", [(1, 1), (7, 200), (200, 7)])
def test_a_tiny_image_has_no_descriptors(descriptor, shape):
    vectors, positions, _ = descriptor.extract(np.zeros(shape, np.uint8))
    assert len(vectors) == len(positions) == 0


def test_dct_keeps_the_distances_between_patches():
    image = data.astronaut()[:20, :35]
    vectors, positions, _ = Dct().extract(image)
    patches = [image[y : y + 8, x : x + 8].ravel() / 255 for y in (0, 8) for x in (0, 8, 16, 24)]
    np.testing.assert_allclose(pdist(vectors), pdist(patches), rtol=1e-5)
    np.testing.assert_allclose(vectors[0, ::64], image[:8, :8].mean(axis=(0, 1)) * 8 / 255, rtol=1e-5)
    np.testing.assert_allclose(positions[5], (12 / 35, 12 / 20))

"""The words of volumes, against SciPy's filters and against turned copies."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from skimage.feature import hessian_matrix_eigvals

from evoweight import AutoClassifier
from evoweight.descriptors.descriptor import Descriptor
from evoweight.descriptors.volume import local_shape


def smooth(seed, blur=1.5, side=14):
    noise = gaussian_filter(np.random.default_rng(seed).standard_normal((side,) * 3), blur)
    return (0.5 + 0.1 * noise / noise.std()).astype(np.float32)


@pytest.mark.parametrize("sigma", [1.0, 2.8])
def test_slopes_and_curvatures_agree_with_scipy(sigma):
    grey, units = smooth(0), np.eye(3, dtype=int)

    def derivative(orders):
        # SciPy's second derivative of a constant is not quite 0.
        return sigma ** sum(orders) * gaussian_filter(
            grey - 0.5, sigma, tuple(orders), mode="nearest", truncate=6
        )

    found = local_shape(grey, sigma, np.nonzero(grey))
    bends = [derivative(units[one] + units[other]) for one in range(3) for other in range(one, 3)]
    np.testing.assert_allclose(2 * found[:, 0], 0.5 + derivative([0, 0, 0]).ravel(), atol=2e-4)
    np.testing.assert_allclose(
        found[:, 1], np.linalg.norm(list(map(derivative, units)), axis=0).ravel(), atol=1e-3
    )
    np.testing.assert_allclose(found[:, 2:5], hessian_matrix_eigvals(bends)[::-1].reshape(3, -1).T, atol=2e-3)


@pytest.mark.parametrize("keys", [{"kind": "volume"}, {"kind": "cuboids", "upright": False, "sizes": [2]}])
def test_turning_a_volume_changes_no_word(keys):
    descriptor, voxels = Descriptor.named(keys["kind"])(**keys, points=9999), smooth(1)[..., None]
    first, second = (
        descriptor.describe(each).vectors for each in (voxels, voxels.transpose(2, 0, 1, 3)[::-1])
    )
    np.testing.assert_allclose(np.sort(first, axis=0), np.sort(second, axis=0), atol=1e-4)


def test_arrays_that_differ_only_in_depth_are_told_apart():
    arrays, labels = (
        [smooth(seed, (0.6 + 2 * (seed % 2), 1.2, 1.2)) for seed in range(28)],
        ["thin", "deep"] * 14,
    )
    model = AutoClassifier().fit(arrays[:20], labels[:20])
    assert model.score(arrays[20:], labels[20:]) == 1

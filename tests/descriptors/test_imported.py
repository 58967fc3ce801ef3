import numpy as np
import pytest
from scipy import io
from scipy.spatial.distance import pdist

from evoweight import BagOfWords
from evoweight.descriptors.descriptors import Descriptors
from evoweight.support.errors import InputError

VECTORS = np.float32([[0, 0, 1], [0, 0, 1], [9, 9, 9]])


def test_every_file_format(tmp_path):
    np.save(tmp_path / "a.npy", VECTORS)
    named = {"descriptors": VECTORS, "positions": [[0, 10], [40, 20], [20, 0]], "size": [40, 20]}
    np.savez(tmp_path / "a.npz", **named)
    io.savemat(tmp_path / "a.mat", named)
    np.testing.assert_array_equal(Descriptors().extract(tmp_path / "a.npy").vectors, VECTORS)
    for name in ("a.npz", "a.mat"):
        vectors, positions, _ = Descriptors(grids=(2,)).extract(tmp_path / name)
        np.testing.assert_array_equal(vectors, VECTORS)
        np.testing.assert_array_equal(positions, [[0, 0.5], [1, 1], [0.5, 0]])


def test_positions_in_time_and_samples_without_descriptors():
    samples = [(VECTORS, [0.1, 0.9, 0.8]), np.empty((0, 3))]
    words = BagOfWords("descriptors", words=2, grids=[(1, 2)], random_state=0)
    counts = words.fit_transform(samples).toarray().reshape(2, 2, 2)
    np.testing.assert_array_equal(
        counts[..., np.argsort(words.vocabulary_[:, 0])], [[[1, 0], [1, 1]], [[0, 0], [0, 0]]]
    )


def test_packed_bits_are_never_cast_silently():
    orb = np.random.default_rng(0).integers(0, 256, (5, 32), dtype=np.uint8)
    with pytest.raises(InputError, match="packed_bits"):
        Descriptors().extract(orb)
    hamming = [int(np.bitwise_count(a ^ b).sum()) for at, a in enumerate(orb) for b in orb[at + 1 :]]
    np.testing.assert_array_equal(
        pdist(Descriptors(packed_bits=True).extract(orb).vectors, "sqeuclidean"), hamming
    )


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (VECTORS, "needs an array 'positions'"),
        ((VECTORS, [[5, 5]] * 3), "must lie within 0 to 1"),
        ((VECTORS, [0.5]), "there are 3 descriptors"),
        (np.float32([[1, 2], [3, np.nan]]), "descriptor 1 holds nan"),
        (np.zeros(4), r"shaped \(descriptors, dimensions\)"),
    ],
)
def test_bad_descriptors(sample, message):
    with pytest.raises(InputError, match=message):
        Descriptors(grids=(2,)).extract(sample)

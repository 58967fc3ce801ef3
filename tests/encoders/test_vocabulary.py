import tracemalloc

import h5py
import numpy as np
import pytest
from examples import texture_tiles
from scipy import sparse
from scipy.spatial.distance import cdist
from skimage import data
from sklearn.cluster import KMeans

from evoweight import BagOfWords
from evoweight.data.layout import Layout
from evoweight.data.splits import Splits
from evoweight.descriptors.phow import Phow
from evoweight.encoders.assignment import Assigner
from evoweight.encoders.features import Features, read_features, write_features
from evoweight.encoders.kmeans import kmeans
from evoweight.encoders.sampling import pool
from evoweight.support import checksums, storage
from evoweight.support.errors import InputError


@pytest.fixture(scope="module")
def descriptors():
    return Phow().extract(data.camera()[:250, :300]).vectors


@pytest.mark.parametrize("words", [2, 16, 37])
def test_assignment_is_the_nearest_centre(words):
    rng = np.random.default_rng(0)
    vectors, centres = rng.integers(0, 9, (9000, 6)).astype(np.uint8), rng.integers(0, 9, (words, 6))
    np.testing.assert_array_equal(Assigner(centres)(vectors, 2), cdist(vectors, centres).argmin(axis=1))


def test_bytes_get_the_very_words_that_floats_get(descriptors):
    centres = kmeans(descriptors, 150, seed=0)
    np.testing.assert_array_equal(centres, kmeans(descriptors.astype(np.float32), 150, seed=0))
    # Twins that hardly differ.
    twins = np.vstack([centres, centres + np.random.default_rng(0).random(centres.shape) / 300]).astype("f4")
    for words in (centres, twins):
        found, distances = Assigner(words)(descriptors), cdist(descriptors, words, "sqeuclidean")
        np.testing.assert_array_equal(found, Assigner(words)(descriptors.astype(np.float32)))
        assert (distances[np.arange(len(found)), found] - distances.min(axis=1)).max() < 0.5


def test_the_largest_bytes_do_not_overflow():
    corners = np.array([[0] * 128, [255] * 128, [255, 0] * 64], np.uint8)
    assert Assigner(corners.astype(np.float32))(corners).tolist() == [0, 1, 2]


def test_kmeans_is_as_good_as_scikit_learn_on_any_threads(descriptors):
    centres = kmeans(descriptors, 50, seed=0, threads=1)
    np.testing.assert_array_equal(centres, kmeans(descriptors, 50, seed=0, threads=2))
    inertia = cdist(descriptors, centres, "sqeuclidean").min(axis=1).sum()
    assert inertia < 1.03 * KMeans(50, random_state=0).fit(descriptors.astype(np.float32)).inertia_


def test_kmeans_copes_with_repeated_vectors():
    vectors = np.repeat(np.eye(3, dtype=np.float32), 10, axis=0)
    assert cdist(vectors, kmeans(vectors, 5, seed=0)).min(axis=1).max() == 0


def test_the_pool_is_bounded_and_ignores_order():
    def stream(numbers):
        return (np.random.default_rng(n).integers(0, 255, (200, 128), dtype=np.uint8) for n in numbers)

    tracemalloc.start()
    forwards = pool(stream(range(1000)), 500, seed=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * 200 * 128 / 10
    assert len(forwards) == 500
    np.testing.assert_array_equal(forwards, pool(stream(reversed(range(1000))), 500, seed=1))


def test_pyramid_cells():
    layout = Layout.of({"words": 3, "grids": [1, 2]})
    counts = layout.count(np.array([2, 2, 0]), np.array([[0.9, 0.1], [1.0, 0.0], [0.1, 0.5]]))
    table = layout.term_table()
    found = {
        (table["level"][t], table["cell"][t], table["word"][t]): counts[t] for t in np.flatnonzero(counts)
    }
    assert found == {(0, 0, 2): 2, (0, 0, 0): 1, (1, 1, 2): 2, (1, 2, 0): 1}


def test_every_descriptor_is_counted_once_a_level():
    images = [tile for *_, tile in texture_tiles(3)] + [np.zeros((8, 8), np.uint8)]
    words = BagOfWords(words=10, random_state=0).fit(images)
    expected = [2 * len(Phow().extract(image).vectors) for image in images]
    np.testing.assert_array_equal(words.transform(images).sum(axis=1), expected)
    assert words.transform(images).shape[1] == words.layout_.terms == 200


def test_more_words_than_descriptors():
    with pytest.raises(InputError, match=r"100 words cannot be learned from the 50 descriptors.*'words'"):
        BagOfWords("dct", words=100).fit([tile for *_, tile in texture_tiles(1)][:2])


def test_counts_file_round_trip(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_CHUNK", 7)
    counts = np.random.default_rng(0).poisson(0.8, (5, 10)) * np.array([[1], [1], [0], [1], [1]])
    splits = Splits(
        list("vwxyz"), ["01", "é", "01", "é", "1"], [""] * 5, {"0": {"train": [0, 2, 3], "test": [4]}}
    )
    layout, path = Layout(2, ((1, 1), (2, 2))), tmp_path / "counts.h5"
    write_features(path, {}, Features(sparse.csr_array(counts), layout), splits, "0")
    rows = splits.rows("0", "train")
    train = read_features([path], rows.samples, "0")
    np.testing.assert_array_equal(train.values.toarray(), counts[[0, 2, 3]])
    assert (list(rows.labels), rows.groups, train.layout) == (["01", "01", "é"], None, layout)
    with h5py.File(path, "r+") as file:
        assert list(file["samples/label"].asstr()) == splits.labels
        assert list(file["samples/split"].asstr()) == ["train", "unused", "train", "train", "test"]
        file.attrs["version"] = 99
    with pytest.raises(InputError, match="is damaged"):
        read_features([path], rows.samples, "0")
    checksums.seal_hdf5(path)
    with pytest.raises(InputError, match="version 99 is newer"):
        read_features([path], rows.samples, "0")

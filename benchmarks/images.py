"""The image path: PHOW, LTP, k-means and assignment."""

from collections.abc import Callable, Iterator

import numpy as np
from skimage.feature import local_binary_pattern
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin_min
from threadpoolctl import threadpool_limits

from benchmarks.common import Folders, Row, samples_of, speed_up, timed, verdict
from benchmarks.vlfeat import VlFeat
from evoweight.data.media.images import load_image
from evoweight.descriptors import ltp
from evoweight.descriptors.phow import Phow
from evoweight.encoders.assignment import Assigner
from evoweight.encoders.counts import Counts
from evoweight.encoders.kmeans import kmeans
from evoweight.encoders.sampling import sample_one

_PHOW = Phow()


def _scenes(folders: Folders, every: int) -> Iterator[np.ndarray]:
    return (load_image(sample.path) for sample in samples_of(folders, "scenes15")[::every])


def phow(folders: Folders) -> Iterator[Row]:
    vlfeat, seconds = VlFeat(), []
    for grey in _scenes(folders, every=30):
        ours, described = timed(_PHOW.describe, grey)
        theirs, count = timed(vlfeat.phow, grey, _PHOW.sizes, _PHOW.step)
        assert count == len(described.vectors)
        seconds.append((ours, theirs))
    ours, theirs = np.mean(seconds, axis=0)
    yield speed_up("PHOW of a 15 Scenes image, against VLFeat", ours, theirs, 2)


def ternary_patterns(folders: Folders) -> Iterator[Row]:
    seconds, descriptor = [], ltp.Ltp()
    for grey in _scenes(folders, every=30):
        levels = np.rint(255 * grey).astype(np.uint8)
        theirs = sum(
            timed(local_binary_pattern, levels, *ring, "nri_uniform")[0] for ring in ltp.NEIGHBOURHOODS
        )
        seconds.append((timed(descriptor.describe, grey)[0], theirs))
    ours, theirs = np.mean(seconds, axis=0)
    yield speed_up("LTP of a 15 Scenes image, against scikit-image's LBP", ours, theirs, 3)


def clustering(folders: Folders) -> Iterator[Row]:
    import faiss  # type: ignore[import-not-found, unused-ignore]  # Only this benchmark needs it.

    faiss.omp_set_num_threads(1)
    encoder = Counts.parse(_PHOW.encoding)
    described = map(_PHOW.describe, _scenes(folders, every=11))
    sampled = [sample_one(found.vectors, encoder.sample_per_image) for found in described]
    # We take SIFT's bytes as they are. The peers need floats, and are not charged for making them.
    levels, words = np.concatenate(sampled)[: encoder.vocabulary_sample], encoder.words
    vectors = levels.astype(np.float32)

    def by_faiss() -> np.ndarray:
        clusters = faiss.Kmeans(vectors.shape[1], words, seed=0)
        clusters.train(vectors)
        return clusters.centroids

    learners: dict[str, Callable[[], np.ndarray]] = {
        "ours": lambda: kmeans(levels, words, seed=0),
        "faiss": by_faiss,
        "scikit-learn": lambda: (
            KMeans(words, init="random", n_init=1, max_iter=25, random_state=0).fit(vectors).cluster_centers_
        ),
    }
    with threadpool_limits(1):
        learned = {name: timed(learn) for name, learn in learners.items()}
        seconds, centres = learned.pop("ours")
        peer = min(learned, key=lambda name: learned[name][0])
        yield speed_up(
            f"k-means, {len(vectors)} x 128 to {words} words, against {peer}", seconds, learned[peer][0], 1
        )
        for name, (_, theirs) in learned.items():
            excess = _inertia(vectors, centres) / _inertia(vectors, theirs) - 1
            yield Row(
                f"its inertia against {name}'s", "", "", f"{excess:+.2%}", "+1%", verdict(excess <= 0.01)
            )
        index = faiss.IndexFlatL2(vectors.shape[1])
        index.add(centres)
        fitted = KMeans(words, init=centres, max_iter=1).fit(centres)
        assigners = {
            "ours": lambda _: Assigner(centres)(levels),
            "faiss": lambda v: index.search(v, 1),
            "scikit-learn": fitted.predict,
        }
        best = {name: min(timed(assign, vectors)[0] for _ in range(7)) for name, assign in assigners.items()}
    yield speed_up("assignment of those descriptors, against faiss", best["ours"], best["faiss"], 2)
    yield speed_up("the same, against scikit-learn", best["ours"], best["scikit-learn"])


def _inertia(vectors: np.ndarray, centres: np.ndarray) -> float:
    return float(np.square(pairwise_distances_argmin_min(vectors, centres)[1], dtype=float).sum())

"""Fisher vectors of dense SIFT, and learning their mixture."""

import warnings
from collections.abc import Iterator
from copy import deepcopy

import numpy as np
from skimage.feature import fisher_vector
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from benchmarks.common import Folders, Row, samples_of, speed_up, timed
from benchmarks.vlfeat import VlFeat
from evoweight.descriptors.descriptor import Described
from evoweight.descriptors.sift import Sift
from evoweight.encoders.fisher import Fisher
from evoweight.encoders.mixture import fit_mixture
from evoweight.encoders.moments import Moments

_ENCODER = Fisher(words=128, grids=(1,))
_MOST_PEER_ITERATIONS = 100


def _described(folders: Folders, every: int, step: int) -> Iterator[Described]:
    return (Sift(step=step).extract(sample.path) for sample in samples_of(folders, "uc_merced")[::every])


def _as_scikit_learns(found: dict[str, np.ndarray]) -> GaussianMixture:
    mixture = GaussianMixture(len(found["priors"]), covariance_type="diag")
    mixture.weights_, mixture.means_, mixture.covariances_ = (
        found[n] for n in ("priors", "means", "variances")
    )
    mixture.precisions_cholesky_ = found["variances"] ** -0.5
    return mixture


def encoding(folders: Folders) -> Iterator[Row]:
    """All get the same points, which are projected already."""
    vocabulary, vlfeat, seconds = _ENCODER.learn(_described(folders, 10, 12), 1), VlFeat(), []
    code, mixture = _ENCODER.coder(vocabulary), _as_scikit_learns(vocabulary)
    moments = Moments(vocabulary["priors"], vocabulary["means"], vocabulary["variances"], hard=False)

    def encode(points: np.ndarray) -> list[np.ndarray]:
        return _ENCODER.values(vocabulary, *moments(points, points[:, :0], np.zeros((1, len(points))), 1))

    for found in _described(folders, 50, 4):
        points = (found.vectors - vocabulary["centre"]) @ vocabulary["projection"]
        (ours, (_, *residuals)), (theirs, vector) = (
            timed(encode, points),
            timed(vlfeat.fisher, points, vocabulary),
        )
        assert np.corrcoef(np.ravel(residuals), vector)[0, 1] > 0.999
        seconds.append((ours, theirs, timed(fisher_vector, points, mixture)[0], timed(code, found)[0]))
    ours, theirs, of_scikit_image, whole = np.mean(seconds, axis=0)
    yield speed_up("an image's Fisher vector of 128 words, against VLFeat", ours, theirs, 3)
    yield speed_up("the same, against scikit-image", ours, of_scikit_image, 10)
    yield speed_up("ours with the projection too, against scikit-image without", whole, of_scikit_image)


def mixture(folders: Folders) -> Iterator[Row]:
    """The peer starts from its k-means, and stops as soon as it has our likelihood."""
    found = list(_described(folders, 5, 12))
    vocabulary = _ENCODER.learn(found, 1)
    # Flat patches are all one point, whose likelihood depends only on the floor under the variances.
    vectors = _ENCODER.pooled(own.vectors[own.vectors.any(axis=1)] for own in found)
    points = (vectors - vocabulary["centre"]) @ vocabulary["projection"]
    ours, learned = timed(fit_mixture, points, _ENCODER.words, True, 0, 1)
    goal = _as_scikit_learns(learned).score(points)
    start = GaussianMixture(_ENCODER.words, covariance_type="diag", tol=0, random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        probe, steps = deepcopy(start).set_params(max_iter=1, warm_start=True), 1
        while probe.fit(points).score(points) < goal and steps < _MOST_PEER_ITERATIONS:
            steps += 1
        theirs, fitted = timed(start.set_params(max_iter=steps).fit, points)
    yield speed_up(f"a mixture of {len(points)} x 64 in 128 words, against scikit-learn", ours, theirs, 5)
    yield Row(
        "its log-likelihood a point",
        f"{goal:.2f}",
        f"{fitted.score(points):.2f}",
        f"{steps} steps of the peer",
    )

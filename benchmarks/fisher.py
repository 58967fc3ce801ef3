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
    """Our time includes the projection. The peers get points that are projected already."""
    vocabulary, vlfeat, seconds = _ENCODER.learn(_described(folders, 10, 12), 1), VlFeat(), []
    code, mixture = _ENCODER.coder(vocabulary), _as_scikit_learns(vocabulary)
    for found in _described(folders, 100, 4):
        points = (found.vectors - vocabulary["centre"]) @ vocabulary["projection"]
        (ours, row), (theirs, vector) = timed(code, found), timed(vlfeat.fisher, points, vocabulary)
        residuals = row[2 * _ENCODER.words :].reshape(2, -1, _ENCODER.words).swapaxes(1, 2)
        assert np.corrcoef(residuals.ravel(), vector)[0, 1] > 0.999
        seconds.append((ours, theirs, timed(fisher_vector, points, mixture)[0]))
    ours, theirs, of_scikit_image = np.mean(seconds, axis=0)
    yield speed_up("an image's Fisher vector of 128 words, against VLFeat", ours, theirs, 3)
    yield speed_up("the same, against scikit-image", ours, of_scikit_image, 10)


def mixture(folders: Folders) -> Iterator[Row]:
    """The peer starts from its k-means, and stops as soon as it has our likelihood."""
    found = list(_described(folders, 5, 12))
    vocabulary = _ENCODER.learn(found, 1)
    points = (_ENCODER.pooled(own.vectors for own in found) - vocabulary["centre"]) @ vocabulary["projection"]
    ours, learned = timed(fit_mixture, points, _ENCODER.words, True, 0, 1)
    goal = _as_scikit_learns(learned).score(points)
    # Like ours, it gets a floor under its variances. Without one, flat patches give any likelihood.
    start = GaussianMixture(
        _ENCODER.words,
        covariance_type="diag",
        reg_covar=float(learned["variances"].min()),
        tol=0,
        random_state=0,
    )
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

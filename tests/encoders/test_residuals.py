"""Soft counts, VLAD and Fisher vectors, against scikit-image, scikit-learn and their definitions."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from skimage.feature import fisher_vector
from sklearn.mixture import GaussianMixture

from evoweight import BagOfWords, TermWeighting
from evoweight.descriptors.descriptor import Described
from evoweight.encoders.fisher import Fisher
from evoweight.encoders.mixture import fit_mixture
from evoweight.encoders.soft import Soft
from evoweight.encoders.vlad import Vlad
from evoweight.support.errors import InputError
from evoweight.weighting.weigher import Weigher, WeightingSettings

WORDS, SIZE = 19, 6
RNG = np.random.default_rng(0)
CENTRES = 2 * RNG.normal(size=(12, 10))
SAMPLES = [
    Described(CENTRES[RNG.integers(12, size=700)] + RNG.normal(size=(700, 10)), RNG.random((700, 2)))
    for _ in range(8)
]


def learned(kind, **keys):
    encoder = kind(**{"words": WORDS, "grids": (1,), "components": SIZE} | keys)
    vocabulary = encoder.learn(SAMPLES, 1)
    return encoder, vocabulary, encoder.coder(vocabulary)


def points_of(sample, vocabulary):
    return (sample.vectors - vocabulary["centre"]) @ vocabulary["projection"]


def weighted(formula, encoder, row, normalise="none"):
    """(formulas x values, cells, words)."""
    weigher = Weigher(formula, encoder.layout, WeightingSettings(normalise=normalise))
    return weigher.fitted(row[None], None).transform(row[None]).reshape(-1, encoder.layout.cells, WORDS)


def as_scikit_learns(found):
    mixture = GaussianMixture(len(found["priors"]), covariance_type="diag")
    mixture.weights_, mixture.means_, mixture.covariances_ = (
        found["priors"],
        found["means"],
        found["variances"],
    )
    mixture.precisions_cholesky_ = found["variances"] ** -0.5
    return mixture


def test_fisher_vectors_equal_scikit_images():
    encoder, vocabulary, code = learned(Fisher)
    theirs = fisher_vector(points_of(SAMPLES[0], vocabulary), as_scikit_learns(vocabulary))[WORDS:]
    # Its second-order residuals have the other sign.
    theirs = theirs.reshape(2, WORDS, SIZE) * [[[1]], [[-1]]]
    ours = weighted("RES1; RES2", encoder, code(SAMPLES[0])).reshape(2, SIZE, WORDS).swapaxes(1, 2)
    np.testing.assert_allclose(ours, theirs, rtol=2e-3, atol=3e-4)
    improved = (
        weighted("improved-fisher", encoder, code(SAMPLES[0]), "l2").reshape(2, SIZE, WORDS).swapaxes(1, 2)
    )
    expected = np.sign(theirs) * np.sqrt(abs(theirs) / abs(theirs).sum())
    assert (improved * expected).sum() > 0.9999


def test_soft_counts_are_sums_of_scikit_learns_probabilities():
    encoder, vocabulary, code = learned(Soft)
    chances = as_scikit_learns(vocabulary).predict_proba(points_of(SAMPLES[0], vocabulary))
    hard, soft = weighted("TF; SOFT", encoder, code(SAMPLES[0]))[:, 0]
    np.testing.assert_allclose(soft, chances.sum(axis=0), rtol=2e-3)
    np.testing.assert_array_equal(hard, np.bincount(chances.argmax(axis=1), minlength=WORDS))


def test_vlad_and_its_normalisation_by_word():
    encoder, vocabulary, code = learned(Vlad)
    points, means = points_of(SAMPLES[0], vocabulary), vocabulary["means"]
    nearest = cdist(points, means).argmin(axis=1)
    sums = np.array([(points[nearest == word] - means[word]).sum(axis=0) for word in range(WORDS)])
    row = code(SAMPLES[0])
    np.testing.assert_allclose(weighted("RES1", encoder, row)[:, 0].T, sums / 700, atol=1e-4)
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    np.testing.assert_allclose(weighted("intra-vlad", encoder, row)[:, 0].T, sums / lengths, atol=2e-3)


def test_scikit_learn_cannot_improve_the_mixture_on_any_number_of_threads():
    points = np.vstack([sample.vectors for sample in SAMPLES] * 3).astype(np.float32)
    one, two = (fit_mixture(points, 12, True, 0, threads) for threads in (1, 2))
    np.testing.assert_equal(one, two)
    start = {
        "weights_init": one["priors"],
        "means_init": one["means"],
        "precisions_init": 1 / one["variances"],
    }
    theirs = GaussianMixture(12, covariance_type="diag", **start).fit(points)
    assert as_scikit_learns(one).score(points) > theirs.score(points) - 0.01


def test_the_cells_of_a_level_add_up_to_the_whole():
    encoder, _, code = learned(Fisher, grids=(1, 2))
    values = weighted("TF; SOFT; RES1; RES2", encoder, code(SAMPLES[0]))
    np.testing.assert_allclose(values[:, 1:].sum(axis=1), values[:, 0], rtol=2e-3, atol=1e-3)
    assert values[0, 1].sum() == (SAMPLES[0].positions < 0.5).all(axis=1).sum()


@pytest.mark.parametrize(
    ("position", "sees_a_flip", "sees_a_move"), [("none", 0, 0), ("radius", 0, 1), ("xy", 1, 1)]
)
def test_an_appended_position(position, sees_a_flip, sees_a_move):
    _, _, code = learned(Fisher, position=position)
    vectors, positions, _ = SAMPLES[0]
    others = (code(Described(vectors, moved)) for moved in (1 - positions, positions / 2))
    assert [not np.allclose(row, code(SAMPLES[0]), atol=2e-3, rtol=2e-3) for row in others] == [
        sees_a_flip,
        sees_a_move,
    ]


def test_few_dimensions_and_no_descriptors_leave_zeros():
    encoder, _, code = learned(Fisher, components=14)
    second = weighted("RES2", encoder, code(SAMPLES[0]))
    assert second[:10].all()
    assert not second[10:].any()
    assert not code(Described()).any()


def test_identical_descriptors_give_finite_rows():
    flat, encoder = (
        Described(np.ones((50, 4)), np.full((50, 2), 0.5)),
        Fisher(words=3, grids=(1,), position="xy"),
    )
    code = encoder.coder(encoder.learn([flat], 1))
    assert np.isfinite([code(flat), code(flat._replace(vectors=flat.vectors * 9))]).all()


def test_the_estimators_encode_and_weight_residuals():
    images = list(RNG.random((4, 40, 40)))
    bag = BagOfWords("sift", words=3, settings={"sizes": [4], "components": 5})
    rows = bag.fit_transform(images)
    assert TermWeighting("byword(RES1) * IDF; TF", layout=bag.layout_).fit_transform(rows).shape == (4, 3 * 8)
    with pytest.raises(InputError, match="RES2 needs the encoder fisher"):
        TermWeighting("RES2").fit(np.ones((2, 3)))

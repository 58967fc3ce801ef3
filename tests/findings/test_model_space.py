"""Coordinates, likeness, doubted labels and telling words."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

from evoweight.data.layout import Layout
from evoweight.encoders.channel import Channel, features_of
from evoweight.encoders.features import Features
from evoweight.encoders.vocabularies import with_vocabularies
from evoweight.findings import labels as finding_labels
from evoweight.findings.labels import completed, doubts, most_instructive
from evoweight.findings.likeness import class_distances, flat_map
from evoweight.findings.words import Side, telling_words
from evoweight.methods.embedding import coordinates
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.method import ROWS, Training
from evoweight.methods.solvers import summed_ridge

PLAIN = KernelSum(recipe="plain-sum")


def counted(count=120, words=2000):
    rng, classes = np.random.default_rng(0), np.arange(count) % 3
    counts = rng.poisson(rng.gamma(4, 0.5, (3, words))[classes] * rng.uniform(0.3, 3, (count, 1)))
    return Training({ROWS: Features(sparse.csr_array(counts), Layout(words))}, np.array(list("abc"))[classes])


def test_coordinates_keep_the_distances_of_the_models_kernel():
    training = counted()
    roots = np.sqrt(training.channels[ROWS].values.toarray())
    roots /= np.linalg.norm(roots, axis=1, keepdims=True)
    places = coordinates(model := PLAIN.fit(training), training.channels)
    ratios = pdist(places) / pdist(roots / np.sqrt(roots.var(axis=0).sum()))
    assert places.shape == (120, 256) and ratios.mean() == pytest.approx(1, abs=0.03) and ratios.std() < 0.06
    last = {ROWS: replace(training.channels[ROWS], values=training.channels[ROWS].values[-1:])}
    np.testing.assert_allclose(coordinates(model, last), places[-1:], atol=1e-5)


def test_classes_that_differ_only_by_chance_lie_together_however_small_they_are():
    labels = np.repeat(list("abc"), (4, 100, 100))
    points = np.random.default_rng(0).normal(size=(204, 200)) + 0.5 * (labels == "c")[:, None]
    (*_, ab), _, (*_, bc) = class_distances(points, labels, list("abc"))
    # The plain distance of these two means is 0.36.
    assert ab < 0.18 and bc == pytest.approx(0.5 / 2**0.5, rel=0.05)


@pytest.mark.parametrize("count", [2, 20, 90])
def test_the_map_keeps_clusters_apart(count):
    sides = np.arange(count) % 2
    places = flat_map(np.random.default_rng(0).normal(size=(count, 8)) + 5 * sides[:, None])
    centres = np.array([places[sides == side].mean(axis=0) for side in (0, 1)])
    assert (np.linalg.norm(places[:, None] - centres, axis=2).argmin(axis=1) == sides).all()


def test_changed_labels_come_first_even_among_rows_that_the_search_did_not_see(monkeypatch):
    for module in (summed_ridge, finding_labels):
        monkeypatch.setattr(module, "MOST_CHOOSING_ROWS", 45)
    training, changed = counted(words=200), np.arange(0, 120, 15)
    training.labels[changed] = "b"
    held = PLAIN.fit(training).held_out(training)
    assert np.isnan(held[changed]).any()
    doubted = doubts(completed(held, PLAIN, training), training)
    assert sorted(np.argsort(-doubted)[:8]) == list(changed)


def test_a_label_that_its_group_shares_is_doubted_less():
    labels, groups = np.array(list("aaaab" + "bbbbb")), np.arange(10) // 5
    held = np.where((np.isin(np.arange(10), (4, 9)) | (labels == "a"))[:, None], [0.8, 0.2], [0.2, 0.8])
    doubted = doubts(held, Training({}, labels, groups))
    assert doubted[4] > 0.8 and doubted[4] > doubted[9] > doubted[5]


def test_the_samples_to_label_are_uncertain_and_varied():
    clusters, is_sure = np.arange(60) % 3, np.arange(60) >= 9
    points = 10 * np.eye(3)[clusters] + np.random.default_rng(0).normal(0, 0.1, (60, 3))
    scores = np.column_stack([np.zeros(60), is_sure + clusters / 100])
    chosen = most_instructive(scores, points.__getitem__, 3)
    assert not is_sure[chosen].any() and sorted(clusters[chosen]) == [0, 1, 2]


@pytest.mark.parametrize(
    "keys",
    [
        {"kind": "windows", "lengths": [12], "words": 6, "position": "none"},
        {"kind": "series", "windows": [12], "words": 6, "grids": [1]},
    ],
)
def test_the_telling_stretch_of_a_series_is_the_planted_one(keys):
    rng, labels = np.random.default_rng(0), np.array(["flat", "peak"] * 15)
    peaks = rng.integers(15, 85, 30)
    series = [
        (rng.normal(0, 0.1, 100) + (label == "peak") * 3 * np.exp(-np.square(np.arange(100) - at) / 8))[
            :, None
        ]
        for label, at in zip(labels, peaks, strict=True)
    ]
    channels = with_vocabularies({ROWS: Channel.of(keys)}, series, 1)
    training, side = (
        Training(features_of(series, channels, 1), labels),
        Side("peak", labels == "peak", np.array([-1, 1])),
    )
    word = next(telling_words(PLAIN.fit(training), channels, training, series, [side]))
    for sample, (vectors, positions, _), (first, *_) in word.occurrences:
        values, steps = channels[ROWS][0].descriptor.stretch_of(sample, vectors[first], positions[first])
        assert steps.stop - steps.start == 12 and values[steps].max() > 0.5

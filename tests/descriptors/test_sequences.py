"""Descriptors of skeletons, series and sound."""

import numpy as np
import pytest
from clips import arm_raise, tone
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from sklearn.neighbors import KNeighborsClassifier

from evoweight import BagOfWords, TermWeighting
from evoweight.data.media.audio import Sound
from evoweight.descriptors.audio import Audio, mel_power
from evoweight.descriptors.series import Series
from evoweight.descriptors.skeleton import Skeleton
from evoweight.encoders.features import Features
from evoweight.methods.method import Training
from evoweight.methods.nearest_neighbour import NearestNeighbour


@given(st.floats(0.3, 1000), st.tuples(*[st.floats(-5, 5)] * 3), st.floats(-3, 3))
def test_place_height_and_heading_change_no_skeleton_descriptor(scale, place, heading):
    joints = arm_raise(True, frames=8)
    moved = scale * (joints @ Rotation.from_euler("y", heading).as_matrix() + place)
    for first, second in zip(*(Skeleton().extract(j)[:2] for j in (joints, moved)), strict=True):
        np.testing.assert_allclose(first, second, atol=1e-5)


@pytest.mark.parametrize(
    ("kind", "good", "odd"),
    [
        ("skeleton", arm_raise(True), [np.zeros((9, 20, 3)), arm_raise(True)[:1], np.ones((3, 20, 3))]),
        ("series", np.sin(np.arange(99)), [np.zeros(50), np.ones(1), np.full(9, np.nan), np.arange(1e5)]),
        ("audio", (tone(440), 16000), [(np.zeros(9000), 16000), (np.ones(3), 8000)]),
    ],
)
def test_empty_and_tiny_sequences_give_finite_counts(kind, good, odd):
    counts = BagOfWords(kind, words=4).fit_transform([good, *odd])
    assert counts.shape == (1 + len(odd), 4 * 7)
    assert np.isfinite(TermWeighting("chi2-map").fit_transform(counts)).all()


def test_a_window_holds_its_stretches_means():
    values = np.random.default_rng(0).normal(size=40)
    found = Series(windows=(16,)).extract(values)
    assert len(found.vectors) == 25
    window = values[3:19]
    assert np.corrcoef(found.vectors[3, :8], window.reshape(8, 2).mean(axis=1))[0, 1] == pytest.approx(1)
    assert found.positions[3, 0] == pytest.approx(11 / 40)


def test_the_pyramid_and_its_operators_run_along_time():
    rising = np.r_[np.zeros(100), np.sin(np.arange(100))]
    words = BagOfWords("series", words=3, grids=[4], settings={"windows": [8]})
    counts = words.fit_transform([rising])
    cells = counts.toarray().reshape(4, 3)
    assert [np.count_nonzero(cell) > 1 for cell in cells[[0, 3]]] == [False, True]

    def weighted(formula):
        return (
            TermWeighting(formula, layout=words.layout_, normalise="none").fit_transform(counts).reshape(4, 3)
        )

    np.testing.assert_allclose(weighted("mirror(TF)"), cells[::-1])
    np.testing.assert_allclose(weighted("near(TF)")[1], (cells[0] + cells[2]) / 2)
    np.testing.assert_allclose(weighted("row(TF)")[0], cells.mean(axis=0))


@pytest.mark.parametrize("grids", [[4], [4.0], ["4"], np.array([4]), [(1, 4)]])
def test_a_lone_number_of_any_type_cuts_time_alone(grids):
    words = BagOfWords("series", words=3, grids=grids).fit([np.sin(np.arange(99))])
    assert words.layout_.grids == ((1, 4),)


@pytest.mark.parametrize("rate", [8000, 44100])
@pytest.mark.parametrize("hertz", [220, 1000, 3000])
def test_a_tone_lands_in_the_band_of_its_pitch(hertz, rate):
    def mel(frequency):
        return 2595 * np.log10(1 + frequency / 700)

    band = mel_power(Sound(tone(hertz, rate=rate), rate), 64, (30, 8000), 0.04, 0.02).mean(axis=0).argmax()
    assert band == pytest.approx(65 * (mel(hertz) - mel(30)) / (mel(8000) - mel(30)) - 1, abs=0.6)


def test_gain_changes_no_audio_descriptor():
    quiet, loud = (Audio().extract((gain * tone(440), 16000)).vectors for gain in (1, 3000))
    np.testing.assert_allclose(quiet, loud, atol=1e-3)


def test_the_nearest_neighbour_equals_scikit_learns():
    series, labels = np.random.default_rng(0).normal(size=(60, 20, 2)), np.arange(30) % 3
    flat = series.reshape(60, -1)
    expected = KNeighborsClassifier(1).fit(flat[:30], labels).predict(flat[30:])
    fitted = NearestNeighbour().fit(Training({"rows": Features(series[:30])}, labels))
    assert list(fitted.scores({"rows": Features(series[30:])}).argmax(axis=1)) == list(expected)

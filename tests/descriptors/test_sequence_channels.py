"""The descriptors that `fit` gives series, sounds and depth."""

import numpy as np
import pytest
from clips import passing, tone
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import fft, signal

from evoweight.data.media.audio import Sound
from evoweight.data.media.kinds import reader_of
from evoweight.descriptors.cepstra import Cepstra
from evoweight.descriptors.kernels import Kernels, _weights
from evoweight.descriptors.motion_maps import MotionMaps
from evoweight.descriptors.normals import Normals
from evoweight.descriptors.outline import Outline
from evoweight.descriptors.patches import Patches
from evoweight.descriptors.spectrogram import Spectrogram
from evoweight.descriptors.spectrum import Spectrum
from evoweight.descriptors.windows import Windows
from evoweight.encoders.sequence_channels import sequence_channels

WALK = np.random.default_rng(0).normal(size=(60, 2)).cumsum(axis=0)


def test_a_window_is_the_means_of_its_stretches():
    found = Windows(lengths=(16,), view="level").describe(WALK)
    np.testing.assert_allclose(
        found.vectors[2 * 5 + 1, :8], WALK[5:21, 1].reshape(8, 2).mean(axis=1) / 8**0.5, atol=1e-5
    )
    assert found.positions[2 * 5 + 1].tolist() == [13 / 60, 0.75]
    shapes = [Windows(lengths=(11,)).describe(own).vectors[:, :8] for own in (WALK, 50 * WALK + 1e4)]
    np.testing.assert_allclose(*shapes, atol=1e-4)


def test_kernels_compete_as_their_convolutions_say():
    series = (WALK[:, 0] - WALK[:, 0].mean()) / WALK[:, 0].std()
    dilated = np.zeros((17, 256))
    dilated[::2] = _weights(1, 0, 1)
    responses = np.array([np.correlate(series, own, "same") for own in dilated.T]).T.reshape(60, 32, 8)
    wins = (responses * (responses == responses.max(axis=2, keepdims=True))).clip(0).sum(axis=0)
    losses = np.eye(8)[responses.argmin(axis=2)].sum(axis=0)
    ours = Kernels(dilations=2).describe(WALK[:, :1]).whole.reshape(2, 2, 2, 32, 8)[1, 0]
    np.testing.assert_allclose(ours, [wins / wins.sum(), losses / losses.sum()], atol=1e-5)


def test_an_outline_of_full_length_is_the_differences():
    found = Outline(points=59).describe(WALK).whole
    np.testing.assert_allclose(found, (np.diff(WALK, axis=0) / WALK.std(axis=0)).T.ravel(), atol=1e-6)


@settings(max_examples=40)
@given(st.integers(1, 40), st.integers(1, 3), st.sampled_from([0, 1e-12, 1, 1e20]))
def test_any_series_gets_finite_values_in_every_channel(steps, channels, scale):
    values = scale * np.random.default_rng(0).normal(size=(steps, channels))
    seen = reader_of("series").inspect(np.ones((30, channels)))
    for channel in sequence_channels("series", [seen], {}, 1).values():
        vectors, positions, whole = channel.descriptor.describe(values)
        assert (
            np.isfinite(vectors if whole is None else whole).all()
            and ((positions >= 0) & (positions <= 1)).all()
        )


def chirp(rate, silence=0):
    times = np.arange(rate // 2) / rate
    return Sound(
        np.pad(signal.chirp(times, 300, 0.5, 3000) * np.hanning(len(times)), int(silence * rate)), rate
    )


def test_gain_silence_and_rate_hardly_change_a_sound():
    usual, *others = (chirp(8000), Sound(1e-3 * chirp(8000).values, 8000), chirp(8000, 0.5), chirp(44100))
    for descriptor, field in (
        (Spectrum(top_frequency=3800), "whole"),
        (Cepstra(top_frequency=3800), "vectors"),
    ):
        expected = getattr(descriptor.describe(usual), field)
        for sound in others:
            found = getattr(descriptor.describe(sound), field)
            assert np.corrcoef(found.ravel(), expected.ravel())[0, 1] > 0.995
    assert len(Patches().describe(Sound(np.zeros(3), 8000)).vectors)
    seen = [reader_of("audio").inspect((tone(440, rate=rate), rate)) for rate in (8000, 44100)]
    channels = sequence_channels("audio", seen, {}, len(seen))
    assert {own.descriptor.top_frequency for own in channels.values()} == {3800}


def test_a_patch_is_its_cosine_transform():
    bels = np.random.default_rng(0).normal(size=(30, 20))
    found = (
        Patches().describe_spectrogram(Spectrogram(bels, np.linspace(0, 1, 30))).vectors.reshape(30, -1, 16)
    )
    expected = fft.dctn(bels[6:15, 2:11], norm="ortho")[:4, :4].ravel()[1:]
    np.testing.assert_allclose(
        found[10, 2, 1:], expected / (np.linalg.norm(expected) ** 0.5 + 0.3), atol=1e-5
    )


def waving(shift=0, distance=2000):
    clip = np.zeros((20, 120, 160))
    clip[:, 30:110, 60 + shift : 90 + shift] = distance
    for time, frame in enumerate(clip):
        frame[70 - 2 * time : 80 - 2 * time, 90 + shift : 115 + shift] = distance - 200
    return clip


def test_a_body_is_described_alike_wherever_it_stands():
    here, there = waving(), waving(-21, 3000)
    np.testing.assert_allclose(Normals().extract(here).vectors, Normals().extract(there).vectors, atol=1e-3)
    maps = MotionMaps().extract(here).whole.reshape(3, 3, 32, 24)
    np.testing.assert_allclose(maps, MotionMaps().extract(there).whole.reshape(maps.shape), atol=1e-3)
    rows = maps[0].sum(axis=2) @ np.arange(32)
    assert rows[0] > rows[1] > rows[2] and (maps[0].sum(axis=1) @ np.arange(24)).min() > 14


@pytest.mark.parametrize("clip", [np.zeros((5, 20, 20)), np.full((1, 20, 20), 900), passing("ball")])
def test_empty_still_and_cluttered_clips_are_described(clip):
    assert (
        np.isfinite(Normals().extract(clip).vectors).all()
        and np.isfinite(MotionMaps().extract(clip).whole).all()
    )

"""Descriptors of depth and colour video, against direct computation and known motion."""

import tracemalloc
from itertools import combinations, product

import numpy as np
import pytest
from clips import drifting, passing
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import pdist

from evoweight.data.media.depth import Depth
from evoweight.descriptors import dcsf, dstip, video
from evoweight.descriptors.dcsf import Dcsf
from evoweight.descriptors.streaming import blocks
from evoweight.descriptors.video import Video

SMALL = Dcsf(sigmas=(2,), points=20, voxels=(2, 2))


@given(st.integers(1, 30), st.integers(1, 7), st.integers(1, 9))
def test_blocks_cover_each_frame_once(length, size, margin):
    padded = np.pad(np.arange(length), margin, "edge")
    expected = [padded[start : start + size + 2 * margin].tolist() for start in range(0, length, size)]
    assert [block.tolist() for block in blocks(np.arange(length), size, margin)] == expected


def test_similarities_equal_their_definition():
    rng = np.random.default_rng(0)
    cuboid = rng.integers(1000, 1640, (6, 8, 8)) * (rng.random((6, 8, 8)) > 0.1)
    bounds = [list(combinations(range(0, side + 1, side // n), 2)) for side, n in ((6, 2), (8, 4), (8, 4))]
    parts = [cuboid[tuple(slice(*ends) for ends in box)] for box in product(*bounds)]
    limits = (cuboid[cuboid > 0].min(), cuboid.max())
    shares = [np.histogram(part, 8, limits)[0] / np.count_nonzero(part) for part in parts]
    expected = [np.sqrt(p * q).sum() for p, q in combinations(shares, 2)]
    found = dcsf.similarities(cuboid.astype(np.float32), (4, 2), 8)
    assert len(expected) == 44_850
    np.testing.assert_allclose(found[np.triu_indices(300, 1)], expected, atol=1e-5)


def test_the_response_equals_its_definition():
    tau, depths = 3.0, np.random.default_rng(0).uniform(1000, 2000, (30, 2, 2)).astype(np.float32)
    margin, pixel = dstip.margin_for(tau), depths[:, 0, 0].astype(float)
    times = np.arange(1 - margin, margin)
    envelope = np.exp(-(times**2) / (2 * tau**2))
    expected = []
    for frame in range(margin - 1, 31 - margin):
        near, around = pixel[frame - 3 : frame + 4], pixel[frame + times]
        around = around - np.average(around, weights=envelope)
        flips = np.count_nonzero(np.diff(near > (near.min() + near.max()) / 2))
        filtered = np.average(around * np.exp(2j * np.pi * 0.6 / tau * times), weights=envelope)
        expected.append(abs(filtered * min(7 / (flips + 1), 2)) ** 2)
    found = dstip.response(depths, dstip.correction(depths, tau), tau)
    np.testing.assert_allclose(found[:, 0, 0], expected, rtol=1e-3)


def test_flicker_is_damped_and_a_still_scene_has_no_points():
    depths = np.full((30, 1, 2), 3000, np.float32)
    depths[::2, 0, 0], depths[15:, 0, 1] = 0, 1000
    assert dstip.correction(depths, 3.0)[7, 0].tolist() == [1, 2]
    assert not len(SMALL.extract(np.full((20, 16, 16), 3456)).vectors)


def test_points_lie_where_and_when_something_moves():
    depths = np.full((100, 40, 56), 3000)
    depths[60:84, 20:] = passing("ball")[:, 10:30]
    time, height = SMALL.model_copy(update={"points": 5}).extract(depths).positions.T
    assert len(time) == 5 and (time > 0.58).all() and (time < 0.86).all() and (height > 0.5).all()


def test_blocks_do_not_change_the_descriptors(monkeypatch):
    whole = SMALL.extract(passing("ball"))
    monkeypatch.setattr(dcsf, "_FRAMES_A_BLOCK", 5)
    np.testing.assert_array_equal(SMALL.extract(passing("ball")).vectors, whole.vectors)


def test_the_sketch_keeps_distances():
    full, sketched = (
        pdist(Dcsf(sigmas=(2,), points=12, sketch=size).extract(passing("ball")).vectors)
        for size in (None, 1024)
    )
    np.testing.assert_allclose(sketched, full, rtol=0.1, atol=1e-3)


@pytest.mark.parametrize("step", [(0, 1), (0, -1), (1, 0), (-1, 0)])
def test_gradients_are_at_right_angles_to_the_motion(step):
    found = Video().describe(drifting(step) / np.float32(255))
    weights = np.square(found.vectors).reshape(-1, 10).sum(axis=0)
    # Brightness is constant along (1, rows, columns), so that is the direction of least gradient.
    flow = np.linalg.eigh(video.AXES.T * weights @ video.AXES)[1][:, 0]
    velocity = flow[1:] / flow[0]
    np.testing.assert_allclose(velocity / np.linalg.norm(velocity), step, atol=0.05)


def test_a_still_video_has_no_descriptors():
    assert not len(Video().describe(drifting((0, 0)) / np.float32(255)).vectors)


def peak_bytes(describe, length):
    frame = ndimage.gaussian_filter(np.random.default_rng(0).random((24, 32), np.float32), 1)
    tracemalloc.start()
    describe((np.roll(frame, at // 2, 1) for at in range(length)), length)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize(
    "describe",
    [
        lambda frames, _: Video(points=200, least_motion=0).describe(frames),
        lambda frames, length: SMALL.describe(Depth(length, (3000 * f for f in frames))),
    ],
)
def test_memory_does_not_grow_with_a_videos_length(describe):
    # Python's own caches move the peak by some 100 kB.
    assert peak_bytes(describe, 2400) < 1.2 * peak_bytes(describe, 600) + 200_000

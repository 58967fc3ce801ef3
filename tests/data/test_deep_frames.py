"""Frames of over 8 bits share one range, learned from the training clips."""

import numpy as np
import pytest
import tifffile
from clips import drifting
from commands import evoweight, table

from evoweight import AutoClassifier, BagOfWords, load_model
from evoweight.data.media import video
from evoweight.data.media.intensity import learned_from
from evoweight.data.media.kinds import ImageSettings
from evoweight.support.errors import InputError

STEPS = {"across": (0, 1), "down": (1, 0)}
LABELS = list(STEPS) * 8


def twelve_bit_clip(label, seed):
    return drifting(STEPS[label], seed).astype(np.uint16) * 16


def with_hot_pixels(clip):
    clip = clip.copy()
    clip[::2, 5, 5] = 65535
    return clip


def folder_of(clip, folder):
    """In colour, because a folder of grey 16-bit frames is read as depth."""
    folder.mkdir(parents=True, exist_ok=True)
    for at, frame in enumerate(clip):
        tifffile.imwrite(folder / f"{at}.tif", np.dstack([frame, frame, frame // 2]), photometric="rgb")
    return folder


def first_band(frames):
    return [np.atleast_3d(frame)[..., 0] for frame in frames]


@pytest.mark.parametrize("as_folder", [True, False])
def test_a_dim_clip_stays_dim_and_a_hot_pixel_changes_no_other(tmp_path, as_folder):
    bright = twelve_bit_clip("down", 0)
    clips = [bright, bright // 4, with_hot_pixels(bright)]
    samples = [folder_of(clip, tmp_path / str(at)) for at, clip in enumerate(clips)] if as_folder else clips
    images = learned_from([video.inspect(sample, None) for sample in samples], ImageSettings())
    for sample, clip in zip(samples, clips, strict=True):
        np.testing.assert_allclose(first_band(video.read(sample, None, images)), np.minimum(clip / 4096, 1))


def test_a_model_of_0_2_0_stretches_as_it_was_trained_to(tmp_path):
    clip = np.array([[[0, 100]], [[0, 400]]], np.uint16)
    np.testing.assert_allclose(list(video.read(clip, None)), clip / 400)
    np.testing.assert_allclose(first_band(video.read(folder_of(clip, tmp_path), None)), clip > 0)


def test_bag_of_words_counts_alike_with_hot_pixels():
    clips = [twelve_bit_clip(label, at) for at, label in enumerate(LABELS[:4])]
    words = BagOfWords("video", words=4, grids=[1]).fit(clips)
    plain, hot = (words.transform([clip]).sum() for clip in (clips[0], with_hot_pixels(clips[0])))
    assert plain == hot > 0


@pytest.mark.parametrize("by_command", [pytest.param(True, marks=pytest.mark.slow), False])
def test_a_saved_model_keeps_the_range(tmp_path, by_command):
    folders = [
        folder_of(twelve_bit_clip(label, at), tmp_path / f"clips/{at}") for at, label in enumerate(LABELS)
    ]
    if by_command:
        rows = (f"clips/{at},{label}\n" for at, label in enumerate(LABELS))
        (tmp_path / "sheet.csv").write_text("path,label\n" + "".join(rows))
        keys = ("--set=split.train_fraction=0.75", "--set=report.formats=[svg]")
        result = evoweight(tmp_path, "fit", "sheet.csv", "--out=out", *keys)
        assert result.returncode == 0, result.stdout
        assert table(tmp_path / "out", "scores").accuracy[0] == 1
        path = tmp_path / "out/reports/models/sheet/best.h5"
    else:
        AutoClassifier().fit(folders, LABELS).save(path := tmp_path / "model.h5")
    new = [twelve_bit_clip(label, 50 + at) for at, label in enumerate(LABELS)]
    hot = [folder_of(with_hot_pixels(clip), tmp_path / f"new/{at}") for at, clip in enumerate(new)]
    assert list(load_model(path).predict(hot)) == LABELS
    eight_bit = [(clip // 16).astype(np.uint8) for clip in new]
    with pytest.raises(InputError, match=r"it is uint8, .* the model takes uint16"):
        load_model(path).predict(eight_bit)
    assert list(load_model(path, rescale=16).predict(eight_bit)) == LABELS

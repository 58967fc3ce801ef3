"""Copies share a group, and test copies of training samples are left out."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from examples import texture_tiles
from made_up_images import grain, grey, parted_groups, save, surveyed, write_files
from PIL import Image
from scipy.signal import resample_poly

from evoweight.data.copies import copy_numbers
from evoweight.data.media import audio, images, series
from evoweight.data.media.kinds import ImageSettings
from evoweight.data.overlap import trains_on_tests
from evoweight.support.errors import Notice


def numbers_of(pictures):
    return copy_numbers([images.inspect(own, ImageSettings()) for own in pictures], "images").tolist()


def as_jpeg(pixels, quality):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(file))


@pytest.mark.parametrize(
    "change",
    [
        lambda pixels: as_jpeg(pixels, 80),
        lambda pixels: np.asarray(Image.fromarray(pixels).resize((48, 48))),
        lambda pixels: np.asarray(Image.fromarray(pixels).resize((150, 150))),
        lambda pixels: (pixels * 1.15 + 10).clip(0, 255).astype(np.uint8),
        lambda pixels: pixels.astype(np.uint16) * 16,
        lambda pixels: np.dstack([pixels] * 3),
        np.fliplr,
        np.flipud,
        lambda pixels: as_jpeg(np.rot90(pixels), 85),
    ],
)
def test_changed_images_are_copies_and_other_tiles_of_a_material_are_not(change):
    tiles = [tile for *_, tile in texture_tiles(20, 96)]
    assert numbers_of([*tiles, *map(change, tiles)]) == [*range(60)] * 2


def test_images_of_one_shape_are_no_copies():
    y, x = np.indices((40, 40))
    stripes = [np.sin(x / 2) + grain(seed, 0.1, 40) / 10 for seed in range(40)]
    discs = [(np.hypot(x - 19.5, y - 19.5) < 8 + radius / 2).astype(float) for radius in range(16)]
    assert numbers_of([*stripes, *discs, np.zeros((40, 40)), np.zeros((40, 40))]) == [*range(58)]


def test_sounds():
    def babble(seed):
        pitch = 600 + 300 * np.repeat(grain(seed)[0], 500)
        return (
            np.sin(np.cumsum(pitch) * np.pi / 8000) + np.random.default_rng(seed).normal(size=16000)
        ).astype("f4") / 8

    def as_ogg(values):
        soundfile.write(file := io.BytesIO(), values, 16000, format="OGG", compression_level=0.2)
        return soundfile.read(io.BytesIO(file.getvalue()), dtype="float32")

    sounds = [babble(seed) for seed in range(12)]
    copies = [as_ogg(sounds[0]), (sounds[1] / 3, 16000), (resample_poly(sounds[2], 1, 2), 8000)]
    findings = list(map(audio.inspect, [*((values, 16000) for values in sounds), *copies]))
    assert copy_numbers(findings, "audio").tolist() == [*range(12), 0, 1, 2]


def test_series():
    walks = np.random.default_rng(0).normal(size=(30, 120, 2)).cumsum(axis=1)
    spectra = np.sin(np.arange(120) / 9)[:, None] + walks / 3000
    copies = [walks[0].round(2), 3 * walks[1] + 5, walks[2][::-1], -walks[3], np.repeat(walks[4], 2, axis=0)]
    findings = list(map(series.inspect, [*walks, *spectra, *copies]))
    assert copy_numbers(findings, "series").tolist() == [*range(60), *range(5)]


def test_no_fold_parts_copies(tmp_path):
    originals = {}
    for seed, (at, quality) in ((seed, pair) for seed in range(16) for pair in enumerate((92, 84, 92))):
        originals[name := f"{'ab'[seed % 2]}/{(3 * seed + at) * 7919 % 1009}.jpg"] = seed
        save(tmp_path / name, grey(seed), quality=quality)
    for split in ({}, {"train_fraction": 0.6}):
        checked = surveyed(tmp_path, split=split)
        assert len(set(checked.splits.groups)) == 16 and not parted_groups(checked, originals.get)
        assert not checked.problems and not checked.doubts
    assert "both training and test" in surveyed(tmp_path, duplicates="warn").doubts[0]


def test_test_copies_are_left_out_and_counted(tmp_path):
    write_files(
        tmp_path,
        [f"{side}/{label}/{at}.png" for side in ("train", "test") for label in "ab" for at in range(5)],
    )
    save(tmp_path / "test/a/0.png", np.fliplr(Image.open(tmp_path / "train/a/3.png")))
    checked = surveyed(tmp_path)
    assert checked.warnings == [
        Notice("1 test sample(s) left out as copies of training samples", "test/a/0.png")
    ]
    assert list(map(len, checked.splits.folds["0"].values())) == [10, 9]
    assert len(surveyed(tmp_path, duplicates="warn").findings) == 20


def test_equal_rows_are_copies_only_where_chance_would_not_give_them(tmp_path):
    rng = np.random.default_rng(0)
    for values, groups in ((rng.normal(size=(20, 5)), 20), (rng.integers(3, size=(20, 3)), 1)):
        table = pd.DataFrame(np.tile(values, (2, 1))).add_prefix("x").assign(label=list("ab" * 20))
        table.to_csv(tmp_path / "t.csv", index=False)
        assert len(set(surveyed(tmp_path / "t.csv", "table").splits.groups)) == groups


def test_a_set_that_tests_on_anothers_training_samples_is_told(tmp_path):
    names = [f"{side}/{label}/{at}.png" for side in ("train", "test") for label in "ab" for at in range(5)]
    first = surveyed(write_files(tmp_path / "first", names))
    shutil.copytree(tmp_path / "first", tmp_path / "second")
    assert not trains_on_tests(first, surveyed(tmp_path / "second"))
    assert trains_on_tests(first, surveyed(tmp_path / "second", split={"folds": 2}))

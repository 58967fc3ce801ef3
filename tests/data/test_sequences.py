"""Readers of skeletons, series and sound."""

import wave

import numpy as np
import pandas as pd
import pytest
import soundfile
from clips import arm_raise, skeleton_text, tone, write_wav
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import arff, wavfile

from evoweight.data.media import audio, series, series_archive, skeletons
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import medium_of
from evoweight.support.errors import InputError

LAYOUTS = ["action3d", "daily", "numbered", "montalbano"]
VALUES = np.array([[0.5, -1], [1.25, 2], [3, 4.5]])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_skeleton_layouts_are_told_by_content(tmp_path, layout):
    joints, path = arm_raise(True), tmp_path / "a.txt"
    path.write_text(text := skeleton_text(joints, layout))
    assert medium_of(path) == "skeletons"
    np.testing.assert_array_equal(skeletons.read(path), joints)
    np.testing.assert_array_equal(skeletons.read((path, 3, 5)), joints[2:5])
    for cut in (len(text) - 40, text.rindex("\n", 0, -1) - 7):
        path.write_text(text[:cut])
        with pytest.raises(InputError, match=r"a\.txt.*cut short"):
            skeletons.read(path)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_lost_joints_and_frames(tmp_path, layout):
    joints, path = arm_raise(True), tmp_path / "a.txt"
    spoilt = joints.copy()
    spoilt[5, 11] = spoilt[-1] = spoilt[:, 15] = 0
    path.write_text(skeleton_text(spoilt, layout))
    read = skeletons.read(path)
    assert (len(read), "lost joints" in skeletons.inspect(path).note) == (len(joints) - 1, True)
    np.testing.assert_allclose(read[5, 11], (joints[4, 11] + joints[6, 11]) / 2)
    np.testing.assert_array_equal(read[:, 15], joints[:-1, 14])
    path.write_text(skeleton_text(0 * joints, layout))
    assert (skeletons.inspect(path).blank, len(skeletons.read(path))) == (True, 0)


def test_real_skeletons_of_both_sets_have_the_same_anatomy(real_data):
    files = [
        *(real_data.parent / "formats/msr_action3d").iterdir(),
        *real_data.glob("msr_daily*/a08/*s01_e02*"),
    ]
    assert len(files) == 3
    for joints in map(skeletons.read, files):
        x, y, _ = joints[0].T
        assert y[3] > y[2] > y[1] > y[0] > y[13] > y[14]
        assert (x[4:8] < x[8:12]).all() and (x[12:16] < x[16:]).all()
        assert np.linalg.norm(joints[0] - joints[0, skeletons.PARENTS], axis=1).max() < 0.62


@pytest.mark.parametrize(
    "text",
    [
        "0.5,-1\n1.25,2\n3,4.5\n",
        "Time (s);x;y\r\n0;0,5;-1\r\n1;1,25;2\r\n2;3;4,5\r\n",
        "# logger 7\ntimestamp\tx\ty\n2024-01-01 10:00\t0.5\t-1\n2024-01-01 10:01\t1.25\t2\n10:02\t3\t4.5\n",
        "Walk\n\n 0.5  -1\n1.25 2\n3 4.5",
        "t,x,y\ns,g,g\n0,0.5,-1\n1,1.25,2\n2,3,4.5",
        pd.DataFrame(VALUES).to_csv(),
        "x,y\n0.5,-1\n1.25,2\n3,4.5\nNaN,NaN\n",
    ],
)
def test_one_file_a_series(tmp_path, text):
    (path := tmp_path / "a.csv").write_text(text)
    np.testing.assert_array_equal(series.read(path), VALUES)
    assert (medium_of(path), series.inspect(path).note) == ("series", "")


def test_four_channels_are_no_skeleton(tmp_path):
    np.savetxt(path := tmp_path / "a.txt", np.random.default_rng(0).normal(size=(40, 4)).cumsum(axis=0))
    assert medium_of(path) == "series"


def test_gaps_in_a_series_are_interpolated_and_reported(tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y\n1,5\n,6\n3,?\n")
    np.testing.assert_array_equal(series.read(path), [[1, 5], [2, 6], [3, 6]])
    assert "gaps" in series.inspect(path).note


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "x,y\n1,2\n3,4\n5", "row 4: it has 1 values, not 2. The file seems cut short"),
        ("a.csv", "x,y\n1,two\n3,4\n", "row 2: 'two' is not a number"),
        ("A_TRAIN.txt", "1 2 3\n2 five 6", "row 2"),
        ("a.csv", "1\ninf\n", "step 2 holds inf"),
        ("a.csv", "", "it is empty"),
        ("A_TRAIN.txt", "1 2 3 4\n2 5 6 7\n1 8", "cut short"),
        (
            "a.arff",
            "@relation r\n@attribute a numeric\n@attribute c {x,y}\n@data\n1,x\n3",
            "is it cut short",
        ),
    ],
)
def test_bad_series_are_named(tmp_path, name, text, message):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        series.read(path) if name == "a.csv" else series_archive.read_archive(path)


@given(
    st.lists(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=6), min_size=1, max_size=4), st.booleans()
)
def test_unequal_lengths_survive_an_archive(tmp_path_factory, rows, as_arff):
    padded = [[*map(repr, row), *["?" if as_arff else "NaN"] * (6 - len(row))] for row in rows]
    path = tmp_path_factory.mktemp("archive") / ("a.arff" if as_arff else "A_TRAIN.tsv")
    lines = [f"'{','.join(r)}\\n{','.join(r)}','è 1'" if as_arff else "\t".join(["è 1", *r]) for r in padded]
    steps = "".join(f"@attribute t{at} numeric\n" for at in range(6))
    head = f"@relation r\n@attribute s relational\n{steps}@end s\n@attribute c {{'è 1',b}}\n@DATA\n"
    path.write_text(head * as_arff + "\n".join(lines))
    samples = series_archive.read_samples(series_archive.find(path, None)).samples
    assert [(s.label, series.read(s.source)[:, -1].tolist()) for s in samples] == [("è 1", r) for r in rows]


def test_real_archives_equal_other_readers(real_data):
    folder = real_data / "timeseries"
    samples = series_archive.read_samples(series_archive.find(folder / "GunPoint", None)).samples
    expected = np.loadtxt(folder / "GunPoint/GunPoint_TEST.txt")
    test = [sample for sample in samples if sample.side == "test"]
    np.testing.assert_array_equal([[int(s.label), *series.read(s.source)[:, 0]] for s in test], expected)
    path = folder / "BasicMotions/BasicMotions_TRAIN.arff"
    for ours, (channels, label) in zip(
        series_archive.read_archive(path), arff.loadarff(path)[0], strict=True
    ):
        assert (ours.label, ours.values.T.tolist()) == (label.decode(), list(map(list, channels.tolist())))


def test_wav_of_every_depth(tmp_path):
    values, path = tone(440), tmp_path / "a.wav"

    def assert_read():
        assert np.corrcoef(audio.read(path).values, values)[0, 1] > 0.999

    for stored in (np.float32(values), np.uint8(128 + 127 * values), np.int16(9999 * np.c_[values, values])):
        wavfile.write(path, 16000, stored)
        assert_read()
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 3, 16000, 0, "NONE", ""))
        file.writeframes((values * 2**22).astype("<i4").view(np.uint8).reshape(-1, 4)[:, :3].tobytes())
    assert_read()
    write_wav(path, 0 * values)
    assert audio.inspect(path).blank
    for size, message in ((5000, "cut short"), (3, "cannot be read as a sound")):
        path.write_bytes(path.read_bytes()[:size])
        with pytest.raises(InputError, match=rf"a\.wav.*{message}"):
            audio.read(path)


@pytest.mark.parametrize(
    ("name", "form", "coding"),
    [
        ("a.wav", "WAV", "ALAW"),
        ("a.wav", "RF64", "PCM_16"),
        ("a.WAV", "NIST", "PCM_16"),
        ("a.flac", "FLAC", "PCM_24"),
        ("a.ogg", "OGG", "VORBIS"),
        ("a.mp3", "MP3", "MPEG_LAYER_III"),
    ],
)
def test_sound_of_every_format(tmp_path, name, form, coding):
    soundfile.write(path := tmp_path / name, tone(440, seconds=1), 16000, coding, format=form)
    values, rate = audio.read(path)
    assert (medium_of(path), rate, len(values), abs(np.fft.rfft(values)).argmax()) == (
        "audio",
        16000,
        16000,
        440,
    )
    if form in ("WAV", "RF64", "FLAC"):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        with pytest.raises(InputError, match="cut short"):
            audio.read(path)


def test_channels_that_cancel_and_cuts_in_seconds(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.c_[tone(440), -0.9 * tone(440)], 16000)
    assert np.corrcoef(audio.read(path).values, tone(440))[0, 1] > 0.999
    assert "cancel" in audio.inspect(path).note
    with pytest.raises(InputError, match="samples, and not seconds"):
        audio.inspect(Excerpt(path, 1, 3))


def test_aeons_files_with_gaps_time_stamps_and_unequal_lengths(tmp_path):
    head = "# made up\n@problemName A\n@classLabel true Up down\n@data\n"
    (tmp_path / "A_TRAIN.ts").write_text(f"{head}1,?,3:4,5,6:Up\n(0,1.5),(7,2):(0,3),(7,4):down\n")
    (tmp_path / "A_TEST.ts").write_text(f"{head}1:2:down")
    samples = series_archive.read_samples(series_archive.find(tmp_path, None)).samples
    assert [(s.label, s.side, series.read(s.source).tolist()) for s in samples] == [
        ("Up", "train", [[1, 4], [2, 5], [3, 6]]),
        ("down", "train", [[1.5, 3], [2, 4]]),
        ("down", "test", [[1, 2]]),
    ]

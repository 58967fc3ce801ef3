"""Readers of colour and depth video."""

import re

import av
import numpy as np
import PIL.Image
import pytest
from clips import drifting, passing, write_depth, write_video
from PIL import Image
from scipy import io

from evoweight.cli import main
from evoweight.data.media import depth, video
from evoweight.data.media.kinds import medium_of
from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.support.errors import InputError

DEPTHS = passing("ball", frames=12)


def depths_of(sample, max_depth=None):
    found = depth.read(sample, max_depth)
    frames = np.array(list(found.frames))
    assert len(frames) == found.length
    return frames


def test_every_format_of_depth(tmp_path):
    write_depth(tmp_path / "daily.bin", DEPTHS)
    write_depth(tmp_path / "action.bin", DEPTHS, ids=False)
    np.save(tmp_path / "a.npy", DEPTHS)
    np.savez(tmp_path / "a.npz", depth=DEPTHS, other=[1])
    (tmp_path / "frames").mkdir()
    for number, frame in enumerate(DEPTHS):
        Image.fromarray(frame.astype(np.uint16)).save(tmp_path / f"frames/f{number}.png")
    for path in tmp_path.iterdir():
        assert medium_of(path) == "depth"
        np.testing.assert_array_equal(depths_of(path), DEPTHS)
        np.testing.assert_array_equal(depths_of((path, 2, 11)), DEPTHS[1:11])
        with pytest.raises(InputError, match="frames 2 to 13: the file has only 12 frames"):
            depths_of((path, 2, 13))


@pytest.mark.parametrize("kept", [0.5, 0.8, 0.0001])
def test_a_depth_file_that_is_cut_short(tmp_path, kept):
    write_depth(path := tmp_path / "a.bin", DEPTHS)
    content = path.read_bytes()
    path.write_bytes(content[: 12 + round(kept * (len(content) - 12))])
    with pytest.raises(InputError, match=r"a\.bin.*cut short"):
        depth.inspect(path, None)


def test_empty_depths_and_depths_in_metres():
    assert depth.inspect(0 * DEPTHS, None).blank
    with pytest.raises(InputError, match="must be in millimetres"):
        depth.inspect(DEPTHS / 1000, None)


def test_depth_in_a_video_file_needs_its_scale(tmp_path):
    pytest.importorskip("av")
    write_video(path := tmp_path / "depth.mp4", np.uint8(DEPTHS / 4000 * 255))
    assert np.median(abs(depths_of(path, 4000) - DEPTHS)) < 40
    with pytest.raises(InputError, match="max_depth"):
        depths_of(path)


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.avi", "mpeg4")])
def test_an_excerpt_has_the_frames_of_the_whole_video(tmp_path, name, codec):
    pytest.importorskip("av")
    write_video(path := tmp_path / name, frames := drifting((0, 1), frames=40), codec)
    whole = np.array(list(video.read(path, None)))
    assert (abs(whole - frames / 255).mean() < 0.02, video.inspect(path, None).note) == (True, "")
    for start in (1, 2, 12, 13, 14, 24, 36):
        np.testing.assert_array_equal(
            list(video.read((path, start, start + 4), None)), whole[start - 1 :][:5]
        )
    with pytest.raises(InputError, match="frames 38 to 41: only 3"):
        list(video.read((path, 38, 41), None))


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [("a.avi", "mpeg4", {}), ("a.mp4", "libx264", {"movflags": "faststart"}), ("a.mkv", "mpeg4", {})],
)
def test_a_video_with_fewer_frames_than_it_states_gets_a_warning(tmp_path, name, codec, options):
    pytest.importorskip("av")
    frames = [drifting((0, 0), seed, frames=1)[0] for seed in range(60)]
    write_video(path := tmp_path / name, frames, codec, options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "frames" in video.inspect(path, None).note
    assert 5 < len(list(video.read(path, None))) < 50


def test_a_video_without_its_index_is_refused(tmp_path):
    pytest.importorskip("av")
    write_video(path := tmp_path / "a.mp4", drifting((0, 1)))
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match=r"a\.mp4: cannot be read as a video; is it cut short"):
        video.inspect(path, None)


def read_sheet(folder, text):
    (folder / "a.mp4").touch()
    (sheet := folder / "sheet.csv").write_text(text)
    return read_data(sheet, DataSettings(path=str(sheet)))[0]


def test_a_sheet_cuts_a_recording_into_gestures(tmp_path):
    found = read_sheet(
        tmp_path, "path,label,Start frame,End frame\na.mp4,x,1,9\na.mp4,y,10.0,20\na.mp4,y,,\n"
    )
    assert [sample.name for sample in found.samples] == ["a.mp4[1-9]", "a.mp4[10-20]", "a.mp4"]
    assert {sample.origin for sample in found.samples} == {"a.mp4"}
    found = read_sheet(tmp_path, "path,label,start,end\na.mp4,x,0,9\na.mp4,y,9,20\n")
    assert [sample.name for sample in found.samples] == ["a.mp4[1-9]", "a.mp4[10-20]"]
    assert "frames count from 0" in str(found.warnings[0])
    found = read_sheet(
        tmp_path, "path,label,start,end\na.mp4,x,9,2\na.mp4,x,1.5,2\na.mp4,x,1,2\na.mp4,y,1,2\n"
    )
    assert [problem.partition("sheet.csv, ")[2][:5] for problem in found.problems] == [
        "row 2",
        "row 3",
        "row 5",
    ]


def test_the_features_choose_among_the_files_of_an_msr_folder(tmp_path):
    for stem, ending in np.ndindex(2, 3):
        (tmp_path / f"a0{stem}_s01_e01_{('depth.bin', 'skeleton.txt', 'rgb.avi')[ending]}").touch()
    for medium, suffix in (("depth", ".bin"), ("skeletons", ".txt"), ("video", ".avi")):
        samples = read_data(tmp_path, DataSettings(path=str(tmp_path)), medium)[0].samples
        assert [(s.label, s.path.suffix) for s in samples] == [("a00", suffix), ("a01", suffix)]


def test_matlab_keeps_frames_last_and_the_check_shows_them(tmp_path, capsys):
    clip = passing("ball")
    for label in "ab":
        (tmp_path / label).mkdir()
        for number in range(5):
            io.savemat(tmp_path / f"{label}/{number}.mat", {"depth": np.moveaxis(clip[number:], 0, 2)})
    np.testing.assert_allclose(list(depth.read(tmp_path / "a/0.mat", None).frames), clip)
    assert depth.read(tmp_path / "a/0.mat", None, "first").length == 40
    assert main(["check", str(tmp_path)]) == 0
    said = capsys.readouterr().out
    assert "depth (56 x 40), of 20 to 24 frames" in said
    assert PIL.Image.open(re.search(r"\S+contact-sheet.png", said)[0]).width > 900


def test_video_keeps_16_bits(tmp_path):
    clip = np.random.default_rng(0).integers(1000, 1200, (3, 16, 16), np.uint16)
    with av.open(path := tmp_path / "a.mkv", "w") as container:
        stream = container.add_stream("ffv1", 30, width=16, height=16, pix_fmt="gray16le")
        for frame in (*(av.VideoFrame.from_ndarray(own, "gray16le") for own in clip), None):
            container.mux(stream.encode(frame))
    np.testing.assert_array_equal(list(depth.read(path, None).frames), clip)
    np.testing.assert_allclose(list(video.read(path, None)), clip / 65535, rtol=1e-6)

"""The files of microscopes, phones and data-science tools give the values that were stored."""

import shutil
import sys

import imagecodecs
import numpy as np
import pandas as pd
import pillow_heif
import pydicom
import pytest
import soundfile
import zarr
from made_up_images import grey, surveyed, twelve_bit, write_files
from PIL import Image
from pydicom.encaps import encapsulate
from pydicom.uid import CTImageStorage, JPEGLosslessSV1
from pylibCZIrw import czi

from evoweight.data.media.audio import read as read_sound
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.images import load_image
from evoweight.data.media.regions import scan_of
from evoweight.support.errors import InputError

STAINS = np.stack([twelve_bit(0, 900), twelve_bit(1, 2000)])[:, :24]


def stored(sample):
    (plane,) = scan_of(sample).whole()
    return plane


def test_ome_zarr(tmp_path):
    group = zarr.open_group(path := tmp_path / "field.ome.zarr", mode="w")
    group.create_array("0", data=STAINS)
    scale = {"type": "scale", "scale": [1, 0.5, 0.5]}
    pyramid = {
        "axes": [{"name": axis} for axis in "cyx"],
        "datasets": [{"path": "0", "coordinateTransformations": [scale]}],
    }
    group.attrs["ome"] = {
        "multiscales": [pyramid],
        "omero": {"channels": [{"label": "DAPI"}, {"label": "gfp"}]},
    }
    plane = stored(path)
    np.testing.assert_equal(plane.values, np.moveaxis(STAINS, 0, 2))
    assert (plane.stain_names, plane.spacing) == (("DAPI", "GFP"), (0, 0.5, 0.5))


def test_each_scene_of_a_czi_is_a_sample(tmp_path):
    for seed, name in enumerate(("a/ash", "b/birch", "a/cedar", "b/elm")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with czi.create_czi(str(tmp_path / f"{name}.czi")) as file:
            for scene, channel in np.ndindex(2, 2):
                values = twelve_bit(100 * seed + 10 * scene + channel, 900)[:24, :, None]
                file.write(values, (100 * scene, 0), {"C": channel}, scene=scene)
            file.write_metadata(channel_names={0: "DAPI", 1: "GFP"})
    checked = surveyed(tmp_path)
    assert len(checked.findings) == 8 and len({sample.group for sample in checked.findings}) == 4
    plane = stored(Excerpt(tmp_path / "b/birch.czi", scene=1))
    np.testing.assert_equal(plane.values[..., 1], twelve_bit(111, 900)[:24])
    assert plane.stain_names == ("DAPI", "GFP")


@pytest.mark.parametrize(
    ("name", "planes", "bands"),
    [("s_1_t_1_c_1_z_1.czi", 1, 1), ("CD_s_1_t_3_c_2_z_5.czi", 15, 2), ("xz-example.lif", 20, 2)],
)
def test_real_files_of_microscopes(real_data, name, planes, bands):
    read = scan_of(Excerpt(real_data.parent / "formats/lab" / name, scene=0)).whole()
    assert (len(read), read[0].values.shape[2]) == (planes, bands) and read[0].values.std() > 0


def test_heic(tmp_path):
    pixels = np.dstack([grey(0, 3, 64)] * 3)
    pillow_heif.from_pillow(Image.fromarray(pixels)).save(path := tmp_path / "photo.HEIC", quality=-1)
    assert abs(stored(path).values - pixels.astype(int)).max() <= 1


def test_jpeg_2000_keeps_its_sixteen_bits(tmp_path):
    pixels = np.dstack([*STAINS, STAINS[0] // 2])
    (path := tmp_path / "deep.jp2").write_bytes(imagecodecs.jpeg2k_encode(pixels, 0))
    np.testing.assert_equal(stored(path).values, pixels)


@pytest.mark.parametrize(
    ("name", "library", "extra"),
    [("a.svs", "openslide", "slides"), ("a.nd2", "nd2", "microscopes"), ("a.heic", "pillow_heif", "heic")],
)
def test_a_missing_extra_is_named(tmp_path, monkeypatch, name, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    (tmp_path / name).write_bytes(b"\0\0\0\x18ftypheic" + bytes(64))
    with pytest.raises(InputError, match=rf"pip install '\.\[{extra}\]'"):
        load_image(tmp_path / name)


def dicom(path, values, shown="MONOCHROME2", **tags):
    header = pydicom.Dataset()
    header.SOPClassUID = CTImageStorage
    header.set_pixel_data(values, shown, 12)
    header.update(tags)
    header.save_as(path, enforce_file_format=True)
    return path


def test_dicom_gives_the_same_values_however_it_stores_them(tmp_path):
    values = STAINS[0]
    lossless = pydicom.dcmread(dicom(tmp_path / "no suffix", values))
    lossless.PixelData = encapsulate(
        [imagecodecs.jpeg8_encode(values, lossless=True, predictor=1, bitspersample=12)]
    )
    lossless.file_meta.TransferSyntaxUID = JPEGLosslessSV1
    lossless.save_as(tmp_path / "lossless.dcm")
    dicom(tmp_path / "inverted.dcm", 4095 - values, "MONOCHROME1")
    dicom(tmp_path / "rescaled.dcm", 2 * values + 10, RescaleSlope=0.5, RescaleIntercept=-5)
    for file in tmp_path.iterdir():
        np.testing.assert_equal(stored(file).values[..., 0], values, err_msg=file.name)


def test_the_padding_of_dicom_is_no_brightness(tmp_path):
    padded = np.pad(STAINS[0], 2, constant_values=4095)
    header = pydicom.dcmread(path := dicom(tmp_path / "a.dcm", padded))
    header.add_new("PixelPaddingValue", "US", 4095)
    header.save_as(path)
    np.testing.assert_equal(
        stored(path).values[..., 0], np.pad(STAINS[0], 2, constant_values=STAINS[0].min())
    )


def test_an_mp3_of_variable_rate_without_its_index_is_read_to_its_end(tmp_path):
    sound = np.concatenate([np.random.default_rng(0).uniform(-0.5, 0.5, 22050), np.zeros(88200)])
    soundfile.write(path := tmp_path / "a.mp3", sound, 22050, bitrate_mode="VARIABLE", compression_level=0.1)
    path.write_bytes(path.read_bytes().replace(b"Xing", bytes(4)))
    assert len(read_sound(path).values) == pytest.approx(len(sound), rel=0.05)


def test_a_zip_or_one_more_folder_holds_the_same_samples(tmp_path):
    folder = write_files(tmp_path / "outer/inner", [f"{label}/{at}.png" for label in "ab" for at in range(6)])
    archive = shutil.make_archive(tmp_path / "zipped", "zip", folder.parent)
    assert surveyed(folder.parent).digest == surveyed(folder).digest
    assert surveyed(tmp_path / archive, downloads=tmp_path).digest == surveyed(folder).digest


@pytest.mark.parametrize(
    ("shape", "kind"), [((20, 20), "images"), ((20, 20, 3), "images"), ((12, 12, 12), "volumes")]
)
def test_the_arrays_of_medmnist_keep_their_split(tmp_path, shape, kind):
    rng, arrays = np.random.default_rng(0), {}
    for side, count in (("train", 12), ("val", 2), ("test", 4)):
        arrays[f"{side}_images"] = rng.integers(256, size=(count, *shape), dtype=np.uint8)
        arrays[f"{side}_labels"] = np.arange(count)[:, None] % 2
    np.savez(tmp_path / "set.npz", **arrays)
    checked = surveyed(tmp_path / "set.npz")
    assert checked.kind == kind
    assert [len(checked.splits.rows("0", side).samples) for side in ("train", "test")] == [14, 4]


def test_parquet_is_the_same_table_as_csv(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)).round(3), columns=[*"xyz"]).assign(
        label=["a", "b"] * 10
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    assert surveyed(tmp_path / "t.parquet").digest == surveyed(tmp_path / "t.csv").digest


def test_one_column_a_class_gives_the_label_and_two_marks_stop(tmp_path):
    write_files(tmp_path, names := [f"{at}.png" for at in range(12)])
    frame = pd.DataFrame({"image": names, "MEL": [1.0, 0] * 6, "NV": [0, 1.0] * 6})
    frame.to_csv(sheet := tmp_path / "s.csv", index=False)
    assert [sample.label for sample in sorted(surveyed(sheet).findings, key=lambda s: int(s.path.stem))] == [
        "MEL",
        "NV",
    ] * 6
    frame.assign(NV=1.0).to_csv(sheet, index=False)
    with pytest.raises(InputError, match=r"row 2: .*MEL and NV at once"):
        surveyed(sheet)


def test_several_labels_in_a_cell_stop(tmp_path):
    write_files(tmp_path, names := [f"{at}.png" for at in range(18)])
    pd.DataFrame({"path": names, "label": ["mass", "nodule", "mass|nodule"] * 6}).to_csv(
        tmp_path / "s.csv", index=False
    )
    assert "mass|nodule" in " ".join(surveyed(tmp_path / "s.csv").problems)


def test_dates_among_gene_names_stop(tmp_path):
    write_files(tmp_path, names := [f"{at}.png" for at in range(18)])
    pd.DataFrame({"path": names, "label": ["TP53", "2-Sep", "KRAS"] * 6}).to_csv(
        tmp_path / "s.csv", index=False
    )
    assert "2-Sep" in " ".join(surveyed(tmp_path / "s.csv").problems)


def test_a_long_table_holds_series_in_the_order_of_time(tmp_path):
    rng = np.random.default_rng(0)
    rows = [(f"s{at}", time, "ab"[at % 2], *rng.normal(size=2)) for at in range(10) for time in range(15)]
    frame = pd.DataFrame(rows, columns=["id", "time", "label", "x", "y"])
    frame.to_csv(tmp_path / "sorted.csv", index=False)
    frame.sample(frac=1, random_state=0).to_csv(tmp_path / "shuffled.csv", index=False)
    checked = surveyed(tmp_path / "sorted.csv")
    assert checked.kind == "series" and [finding.length for finding in checked.findings.values()] == [15] * 10
    assert surveyed(tmp_path / "shuffled.csv").digest == checked.digest

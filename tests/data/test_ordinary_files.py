"""Files as common programs save them give the right values, or say why not."""

import bz2
import gzip
import os
import subprocess
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import openpyxl
import pydicom
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import io

from evoweight.cli import main
from evoweight.data.media import descriptors, images, series, series_archive, skeletons
from evoweight.data.media.kinds import ImageSettings
from evoweight.data.reading import read_data
from evoweight.data.settings import TABLE_IF_SPREADSHEET, DataSettings
from evoweight.support.errors import InputError

RNG = np.random.default_rng(0)
NOISE = RNG.uniform(-9, 9, 24).round(2)
LABELS = ["a"] * 12 + ["b"] * 12
PIXELS = RNG.integers(1, 255, (16, 16), np.uint8)


def read(path, wanted=None, **settings):
    return read_data(path, DataSettings(path=str(path), **settings), wanted)


def folders(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    found = read(root)[0]
    return [(s.label, s.side or s.fold) for s in found.samples], " ".join(map(str, found.warnings))


@pytest.mark.parametrize(
    ("tops", "sides"),
    [
        (("cats_TestSet", "cats_TrainSet"), ("test", "train")),
        (("entrenamiento", "prueba"), ("train", "test")),
        (("train2024", "valid2024"), ("train", "test")),
        (("Test", "Train", "dev"), ("test", "train", "train")),
        (("split_1", "split_2"), ("split_1", "split_2")),
    ],
)
def test_top_folders_that_are_a_split_or_folds(tmp_path, tops, sides):
    found, _ = folders(tmp_path, *(f"{top}/{label}/1.png" for top in tops for label in "ab"))
    assert found == [(label, side) for side in sides for label in "ab"]


def test_other_layouts_of_folders(tmp_path):
    found, _ = folders(tmp_path / "1", "a/train/1.png", "a/test/2.png", "b/train/1.png", "b/test/2.png")
    assert found == [("a", "test"), ("a", "train"), ("b", "test"), ("b", "train")]
    found, said = folders(tmp_path / "3", "train/a/1.png", "train/b/1.png", "test/1.png")
    assert (
        found == [("a", ""), ("b", "")] and "no class folders, so no labels, and is left out: test/" in said
    )
    names = ("a/1.png", "a/1-GT.png", "b/images/1.png", "b/masks/1.png", "mask/face_mask.png", "b/x.docx")
    found, said = folders(tmp_path / "4", *names)
    assert [label for label, _ in found] == ["a", "b", "mask"] and "a/1-GT.png, b/masks/1.png" in said
    assert "(1 .docx)" in said
    (tmp_path / "5/a").mkdir(parents=True)
    (tmp_path / "5/a/1.ogg").touch()
    with pytest.raises(InputError, match=r"no images in class folders. It holds 1 .ogg \(audio\)"):
        read(tmp_path / "5", "images")


def test_changed_copies_are_a_group_and_copies_are_found_by_their_pixels(tmp_path, capsys):
    for label in "ab":
        (tmp_path / label).mkdir()
        for number in range(5):
            picture = Image.fromarray(RNG.integers(0, 255, (16, 16), np.uint8))
            picture.save(tmp_path / f"{label}/{number}.png")
            picture.rotate(90).save(tmp_path / f"{label}/{number}_rot90.png")
    picture.convert("RGB").save(tmp_path / "a/again.tga")
    assert main(["check", str(tmp_path)]) == 0
    said = capsys.readouterr().out
    assert (
        "10 set(s) of copies each share a group: a/0.png = a/0_rot90.png" in said
        and "different labels: a/again.tga = b/4.png" in said
    )


def test_a_sheet_finds_its_files(tmp_path):
    folders(tmp_path, "pics/e\u03011.jpg", "pics/2.jpg")
    for text in ("Image ID,label\n\u00e91,a\n2,?", "label,file\na,pics/\u00e91.jpg\n?,2.jpg"):
        (tmp_path / "s.csv").write_text(text)
        assert [s.name for s in read(tmp_path / "s.csv")[0].samples] == ["pics/e\u03011.jpg", "pics/2.jpg"]


def test_an_ascii_locale_and_a_label_that_looks_missing(tmp_path):
    rows = "".join(f"{'lésé' if at % 2 else 'NA'},{value}\n" for at, value in enumerate(NOISE))
    (tmp_path / "é.csv").write_text(f"label,x\n{rows}")
    command = [Path(sys.executable).with_name("evoweight"), "check", tmp_path / "é.csv"]
    result = subprocess.run(command, env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}, capture_output=True)
    assert result.returncode == 2 and "lésé" in result.stdout.decode()
    assert "the label 'NA' looks like a missing value" in result.stderr.decode()
    assert main(["check", str(tmp_path / "é.csv"), "--set", "classes=[lésé, NA]"]) == 0


def table(path, **columns):
    columns = {"label": LABELS, "x": NOISE, **columns}
    lines = [columns, *zip(*columns.values(), strict=True)]
    path.write_text("".join(";".join(map(str, line)) + "\n" for line in lines))
    return read(path, "table")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12 %", "7.5%"], [12, 7.5]),
        (["3,50 €", "1.200,25 €"], [3.5, 1200.25]),
        (["($4.50)", "$1,000.00"], [-4.5, 1000]),
        (["\N{MINUS SIGN}1.5", "2"], [-1.5, 2]),
        ([".", "#DIV/0!", ".", "0.75"], [np.nan, np.nan, np.nan, 0.75]),
    ],
)
def test_numbers_as_spreadsheets_show_them(tmp_path, cells, values):
    path = tmp_path / "t.csv"
    path.write_text("label;x\n" + "".join(f"a;{cell}\n" for cell in cells))
    np.testing.assert_array_equal(read(path, "table")[1].values[:, 0], values)


def test_columns_that_only_follow_the_rows_are_left_out(tmp_path):
    rows = np.arange(24)
    dataset, found = table(
        tmp_path / "t.csv",
        field=rows // 3,
        cell=rows % 3 + 1,
        plate=[f"P{at // 6}" for at in rows],
        day=[f"{at * 7 % 20 + 1}/03/2024" for at in rows],
        stamp=1_700_000_000 + 60 * rows,
        size=rows // 12 * 5 + NOISE / 10,
        legs=rows % 5,
    )
    assert found.roles.endswith(
        "numbers: 'x', 'size', 'legs'; further: 'field', 'cell', 'plate', 'day', 'stamp'"
    )
    told = " ".join(map(str, dataset.warnings))
    assert all(f"'{name}'" in told for name in ("field", "cell", "plate", "day", "stamp"))
    assert read(tmp_path / "t.csv", "table", table={"keep": ["field"]})[1].values.shape[1] == 5


def test_numbers_are_never_silently_categories(tmp_path):
    dataset, _ = table(tmp_path / "t.csv", dose=[f"{at % 8} mg" for at in range(24)])
    assert "'dose' is read as categories" in str(dataset.warnings[0])
    dataset, _ = table(tmp_path / "t.csv", level=["ND" if at % 3 else at for at in range(24)])
    assert "column 'level': 'ND' is not a number" in dataset.problems[0]


BODY = "".join(
    f"{value},{label},{at % 4}\n" for at, (value, label) in enumerate(zip(NOISE, LABELS, strict=True))
)
R_TABLE = "".join(
    f'"r{at}" {row[0]} "{row[1]}" {row[2]}\n' for at, row in enumerate(own.split(",") for own in BODY.split())
)
ARFF = "@relation t\n@attribute x real\n@attribute class {a,b}\n@attribute y integer\n@data\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", f"x,label,y\nmV,,cm\n{BODY}".encode()),
        ("t.csv", f"Cell,Image,Cell\nx,Class,y\n{BODY}".encode()),
        ("t.csv", f"sep=,\nx,label,y\n{BODY}".encode("utf-16")),
        ("t.txt", f'"x" "label" "y"\n{R_TABLE}'.encode()),
        ("t.csv.gz", gzip.compress(f"x,label,y\n{BODY}".encode())),
        ("t.csv.bz2", bz2.compress(f"x,label,y\n{BODY}".encode())),
        ("t.arff", f"{ARFF}{BODY}".encode()),
    ],
)
def test_one_table_from_many_programs(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    dataset, found = read(tmp_path / name)
    assert ([sample.label for sample in dataset.samples], dataset.problems) == (LABELS, ())
    np.testing.assert_array_equal(found.values, np.c_[NOISE, np.arange(24) % 4])


def test_whole_numbers_are_a_table_for_the_ensembles(tmp_path):
    (tmp_path / "t.csv").write_text("label,x,y\na,1,5\nb,3,0\n")
    assert [read(tmp_path / "t.csv", own)[1].kind for own in (None, TABLE_IF_SPREADSHEET)] == [
        "counts",
        "table",
    ]


def test_merged_cells_and_formulas_without_values(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["label", "x", "twice"],
        *([label, value, "=2*B2"] for label, value in zip(LABELS, NOISE, strict=True)),
    ):
        book.active.append(row)
    book.active.merge_cells("A2:A13")
    book.save(tmp_path / "t.xlsx")
    dataset, _ = read(tmp_path / "t.xlsx")
    assert [sample.label for sample in dataset.samples] == LABELS
    assert "'twice' is empty. If it holds formulas" in str(dataset.warnings[0])


@pytest.mark.parametrize(
    ("text", "values", "note"),
    [
        ("x,Label\n1,3\n2,3\n", [[1], [2]], "'label'"),
        ("at,x,hand\n1700000000,1,left\n1700000001,2,left\n1700000002,3,left\n", [[1], [2], [3]], "'hand'"),
        ("time,time in zone\n0,4\n1,2\n2,5\n", [[4], [2], [5]], ""),
        ("Time (s),x\n2,30\n1,20\n0,10\n", [[10], [20], [30]], "sorted"),
        ("0,51\n-0,07\n", [[0.51], [-0.07]], ""),
        ("510,498\n509,502\n", [[510, 498], [509, 502]], ""),
        ("t\tx\n0\t1,002\n1\t991\n", [[1002], [991]], ""),
        ("t;x\n0;1,002\n1;9,910\n", [[1.002], [9.91]], ""),
        ("x,y\n0,1\n#VALUE!,1\n# a comment\n2,1\n", [[0, 1], [1, 1], [2, 1]], "gaps"),
    ],
)
def test_series_as_loggers_and_spreadsheets_write_them(tmp_path, text, values, note):
    (path := tmp_path / "a.csv").write_text(text)
    assert series.read(path).tolist() == values
    assert note in (said := series.inspect(path).note) and bool(said) == bool(note)


def test_series_with_the_class_last(tmp_path):
    (path := tmp_path / "a.csv").write_text("7,1,2,0\n8,3,4,1\n9,5,6,0\n")
    found = read(path, "series", columns={"label": "last"})[0].samples
    assert [(s.label, series.read(s.source).ravel().tolist()) for s in found[:2]] == [
        ("0", [7, 1, 2]),
        ("1", [8, 3, 4]),
    ]


def test_tiffs_from_maps_and_microscopes(tmp_path):
    path, deep = tmp_path / "a.tif", PIXELS.astype(np.int16)
    expected = (deep - deep.min()) / np.ptp(deep)
    for gap, values in (-9999, deep.copy()), (np.nan, deep.astype(np.float32)):
        values[0, 0] = gap
        tifffile.imwrite(path, values, extratags=[(42113, "s", 0, str(gap))])
        np.testing.assert_allclose(images.load_image(path)[1:], expected[1:], atol=1e-6)
        assert "no data" in images.inspect(path, ImageSettings()).note
    bands = np.dstack([PIXELS.T] * 3 + [PIXELS])
    tifffile.imwrite(path, bands, photometric="rgb", extrasamples=["unassalpha"])
    np.testing.assert_allclose(
        images.load_image(path, None, ImageSettings(channel=3)), PIXELS / 255, atol=1e-6
    )
    green = np.outer([0, 1, 0], np.arange(256) * 256).astype(np.uint16)
    tifffile.imwrite(
        path, np.stack([PIXELS.T, PIXELS]), imagej=True, colormap=green, metadata={"axes": "CYX"}
    )
    np.testing.assert_allclose(
        images.load_image(path, None, ImageSettings(channel=1)), PIXELS / 255, atol=1e-6
    )
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(PIXELS, metadata=None)
        tiff.write(PIXELS > 0, photometric="mask", subfiletype=4, metadata=None)
    assert images.load_image(path).shape == (16, 16)


def test_dicom_and_jpegs_of_12_bits(tmp_path):
    scan = pydicom.Dataset()
    scan.SOPClassUID, scan.SOPInstanceUID = pydicom.uid.SecondaryCaptureImageStorage, "2.25.1"
    scan.set_pixel_data(PIXELS.astype(np.uint16) * 16, "MONOCHROME1", 12)
    scan.save_as(tmp_path / "a.dcm", enforce_file_format=True)
    np.testing.assert_allclose(
        images.load_image(tmp_path / "a.dcm"), (PIXELS.max() - PIXELS) / np.ptp(PIXELS), atol=1e-6
    )
    (tmp_path / "a.jpg").write_bytes(
        imagecodecs.jpeg8_encode(PIXELS.astype(np.uint16) * 16, bitspersample=12)
    )
    with pytest.raises(InputError, match="has 12 bits"):
        images.load_image(tmp_path / "a.jpg")


def test_matlabs_file_of_one_descriptor(tmp_path):
    io.savemat(tmp_path / "a.mat", {"descriptors": [[1.0, 2, 3]], "positions": [[0.5, 0.25]]})
    vectors, positions = descriptors.read(tmp_path / "a.mat", None, (2,))
    assert (vectors.tolist(), positions.tolist()) == ([[1, 2, 3]], [[0.5, 0.25]])


WORDS = [
    "label",
    "path",
    "time",
    "a",
    "1",
    "0,5",
    "2.5",
    "1e999",
    "-",
    "?",
    "",
    "é",
    '"',
    "#N/A",
    "5%",
    "²",
    "2024-01-02",
]
LINES = [
    "@data",
    "@relation a",
    "@attribute x real",
    "@attribute c {a,b}",
    "@classLabel true a",
    "1,2:a",
    "sep=;",
]
TEXTS = st.sampled_from(",;\t| ").flatmap(
    lambda separator: st.lists(
        st.lists(st.sampled_from(WORDS), max_size=5).map(separator.join) | st.sampled_from(LINES), max_size=9
    ).map("\n".join)
)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["a.csv", "a_TRAIN.tsv", "a.arff", "a.ts", "a.csv.gz"])
@given(TEXTS)
def test_any_text_gives_a_result_or_a_refusal_that_names_the_file(tmp_path_factory, name, text):
    (path := tmp_path_factory.getbasetemp() / name).write_text(text)
    readers = [series.inspect, skeletons.inspect, series_archive.read_archive]
    for reader in [
        *readers,
        *(lambda own, w=wanted: read(own, w) for wanted in (None, "table", "counts", "series")),
    ]:
        try:
            assert reader(path) is not None
        except InputError as error:
            assert name in str(error)

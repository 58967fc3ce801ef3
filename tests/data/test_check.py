import shutil

import numpy as np
import pytest
from examples import write_class_folders
from PIL import Image

from evoweight.cli import main


@pytest.fixture
def check(capsys):
    def run(*arguments):
        status = main(["check", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def images(tmp_path):
    return write_class_folders(tmp_path / "images", per_class=10)


def test_clean_data(check, images):
    status, output = check(images, "--set", r"group_pattern=(\d+)\.png")
    assert status == 0
    for expected in (
        "30 samples, read as images (uint8)",
        "gravel",
        "10 groups, by the given group names: 00, 01",
        "No problems found.",
    ):
        assert expected in output
    assert "warning" not in output


def test_all_problems_are_listed_at_once(check, images):
    for name in ("brick/01.png", "grass/02.png"):
        (images / name).write_bytes((images / name).read_bytes()[:300])
    shutil.copy(images / "brick/03.png", images / "grass/03.png")
    Image.new("L", (40, 40), 9).save(images / "brick/04.png")
    Image.fromarray(np.arange(1600, dtype=np.uint16).reshape(40, 40)).save(images / "brick/05.png")
    rows = [f"{label}/{n:02}.png,{label}" for label in ("brick", "grass") for n in range(11)]
    (images / "sheet.csv").write_text("\n".join(["path,label", *rows, "gravel/00.png,Grass"]))
    status, output = check(images / "sheet.csv")
    assert status == 2
    for expected in (
        *(
            "brick/01.png: cannot be read",
            "grass/02.png: cannot be read",
            "row 12: no such file: brick/10.png",
        ),
        *(
            "different labels: brick/03.png = grass/03.png",
            "blank: brick/04.png",
            "1 of uint16 (brick/05.png)",
        ),
        *("class 'Grass' has 1", "the labels 'Grass' and 'grass' differ only in spelling"),
    ):
        assert expected in output


def test_skipping_is_opt_in_and_counted(check, images):
    (images / "brick/01.png").write_text("")
    assert check(images)[0] == 2
    status, output = check(images, "--set", "skip_unreadable=true")
    assert status == 0
    assert "29 samples" in output
    assert "1 sample(s) left out as unreadable: brick/01.png" in output


def test_copies_across_the_split_can_be_dropped_or_refused(check, tmp_path):
    write_class_folders(tmp_path / "train", per_class=6)
    write_class_folders(tmp_path / "test", per_class=7)
    assert "18 test sample(s) left out as copies of training samples" in check(tmp_path)[1]
    kept = check(tmp_path, "--set", "duplicates=warn")[1]
    assert "39 samples" in kept and "18 set(s) of identical samples in both training and test" in kept
    assert check(tmp_path, "--set", "duplicates=refuse")[0] == 2
    status, output = check(tmp_path, "--set", "duplicates=drop")
    assert status == 0
    assert ["0", "18", "3"] in [line.split() for line in output.splitlines()]


def test_inner_folds_adapt_and_say_so(check, images):
    status, output = check(
        images, "--set", r"group_pattern=(\d)\.png", "--set", "split.folds=2", "--set", "scoring.folds=6"
    )
    assert status == 0 and "validation within them uses 5 folds" in output

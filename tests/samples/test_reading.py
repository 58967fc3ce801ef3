import re

import pytest

from evoweight.errors import InputError
from evoweight.samples.reading import read_dataset


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def described(dataset):
    return [(s.name, s.label, s.group, s.side) for s in dataset.samples]


def test_litter_changes_no_class_and_is_listed(tmp_path):
    litter = [
        ".DS_Store",
        "a/._1.tif",
        "a/Thumbs.db",
        "a/.ipynb_checkpoints/1.png",
        ".ipynb_checkpoints/1.png",
    ]
    touch(tmp_path, "a/1.PNG", "b/deeper/2.jpg", *litter)
    dataset = read_dataset(tmp_path)
    assert described(dataset) == [("a/1.PNG", "a", "", None), ("b/deeper/2.jpg", "b", "", None)]
    assert all(name.removesuffix("/1.png") in dataset.warnings[0] for name in litter)


def test_train_and_test_folders_give_the_split(tmp_path):
    touch(tmp_path, "Train/a/1.png", "test/a/2.png")
    assert [(s.label, s.side) for s in read_dataset(tmp_path).samples] == [("a", "train"), ("a", "test")]
    touch(tmp_path, "val/a/3.png")
    with pytest.raises(InputError, match="also val"):
        read_dataset(tmp_path)


def test_a_class_may_be_called_train(tmp_path):
    touch(tmp_path, "train/1.png", "bus/2.png")
    assert [s.label for s in read_dataset(tmp_path).samples] == ["bus", "train"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("path,label,group\nx/1.png,007,é\nx/2.png,NA,1e3\n", "utf-8"),
        ("My study;;\r\n\r\n Path ;LABEL;Group\r\nx\\1.png;007;é\r\n;;\r\nx\\2.png;NA;1e3\r\n", "cp1252"),
        ("group\tpath\tlabel\né\tx/1.png\t007\n1e3\tx/2.png\tNA", "utf-16"),
        ('"path", "label", "group",\n"x/1.png", "007", "é",\n"x/2.png", "NA", "1e3",\n', "utf-8-sig"),
    ],
)
def test_sheets_as_people_save_them(tmp_path, text, encoding):
    touch(tmp_path, "x/1.png", "x/2.png")
    (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
    expected = [("x/1.png", "007", "é", None), ("x/2.png", "NA", "1e3", None)]
    assert described(read_dataset(tmp_path / "sheet.csv")) == expected


def test_all_bad_rows_are_named_at_once(tmp_path):
    touch(tmp_path, "1.png", "2.png", "3.png")
    rows = [
        "path,label,split",
        "1.png,a,train",
        "gone.png,a,test",
        "2.png,,test",
        "3.png,a,val",
        "1.png,b,test",
    ]
    (tmp_path / "sheet.csv").write_text("\n".join(rows))
    with pytest.raises(InputError) as raised:
        read_dataset(tmp_path / "sheet.csv")
    for expected in (
        "row 3: no such file",
        "row 4: 'label' is empty",
        "row 5: 'split'",
        "row 6: 1.png is listed",
    ):
        assert expected in str(raised.value)


def test_a_misspelt_group_column_is_pointed_out(tmp_path):
    touch(tmp_path, "1.png")
    (tmp_path / "sheet.csv").write_text("path,label,groups\n1.png,a,p1")
    assert "Did you mean 'group'?" in read_dataset(tmp_path / "sheet.csv").warnings[0]


def test_groups_from_names(tmp_path):
    touch(tmp_path, "a/p01_x.png", "b/p02_y.png")
    dataset = read_dataset(tmp_path)
    assert [s.group for s in dataset.grouped_by(re.compile(r"p(\d+)")).samples] == ["01", "02"]
    with pytest.raises(InputError, match=r"no group in b/p02_y\.png"):
        dataset.grouped_by(re.compile("x"))

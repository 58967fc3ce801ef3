import csv
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.data.tables.spreadsheet import find_table
from evoweight.support.csv_text import escape
from evoweight.support.errors import InputError


def read_dataset(path, **settings):
    return read_data(path, DataSettings(path=str(path), **settings))[0]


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
    assert all(name.removesuffix("/1.png") in str(dataset.warnings[0]) for name in litter)


def test_train_and_test_folders_give_the_split(tmp_path):
    touch(tmp_path, "Train/a/1.png", "test/a/2.png")
    assert [(s.label, s.side) for s in read_dataset(tmp_path).samples] == [("a", "train"), ("a", "test")]
    touch(tmp_path, "val/a/3.png")
    assert [s.side for s in read_dataset(tmp_path).samples] == ["train", "test", "train"]
    touch(tmp_path, "more/a/3.png")
    with pytest.raises(InputError, match="also more"):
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
        "2.png,a,",
        "3.png,a,trian",
        "1.png,b,test",
    ]
    (tmp_path / "sheet.csv").write_text("\n".join(rows))
    problems = "\n".join(read_dataset(tmp_path / "sheet.csv").problems)
    for expected in (
        "row 3: no such file",
        "row 4: 'split' is empty",
        "row 5: 'split'",
        "row 6: 1.png is listed",
    ):
        assert expected in problems


def test_a_column_of_sites_is_pointed_out(tmp_path):
    touch(tmp_path, "1.png")
    (tmp_path / "sheet.csv").write_text("path,label,Site\n1.png,a,p1")
    assert "set 'columns.group' to it" in str(read_dataset(tmp_path / "sheet.csv").warnings[0])


def test_both_forms_of_an_accent_are_one_label(tmp_path):
    touch(tmp_path, "train/caf\u00e9/1.png", "test/cafe\u0301/2.png")
    assert {sample.label for sample in read_dataset(tmp_path).samples} == {"caf\u00e9"}


def test_a_file_name_in_another_encoding_is_named(tmp_path):
    touch(tmp_path, "a/1.png", "a/caf\udce9.png")
    assert r"caf\xe9.png': its name is not UTF-8" in read_dataset(tmp_path).problems[0]


def test_groups_from_names(tmp_path):
    touch(tmp_path, "a/p01_x.png", "b/p02_y.png")
    dataset = read_dataset(tmp_path)
    assert [s.group for s in dataset.grouped_by(re.compile(r"p(\d+)")).samples] == ["01", "02"]
    with pytest.raises(InputError, match=r"no group in b/p02_y\.png"):
        dataset.grouped_by(re.compile("x"))


def test_a_workbook_with_headers_of_its_own(tmp_path):
    touch(tmp_path, "1.png", "2.png")
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (
        ["Biopsies"],
        [],
        [None, "File  name", "Grade", "Patient ID"],
        [None, "1.png", 2.0, 7],
        [],
        [None, "2.png", "2b", 12],
    ):
        sheet.append(row)
    sheet["D4"].number_format = "000"
    book.save(tmp_path / "sheet.xlsx")
    columns = {"path": "file name", "label": "grade"}
    assert read_dataset(tmp_path / "sheet.xlsx", columns=columns).samples[0].further == (
        ("Patient ID", "007"),
    )
    dataset = read_dataset(tmp_path / "sheet.xlsx", columns=columns | {"group": "patient_id"})
    assert described(dataset) == [("1.png", "2", "007", None), ("2.png", "2b", "12", None)]
    with pytest.raises(InputError, match="Did you mean 'Patient ID'"):
        read_dataset(tmp_path / "sheet.xlsx", columns=columns | {"group": "patient"})


cells = st.text("ab7é漢,;|\t\"'=-. \n", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(
    st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.lists(st.sampled_from([[], ["A title"], ["", ""]]), max_size=3),
)
def test_any_table_reads_back_as_it_was_written(tmp_path_factory, rows, separator, encoding, newline, above):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(
            file,
            delimiter=separator,
            lineterminator=newline,
            quoting=csv.QUOTE_ALL if newline == "\r" else csv.QUOTE_MINIMAL,
        )
        writer.writerows([*above, [" Path", "LABEL "], *([escape(cell) for cell in row] for row in rows), []])
    table = find_table(path, lambda header: header == ["path", "label"])
    assert table.rows == list(enumerate(rows, len(above) + 2))


@given(
    st.binary(max_size=60)
    | st.text('path,label\n;"1:.\0', max_size=40).map(lambda text: b"a,label\n" + text.encode())
)
def test_any_bytes_are_read_or_refused_with_a_message(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "bytes.csv"
    path.write_bytes(content)
    try:
        dataset = read_dataset(path)
    except InputError as error:
        assert "bytes.csv" in str(error)
    else:
        assert dataset.samples or dataset.problems


def test_masks_in_a_sheet(tmp_path):
    for name in ("a.png", "b.png", "m1.png", "m2.png"):
        (tmp_path / name).touch()
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("Path;Label;MASK \na.png;x;m1.png\na.png;y;m2.png\nb.png;x;\nb.png;y;m3.png\n")
    found, _ = read_data(sheet, DataSettings(path=str(sheet)))
    assert [sample.name for sample in found.samples] == ["a.png[m1.png]", "a.png[m2.png]", "b.png"]
    assert [sample.source.mask for sample in found.samples] == [
        tmp_path / "m1.png",
        tmp_path / "m2.png",
        None,
    ]
    assert found.problems == (f"{sheet}, row 5: no such mask: m3.png",)
    assert "no mask, which may betray a class: b.png" in " ".join(map(str, found.warnings))
    sheet.write_text("path,label,mask\na.png,x,worn\nb.png,y,\n")
    found, _ = read_data(sheet, DataSettings(path=str(sheet)))
    assert (found.problems, [sample.source.mask for sample in found.samples]) == ((), [None, None])

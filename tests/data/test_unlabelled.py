import pandas as pd
import pytest

from evoweight.data.contents import read_samples
from evoweight.data.settings import DataSettings
from evoweight.support.errors import InputError

TABLE = pd.DataFrame(
    {
        "sample": [f"s{at}" for at in range(12)],
        "group": [f"g{at // 2}" for at in range(12)],
        "size": [1.5 + at % 5 for at in range(12)],
        "label": ["well", "ill"] * 3 + ["well"] + [""] * 5,
        "split": ["train"] * 4 + ["test"] * 3 + [""] * 5,
    }
)


def surveyed(folder, table=TABLE, given=None):
    table.to_csv(folder / "table.csv", index=False)
    (folder / "given.csv").write_text(given or "")
    sheets = str(folder / "given.csv") if given else ()
    return read_samples(
        DataSettings(path=str(folder / "table.csv"), further_labels=sheets), dict, folder, None, "table"
    )[0]


def test_rows_without_a_label_are_set_aside(tmp_path):
    survey = surveyed(tmp_path)
    assert [each.name for each in survey.unlabelled] == [f"s{at}" for at in range(7, 12)]
    assert (
        len(survey.findings) == 7
        and not survey.problems
        and "5 sample(s) have no label" in str(survey.warnings)
    )


def test_test_rows_without_labels_leave_no_split(tmp_path):
    survey = surveyed(tmp_path, TABLE.assign(split=["train"] * 7 + ["test"] * 5))
    assert {each.side for each in survey.findings} == {None}


def test_labels_are_given_back_as_people_type_them(tmp_path):
    survey = surveyed(tmp_path, given="My labels\n\nSample;Label\ns7;ILL \ns8;\ng5;well\ns0;well\n")
    labelled = {each.name: (each.label, each.side) for each in survey.findings}
    assert [labelled[name] for name in ("s7", "s10", "s11")] == [
        ("ill", "test"),
        ("well", "train"),
        ("well", "train"),
    ]
    assert [each.name for each in survey.unlabelled] == ["s8", "s9"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("sample,label\ns99,ill\n", "given.csv, row 2: the data has no sample 's99'"),
        ("sample,label\n,ill\n", "given.csv, row 2: the data has no sample ''"),
        ("sample,label\ns0,ill\n", "row 2: s0 has the label 'well' already, not 'ill'"),
        ("sample,label\ns8,ill\ns8,well\n", "row 3: s8 has the label 'ill' already"),
        ("sample,label\ns8,\n", "its column 'label' is empty"),
        ("name,class\ns8,ill\n", "no header row with the columns 'sample' and 'label'"),
    ],
)
def test_a_wrong_sheet_of_labels_is_refused(tmp_path, given, message):
    with pytest.raises(InputError, match=message):
        surveyed(tmp_path, given=given)


def test_merged_cells_are_not_taken_for_rows_without_a_label(tmp_path):
    with pytest.raises(InputError, match="If cells are merged"):
        surveyed(tmp_path, TABLE.assign(label=["ill", *[""] * 5, "well", *[""] * 5]))

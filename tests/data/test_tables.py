import numpy as np
import pytest

from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.data.tables.feature_tables import ImportedTable, read_like
from evoweight.support.errors import InputError

ROWS = [
    [f"{at * 1.5 - 9:g}", "red" if at % 3 else "blue", "?" if at == 2 else f"{at % 5}", "ab"[at % 2]]
    for at in range(12)
]
HEADER = ["size", "colour", "legs", "label"]


def written(path, rows, separator=","):
    path.write_text("".join(separator.join(row) + "\n" for row in rows))
    return path


def read(path, **settings):
    return read_data(path, DataSettings(path=str(path), **settings))


@pytest.mark.parametrize(
    ("rows", "separator"),
    [
        ([HEADER, *ROWS], ","),
        (ROWS, ","),
        (ROWS, "  "),
        ([["My table"], [], ["Size", "Colour", "Legs", "Species"], *ROWS], "\t"),
        ([["My table", "", "", ""], HEADER, *ROWS], ","),
        ([[cell.replace(".", ",") for cell in row] for row in ROWS], ";"),
        ([[str(100_000 + 7 * at), *row] for at, row in enumerate(ROWS)], ","),
        ([[row[3], row[1], row[2], row[0]] for row in ROWS], ","),
    ],
)
def test_one_table_in_many_forms(tmp_path, rows, separator):
    dataset, table = read(written(tmp_path / "t.txt", rows, separator))
    assert (dataset.problems, [sample.label for sample in dataset.samples]) == ((), list("ab" * 6))
    assert sorted(map(str, table.values[2])) == ["-6.0", "nan", "red"]
    assert sorted(map(str, table.values[3])) == ["-4.5", "3.0", "blue"]


def test_an_ambiguous_label_is_never_guessed(tmp_path):
    path = written(tmp_path / "t.csv", [[str(at % 2), f"{at / 3}", str(at // 6)] for at in range(12)])
    with pytest.raises(InputError, match=r"both the columns '1' and '3'.*columns\.label"):
        read(path)
    for label, expected in (("first", "01" * 6), (3, "0" * 6 + "1" * 6)):
        assert "".join(sample.label for sample in read(path, columns={"label": label})[0].samples) == expected


def test_a_typo_does_not_make_a_column_categorical(tmp_path):
    path = written(tmp_path / "t.csv", [HEADER, *ROWS, ["1O", "red", "1", "a"]])
    assert "row 14, column 'size': '1O' is not a number" in read(path)[0].problems[0]
    assert read(path, table={"categorical": ["legs"], "ignore": ["size"]})[1].values[-1].tolist() == [
        "red",
        "1",
    ]


def test_a_short_row_and_a_row_counter_are_refused(tmp_path):
    with pytest.raises(InputError, match="row 13"):
        read(written(tmp_path / "t.dat", [*ROWS, ["1", "red", "a"]], " "))
    counted = [["x", "n", "label"], *([row[0], str(at), row[3]] for at, row in enumerate(ROWS))]
    assert "'n' just names or numbers the rows" in read(written(tmp_path / "t.csv", counted))[0].problems[0]


def test_new_rows_are_matched_by_header_or_by_place(tmp_path):
    _, headed = read(written(tmp_path / "a.csv", [HEADER, *ROWS]))
    _, bare = read(written(tmp_path / "b.csv", ROWS))
    shuffled = written(tmp_path / "c.csv", [["Legs", "size", "colour"], ["0", "-9", "blue"]])
    unlabelled = written(tmp_path / "d.csv", [ROWS[0][:3]])
    for path, table in ((shuffled, headed), (unlabelled, bare)):
        assert read_like(path, table.form).values.tolist() == [[-9, "blue", 0]]
    with pytest.raises(InputError, match="lacks the model's column legs"):
        read_like(written(tmp_path / "e.csv", [HEADER[:2], ["1", "red"]]), headed.form)


def test_the_uci_tables_load_as_they_are(real_data):
    found = {}
    for path in (real_data / "uci").iterdir():
        dataset, table = read(path)
        assert isinstance(table, ImportedTable)
        assert not dataset.problems
        found[path.name[:5]] = (
            *table.values.shape,
            min(np.unique([s.label for s in dataset.samples], return_counts=True)[1]),
        )
    assert found == {
        "austr": (690, 14, 307),
        "breas": (699, 9, 241),
        "haber": (306, 3, 81),
        "heart": (270, 13, 120),
        "house": (435, 16, 168),
        "ionos": (351, 34, 126),
        "pima-": (768, 8, 268),
        "sonar": (208, 60, 97),
        "trans": (748, 4, 178),
    }

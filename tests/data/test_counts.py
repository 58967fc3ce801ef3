import h5py
import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file

from evoweight.data.layout import Layout
from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.data.splits import Splits
from evoweight.encoders.features import Features, write_features
from evoweight.support.errors import InputError

COUNTS = np.array([[1, 0, 2.5], [0, 3, 0], [4, 0, 1200], [0, 5, 6]])
LABELS = np.array([1, 2, 1, 2])


def read(path, **settings):
    return read_data(path, DataSettings(path=str(path), **settings))


def as_v73(path, matrix):
    """As MATLAB lays it out: HDF5 behind a header of 512 bytes, with transposed arrays."""
    with h5py.File(path, "w", userblock_size=512) as file:
        file["y"] = LABELS[None].astype(float)
        if sparse.issparse(matrix):
            file.create_group("X").update(
                data=matrix.data, ir=matrix.indices.astype("u8"), jc=matrix.indptr.astype("u8")
            )
            file["X"].attrs["MATLAB_sparse"] = np.uint64(len(LABELS))
        else:
            file["X"] = matrix.T
        for variable in file.values():
            variable.attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def as_workbook(path):
    book = openpyxl.Workbook()
    for row in (["x", "y", "z", "Label"], *np.column_stack([COUNTS, LABELS]).tolist()):
        book.active.append(row)
    book.save(path)


def as_sparse_npz(path):
    sparse.save_npz(path, sparse.coo_array(COUNTS))
    np.savez(path, **np.load(path), labels=LABELS)


def as_ours(path):
    splits = Splits(list("abcd"), list("1212"), [""] * 4, {"0": {"train": [0, 1], "test": [2, 3]}})
    write_features(path, {}, Features(sparse.csr_array(COUNTS), Layout(3)), splits, "0")


WRITERS = {
    "plain.csv": lambda p: p.write_text("label,x,y,z\n1,1,0,2.5\n2,0,3,0\n1,4,0,1200\n2,0,5,6\n"),
    "pandas.tsv": lambda p: p.write_text(
        "\tx\ty\tz\tlabel\n0\t1\t0\t2.5\t1\n1\t0\t3\t0\t2\n2\t4\t0\t1.2e3\t1\n3\t0\t5\t6\t2"
    ),
    "german.csv": lambda p: p.write_text(
        "Zählung\n\nID;Label;x;y;z;\na;1;1;0;2,5;\nb;2;0;3;0;\n;;;;;\nc;1;4;0;1.200;\nd;2;0;5;6;\n"
    ),
    "book.xlsx": as_workbook,
    "dense.npz": lambda p: np.savez(p, counts=COUNTS, labels=LABELS.astype(bytes)),
    "sparse.npz": as_sparse_npz,
    "v5.mat": lambda p: io.savemat(p, {"X": COUNTS, "y": LABELS.astype(float)}),
    "v5-sparse-cells.MAT": lambda p: io.savemat(
        p, {"fea": sparse.csc_array(COUNTS), "gnd": LABELS.astype(str).astype(object)}, appendmat=False
    ),
    "v5-by-columns.mat": lambda p: io.savemat(p, {"hists": COUNTS.T, "labels": LABELS}),
    "v73.mat": lambda p: as_v73(p, COUNTS),
    "v73-sparse.mat": lambda p: as_v73(p, sparse.csc_array(COUNTS)),
    "one-based.txt": lambda p: dump_svmlight_file(COUNTS, LABELS, str(p), zero_based=False, comment="mine"),
    "zero-based.svm": lambda p: dump_svmlight_file(COUNTS, LABELS, str(p)),
    "ours.h5": as_ours,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_counts(tmp_path, name):
    WRITERS[name](tmp_path / name)
    dataset, imported = read(tmp_path / name)
    np.testing.assert_array_equal(imported.values.toarray(), COUNTS)
    assert ([sample.label for sample in dataset.samples], dataset.problems) == (list("1212"), ())


@pytest.mark.parametrize("name", ["dense.npz", "v5.mat", "v73.mat", "ours.h5", "book.xlsx"])
def test_a_cut_file_is_named(tmp_path, name):
    WRITERS[name](tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:200])
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)


def test_labels_may_come_in_a_sheet_of_their_own(tmp_path):
    sparse.save_npz(tmp_path / "counts.npz", sparse.csr_array(COUNTS))
    with pytest.raises(InputError, match="holds no 'labels'"):
        read(tmp_path / "counts.npz")
    (tmp_path / "labels.csv").write_text("label\na\nb\na\nb\n")
    dataset, _ = read(tmp_path / "counts.npz", labels=str(tmp_path / "labels.csv"))
    assert [sample.label for sample in dataset.samples] == list("abab")
    (tmp_path / "labels.csv").write_text("label\na\nb\na\n")
    with pytest.raises(InputError, match="4 rows of counts, but 3 of 'label'"):
        read(tmp_path / "counts.npz", labels=str(tmp_path / "labels.csv"))


def test_bad_counts_are_refused_by_cell(tmp_path):
    (tmp_path / "a.csv").write_text("label,x,y\na,1,-2\n\nb,,3\nc,many,NA\n")
    problems = "\n".join(read(tmp_path / "a.csv")[0].problems)
    for expected in (
        "row 2, column 'y': -2 is not a count",
        "row 4, column 'x': the count is missing",
        "row 5, column 'x': 'many' is not a number",
        "row 5, column 'y': the count is missing",
    ):
        assert expected in problems
    np.savez(tmp_path / "a.npz", X=[[1, 2], [3, np.inf], [0, 0]], y=[0, 1, 0])
    assert "row 2, column 2: inf is not a count" in read(tmp_path / "a.npz")[0].problems[0]


def test_a_doubtful_number_is_not_guessed_at(tmp_path):
    (tmp_path / "a.csv").write_text("label;x\na;7\nb;1,234\n")
    with pytest.raises(InputError, match=r"row 3: '1,234' may be .* Set 'decimal'"):
        read(tmp_path / "a.csv")
    assert [read(tmp_path / "a.csv", decimal=mark)[1].values[1, 0] for mark in ",."] == [1.234, 1234]


@given(
    st.lists(st.integers(0, 10**8), min_size=1, max_size=4),
    st.sampled_from([(".", ""), (",", ""), (".", ","), (",", "."), (",", " ")]),
)
def test_numbers_in_any_locale(tmp_path_factory, cents, marks):
    path = tmp_path_factory.getbasetemp() / "locale.csv"
    texts = [f"{amount / 100:,.2f}".translate({ord("."): marks[0], ord(","): marks[1]}) for amount in cents]
    path.write_text("label;x\n" + "".join(f"a;{text}\n" for text in texts))
    assert read(path)[1].values.toarray().ravel().tolist() == [amount / 100 for amount in cents]


def test_a_column_of_row_numbers_is_not_taken_for_a_term(tmp_path):
    (tmp_path / "a.csv").write_text("label,x,No.\n" + "".join(f"a,3,{row}\n" for row in range(9)))
    assert read(tmp_path / "a.csv")[1].terms == ["x"]
    (tmp_path / "b.csv").write_text("label,x,y\n" + "".join(f"a,3,{row**2}\n" for row in range(12)))
    assert "'y' just numbers the rows" in read(tmp_path / "b.csv")[0].problems[0]
    assert read(tmp_path / "a.csv", columns={"sample": "No."})[1].terms == ["x"]


def test_pickled_arrays_are_not_opened(tmp_path):
    np.savez(tmp_path / "a.npz", counts=COUNTS, labels=LABELS.astype(object))
    with pytest.raises(InputError, match="astype"):
        read(tmp_path / "a.npz")

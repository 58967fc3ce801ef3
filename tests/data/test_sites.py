"""Further columns: folds by site, few groups, and what betrays a label."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from evoweight.cli import main
from evoweight.data.folds import inner_folds, validation_groups
from evoweight.data.other_predictions import read_predictions
from evoweight.data.splits import Splits
from evoweight.support.errors import InputError

ROWS = np.arange(60)
LABELS = np.array(["a", "b"])[ROWS % 2]


@pytest.fixture
def checked(tmp_path, capsys):
    def check(*arguments, sides=None, suffixes=None, depths=None, **columns):
        rng, names = np.random.default_rng(0), []
        for row in ROWS:
            side, depth = 24 if sides is None else sides[row], "u1" if depths is None else depths[row]
            names.append(f"{row}.{'png' if suffixes is None else suffixes[row]}")
            Image.fromarray(rng.integers(0, 255, (side, side)).astype(depth)).save(tmp_path / names[-1])
        pd.DataFrame({"path": names, "label": LABELS, **columns}).to_csv(tmp_path / "s.csv", index=False)
        status = main(["check", str(tmp_path / "s.csv"), *(f"--set={key}" for key in arguments)])
        return status, "".join(capsys.readouterr())

    return check


def test_what_predicts_the_label_is_named(checked):
    mostly = (LABELS == "a") ^ (ROWS < 10)
    text = checked(
        sides=np.where(mostly, 24, 30),
        suffixes=np.where(mostly, "png", "tif"),
        depths=np.where(mostly, "u1", "u2"),
        age=20 + 30 * mostly + ROWS / 10,
        scanner=np.char.upper(LABELS),
    )[1]
    for what in ("the images' size", "the file type", "the bit depth", "the column 'age'"):
        assert f"{what} predicts the label" in text
    assert "the column 'scanner' is nearly the label itself" in text


def test_innocent_columns_give_no_warning(checked):
    rng = np.random.default_rng(0)
    noise = {"visit": rng.integers(1, 4, 60), "sex": rng.choice(["f", "m"], 60), "age": rng.normal(50, 9, 60)}
    numbers = np.argsort(np.argsort(LABELS, kind="stable"))
    assert "warning" not in checked(sides=rng.integers(24, 30, 60), id=numbers, spot=ROWS // 2, **noise)[1]


def test_a_size_that_parts_training_from_test_rows_is_named(checked):
    text = checked(sides=np.where(ROWS < 40, 24, 30), split=np.where(ROWS < 40, "train", "test"))[1]
    assert "size differs between the training and the test rows (most often 24 x 24 pixels against 30" in text


def test_a_column_gives_the_folds(checked):
    folds = np.array(["10", "2", "1"])[ROWS // 20]
    assert "set 'columns.fold' to it" in checked(fold=folds)[1]
    assert (
        "fold 0 tests on '1', fold 1 tests on '2', fold 2 tests on '10'"
        in checked("columns.fold=Fold", fold=folds)[1]
    )
    status, text = checked("columns.fold=site", site=folds, group=ROWS % 7)
    assert status == 2 and "the given folds divide group 0" in text


@pytest.mark.parametrize(
    ("groups", "said"), [(2, "has to split that group"), (3, "uses 2 or 3 folds"), (5, "uses 4 folds")]
)
def test_folds_adapt_to_few_groups(checked, groups, said):
    status, text = checked(group=ROWS * groups // 60)
    assert status == 0 and said in text
    assert ("each is left out in turn" in text) == (groups < 5)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4)), min_size=1, max_size=12))
def test_inner_folds_always_exist_and_split_only_a_group_that_alone_holds_a_class(pairs):
    labels, given_groups = np.repeat([*pairs, (0, 0), (1, 0)], 2, axis=0).T
    groups = validation_groups(labels, given_groups)
    sole = {min(own) for label in labels if len(own := set(given_groups[labels == label])) == 1}
    folds = inner_folds(labels, groups, 5, 0)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(labels)))
    for train, held in folds:
        assert set(labels[train]) == set(labels)
        assert set(given_groups[train]) & set(given_groups[held]) <= sole


def test_another_tools_predictions_are_matched_by_name(tmp_path):
    names = ["a/1.png", "b/1.png", "b/2.png", "a/3.png"]
    splits = Splits(names, list("abba"), [""] * 4, {"0": {"train": [3], "test": [0, 1, 2]}})

    def read(text):
        (tmp_path / "p.csv").write_text(text)
        return read_predictions(tmp_path / "p.csv", splits)

    found = read(
        "Mine\n\nFile;Label;Predicted;b;a\nC:\\x\\a\\1.png;a;b;0,6;0,4\nb/1.png;b;b;1;0\n2.png;b;a;0;1\n"
    )
    assert found.labels == {"a/1.png": "b", "b/1.png": "b", "b/2.png": "a"}
    assert found.scores["a/1.png"] == [0.4, 0.6]
    for text, message in (
        ("1.png,a", "row 2: '1.png' may be a/1.png, b/1.png"),
        ("2.png,a", "no prediction for the test sample a/1.png, b/1.png"),
        ("2.png,a\nb/2.png,a", "row 3: b/2.png is listed in row 2 too"),
        ("a/1.png,A\nb/1.png,b\n2.png,b", "row 2: there is no class 'A'. Did you mean 'a'"),
    ):
        with pytest.raises(InputError, match=message):
            read(f"sample,predicted\n{text}\n")

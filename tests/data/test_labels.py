import numpy as np
import pandas as pd
import pytest
from experiments import measurements, patients
from hypothesis import given
from hypothesis import strategies as st

from evoweight.data.labels import arranged, in_natural_order, number_strata
from evoweight.data.media.series_archive import read_archive
from evoweight.data.settings import DataSettings
from evoweight.data.survey import survey
from evoweight.support.errors import InputError


def checked(folder, frame, wanted="table", written=None, **keys):
    frame.to_csv(folder / "data.csv", index=False, **written or {})
    settings = DataSettings.parse({"path": str(folder / "data.csv"), **keys})
    return survey(settings, dict, {}, folder, None, wanted, "few")


def labelled(labels):
    return pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(labels)), "label": labels})


AGES = np.random.default_rng(0).normal(50, 8, 600).round().astype(int)


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        (np.tile([0, 0.1, 1, 3, 10, 100], 6), "classes"),
        (np.repeat(np.arange(1, 103), 5), "classes"),
        (np.repeat(np.arange(1000, 1300, 10), 8), "classes"),
        (np.random.default_rng(0).integers(74, 318, 100), "number"),
        (np.random.default_rng(0).normal(size=30).round(2), "number"),
    ],
)
def test_labels_are_classes_unless_they_are_too_many_numbers(tmp_path, labels, kind):
    result = checked(tmp_path, labelled(labels))
    assert (result.outcome["kind"], result.problems) == (kind, [])


def test_whole_numbers_that_may_be_either_stop_until_the_key_settles_it(tmp_path):
    with pytest.raises(
        InputError, match=r"set 'outcome' to number\. If they stand for classes, set it to classes"
    ):
        checked(tmp_path, labelled(AGES))
    assert checked(tmp_path, labelled(AGES), outcome="number").splits.labels == list(map(str, AGES))


def test_decimal_commas_give_the_same_numbers_and_covariates(tmp_path):
    frame, keys = measurements().drop(columns="grade").eval("age = age / 7"), {"covariates": ["AGE", "sex"]}
    clean = checked(tmp_path, frame, "counts", **keys)
    shouted = frame.assign(sex=frame.sex.mask(frame.index % 2 == 0, frame.sex.str.lower()))
    assert checked(tmp_path, shouted, "counts", {"sep": ";", "decimal": ","}, **keys).splits == clean.splits
    assert list(map(float, clean.splits.labels)) == frame.label.tolist()
    assert clean.splits.covariates["AGE"][2:4] == [frame.age[2], None] and clean.design.categories == ("sex",)
    assert clean.columns == 12


@pytest.mark.parametrize("cell", ["NA", "<5", "inf"])
def test_a_label_that_is_no_number_is_named(tmp_path, cell):
    frame = labelled([cell, *np.linspace(1.5, 9, 30).round(2)])
    assert checked(tmp_path, frame).problems == [
        f"the label of 1 is '{cell}', which is no number. Correct it, or remove the sample."
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"outcome": "ordered"}, "List them from lowest to highest in 'order': high, low, middle"),
        ({"order": ["low", "high"]}, "order: it lacks the class 'middle'"),
        ({"positive": ["hihg"]}, "there is no class 'hihg'. Did you mean 'high'"),
        ({"positive": ["low", "middle", "high"]}, "no sample would be negative"),
        ({"sensitivity": 0.9}, "a threshold needs 'positive'"),
        ({"positive": "high", "sensitivity": 95}, "less than 1"),
        ({"positive": [True]}, "in quotes"),
        ({"covariates": ["agee"]}, "Did you mean 'age'"),
    ],
)
def test_keys_that_do_not_fit_the_labels(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        checked(tmp_path, measurements().drop(columns="label").rename(columns={"grade": "label"}), **keys)


def test_names_in_the_config_find_labels_that_are_spelt_otherwise(tmp_path):
    result = checked(tmp_path, labelled(["10.0", "0.10", "3.0"] * 5), outcome="ordered", positive=[3, 10])
    assert (result.outcome["order"], result.outcome["positive"]) == (["0.10", "3.0", "10.0"], ["3.0", "10.0"])


def test_labels_sort_as_people_do():
    assert in_natural_order(["100", "3", "-1", "0.1", "1e1", "0"]) == ["-1", "0", "0.1", "3", "1e1", "100"]
    assert in_natural_order(["10 µM", "0,5 µM", "3 µM", "Control", "b-10", "b-2"]) == [
        *("0,5 µM", "3 µM", "10 µM", "b-2", "b-10", "Control")
    ]
    assert arranged(["a", "b", "c10", "c9"], ["b", "z", "a"]) == ["b", "a", "c9", "c10"]


@given(st.lists(st.floats(-1e6, 1e6), min_size=10, max_size=150))
def test_the_strata_of_numbers_are_even_ranges(values):
    strata = number_strata(values := np.array(values), None)
    assert np.ptp(np.bincount(strata)) <= 1 and np.bincount(strata).min() >= 5
    assert all(values[strata == at].max() <= values[strata == at + 1].min() for at in range(strata.max()))


def test_a_unit_needs_groups_that_have_one_label(tmp_path):
    frame = patients()
    assert (
        "have no groups"
        in checked(tmp_path, frame.drop(columns=["group", "sample"]), unit="group").problems[0]
    )
    frame.loc[0, "label"] = "ill"
    assert "differ in their labels: s0p0 (ill, normal)" in checked(tmp_path, frame, unit="group").problems[0]


def test_patients_that_a_copy_joins_in_the_split_keep_their_own_answers(tmp_path):
    frame = patients()
    frame.iloc[7, :12] = frame.iloc[1, :12]
    splits = checked(tmp_path, frame, unit="group").splits.by_unit()
    assert (splits.samples[:2], splits.labels[:2]) == (["s0p0", "s0p1"], ["normal", "ill"])
    assert splits.groups[0] == splits.groups[1] != splits.groups[2]


def test_series_with_numbers_to_predict(tmp_path):
    (file := tmp_path / "fat.ts").write_text("@targetLabel true\n@data\n1,2,3:22.5\n2,3,5:4\n")
    assert [(series.label, series.values.ravel().tolist()) for series in read_archive(file)] == [
        ("22.5", [1, 2, 3]),
        ("4", [2, 3, 5]),
    ]

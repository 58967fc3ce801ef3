from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from evoweight.data.checks import duplicate_warnings, split_warnings
from evoweight.data.dataset import Sample
from evoweight.data.folds import lenient_folds
from evoweight.data.splits import Splits, SplitSettings, split_samples
from evoweight.support.errors import InputError, Notice


def samples(labels, groups=None, sides=None):
    columns = zip(labels, groups or [""] * len(labels), sides or [None] * len(labels), strict=True)
    return [Sample(str(at), Path(), *row) for at, row in enumerate(columns)]


@pytest.mark.parametrize(
    ("settings", "train", "test"),
    [
        ({"train_per_class": 4}, {"a": 4, "b": 4}, {"a": 6, "b": 16}),
        ({"train_per_class": 4, "test_per_class": 8}, {"a": 4, "b": 4}, {"a": 6, "b": 8}),
        ({"train_fraction": 0.9}, {"a": 9, "b": 18}, {"a": 1, "b": 2}),
        ({}, {"a": 8, "b": 16}, {"a": 2, "b": 4}),
    ],
)
def test_splits_are_stratified(settings, train, test):
    labels = np.array(list("a" * 10 + "b" * 20))
    for fold in split_samples(samples(labels), SplitSettings(**settings)):
        assert [Counter(labels[rows]) for rows in fold] == [train, test]


@given(
    st.sampled_from([{"folds": 3}, {"train_fraction": 0.6}, {"train_per_class": 8}]),
    st.lists(st.sampled_from("pqrstuvw"), min_size=24, max_size=24),
    st.integers(0, 100),
)
def test_no_group_spans_a_split(settings, more_groups, seed):
    groups = np.array(list("ppqqrrssttuuvvww") + more_groups)
    for train, test in split_samples(samples("ab" * 20, list(groups)), SplitSettings(**settings, seed=seed)):
        assert not set(groups[train]) & set(groups[test])
        assert sorted([*train, *test]) == list(range(40))


@pytest.mark.parametrize(
    ("given_samples", "message"),
    [
        (samples("aaaaaa"), "only one class, 'a'"),
        (samples("aaaaabbb"), r"5 folds: class 'b' has 3\. Set 'split.folds' to 3"),
        (samples("ab" * 5, list("pzqzrzsztz")), "class 'b' has only one"),
        (samples("abab", list("pqpr"), ["train"] * 2 + ["test"] * 2), "group p on both sides"),
        (samples("abab", None, ["train"] * 4), "no test samples"),
    ],
)
def test_infeasible_splits_say_why(given_samples, message):
    with pytest.raises(InputError, match=message):
        split_samples(given_samples, SplitSettings())


def test_four_groups_get_four_folds_unless_five_are_asked_for():
    four = samples("ab" * 8, list("ppqqrrss" * 2))
    assert sorted(len(test) for _, test in split_samples(four, SplitSettings())) == [4] * 4
    with pytest.raises(InputError, match="too few groups for 5 folds: there are 4"):
        split_samples(four, SplitSettings(folds=5))


def test_leaks_and_absent_classes_are_reported():
    found = samples("abab")
    splits = Splits(list("0123"), list("abab"), [""] * 4, {"0": {"train": [0, 1, 3], "test": [2]}})
    copies, none = (list(map(str, duplicate_warnings(sets, found, splits))) for sets in ([[0, 2]], []))
    assert "both training and test rows, which inflates the scores: 0 = 2" in copies[1]
    assert none == []
    assert split_warnings(splits) == [Notice("fold 0 has no test sample of class b")]


@given(st.lists(st.sampled_from("cab"), min_size=15, max_size=60), st.integers(2, 5), st.integers(0, 9))
@pytest.mark.filterwarnings("ignore:The least populated")
def test_folds_without_groups_are_those_of_scikit_learn(labels, k, seed):
    theirs = StratifiedKFold(k, shuffle=True, random_state=seed).split(labels, labels)
    np.testing.assert_equal(
        lenient_folds(np.unique(labels, return_inverse=True)[1], None, k, seed), list(theirs)
    )


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 11)), min_size=30, max_size=60), st.integers(0, 9)
)
@pytest.mark.filterwarnings("ignore:The least populated")
def test_folds_with_groups_are_those_of_scikit_learn(rows, seed):
    pytest.importorskip("sklearn", "1.8", "earlier versions lose the classes' balance when they shuffle")
    labels, groups = np.transpose([*rows, (0, 0), (1, 1), (2, 2)])
    theirs = StratifiedGroupKFold(3, shuffle=True, random_state=seed).split(labels, labels, groups)
    np.testing.assert_equal(lenient_folds(labels, groups, 3, seed), [fold for fold in theirs if len(fold[1])])


def folds_by_name(names, settings, groups=None):
    found = [Sample(str(n), Path(), "abc"[n % 3], (groups and groups(n)) or "") for n in names]
    folds = split_samples(found, settings)
    return {names[row]: at for at, (_, test) in enumerate(folds) for row in test}


@pytest.mark.parametrize("seed", range(5))
def test_new_samples_move_only_those_at_a_cut(seed):
    before, after = (folds_by_name(range(count), SplitSettings(seed=seed)) for count in (252, 272))
    assert sum(before[name] != after[name] for name in before) <= 20
    for label in range(3):
        assert np.ptp(np.bincount([fold for name, fold in after.items() if name % 3 == label])) <= 1


def test_new_samples_of_known_groups_move_none():
    before, after = (folds_by_name(range(n), SplitSettings(), lambda n: f"p{n % 30}") for n in (300, 340))
    assert before.items() <= after.items()


def test_new_samples_leave_a_hold_out_nearly_as_it_was():
    before, after = (folds_by_name(range(n), SplitSettings(train_fraction=0.5)) for n in (252, 272))
    assert len(before.keys() ^ {name for name in after if name < 252}) <= 6


def test_folds_do_not_follow_from_the_order_of_the_samples():
    assert folds_by_name(range(60), SplitSettings()) == folds_by_name(range(59, -1, -1), SplitSettings())

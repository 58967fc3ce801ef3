import pandas as pd
import pytest
from made_up_study import SECRET

from evoweight.descriptors.deep import Deep
from evoweight.encoders.channel import Channel
from evoweight.report.earlier_tables import without_names
from evoweight.report.privacy import numbered
from evoweight.report.tables.typesetting import tables_of
from evoweight.workflow.study_facts import _without_paths


@pytest.mark.parametrize(
    ("warning", "shown"),
    [
        ("2 set(s) of identical samples: /home/ann/a.png = b.png, P7 = P8", "2 set(s) of identical samples"),
        ("ann's list.csv: some samples have no mask: P7, P8", "some samples have no mask"),
        ("ignored, as no sample (2 .txt): ann/a.txt", "ignored, as no sample (2 .txt)"),
        ("3 sample(s) have m/s as their unit: P7", "3 sample(s) have m/s as their unit"),
        ("too small for mine.words:dots: P7", "too small for mine.words:dots"),
        ("in the transfer table, ann.csv: a row is blank: P7", "in the transfer table, a row is blank"),
        ("Ann Lee/ has no class folders, so no labels", "a folder has no class folders, so no labels"),
        ("ann lee.mat has one column a label", "the file has one column a label"),
        ("the vocabulary of ann.h5 has seen the samples", "the vocabulary of the file has seen the samples"),
        ("t.csv: the id 'P7' repeats. Set 'columns.group'.", "an id repeats. Set 'columns.group'."),
        (
            "t.csv: the column 'who' is read as categories, such as 'Ann'. If",
            "the column 'who' is read as categories",
        ),
        (
            "'Ann' and 'ann' count as different groups",
            "some groups differ only in spelling, and count as different groups",
        ),
    ],
)
def test_a_warning_of_an_earlier_version_keeps_what_is_wrong_and_loses_its_names(warning, shown):
    assert without_names(warning) == shown


def test_the_key_gives_back_each_name_that_the_tables_have_lost(stored_study):
    stored = stored_study(1, 3)
    neutral, key = numbered(stored)
    assert SECRET in str(tables_of(stored)) and SECRET not in str(tables_of(neutral))
    names = key.set_index(["column", "number"]).name
    assert list(names["sample"][neutral["mistakes"]["sample"]]) == list(stored["mistakes"]["sample"])
    assert list(names["site"][neutral["strata"].value]) == list(stored["strata"].value)
    pd.testing.assert_series_equal(neutral["strata"].estimate, stored["strata"].estimate)


def test_a_network_in_a_folder_is_described_without_its_path():
    channel = Channel.of({"kind": "deep", "network": "/home/ann/nets/small"})
    shared = _without_paths(channel)
    assert "network small at" in shared.sentence and "home" not in str(shared.flat)
    assert _without_paths(Channel.of({"kind": "deep"})).descriptor == Deep()

import pandas as pd
import pytest

from evoweight.evaluation.results import KEY_COLUMNS
from evoweight.report.stored import Stored, table_of
from evoweight.report.tables import formula_parts

SEARCHES = [
    ("0.7 sift: byword(RES) | 0.3 ltp: gaussian(sqrt(TF))", 0.8, ""),
    ("0.6 sift: byword(root(RES)) | 0.4 ltp: TF^0.2", 0.9, ""),
    ("1 sift: byword(root(RES1))", 0.7, ""),
    ("0.5 sift: root(RES) | 0.5 lpq: gaussian(sqrt(TF))", 0.6, "plain-sum"),
]


@pytest.fixture
def stored():
    keys = [
        dict(zip(KEY_COLUMNS, ("d", "auto", "best", "", str(seed), "0"), strict=True)) for seed in range(4)
    ]
    names = ("formula", "validation_f1", "fallback")
    rows = [key | dict(zip(names, own, strict=True)) for key, own in zip(keys, SEARCHES, strict=True)]
    parts = [keys[1] | {"part": 1, "share": 0.4, "fitness_cost": 0.021, "f1_cost": 0.013}]
    return Stored(
        formulas=table_of("formulas", rows),
        searches=table_of("searches", rows),
        parts=table_of("parts", parts),
        about=table_of("about", []),
    )


def test_the_parts_are_those_of_the_seed_that_validated_best(stored):
    table = formula_parts.formula_parts(stored)
    found = pd.DataFrame(table.rows, columns=table.header)
    assert list(found.formula) == ["byword(root(RES))", "TF^0.2"]
    assert list(found.iloc[1])[1:7] == [
        *("ltp", "search", "40", "2.1", "1.3"),
        "Takes each value of the channel; raises to the power 0.2.",
    ]


def test_agreement_counts_only_searches_that_evolved_a_formula(stored):
    (row,) = formula_parts.agreement(stored).rows
    assert row[3:] == ["3 of 4", "sift, byword", "ltp (2), RES (2), TF (2), root (2)"]


def test_every_symbol_of_every_seed_is_defined(stored):
    defined = {row[0] for row in formula_parts.symbols(stored).rows}
    assert defined == {"sift", "ltp", "lpq", "byword", "root", "sqrt", "gaussian", "RES", "RES1", "TF"}

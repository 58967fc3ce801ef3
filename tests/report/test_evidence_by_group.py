import numpy as np

from evoweight.evaluation.results import Result
from evoweight.evaluation.scores import Scores
from evoweight.report.evidence import Context, of_leaders
from evoweight.report.stored import Stored, table_of
from evoweight.report.tables.evidence import performance

KEY = {"dataset": "d", "features": "f", "method": "tf", "preset": "", "seed": "", "fold": "0"}


def evidence(groups, truth, context):
    scores = Scores(
        np.eye(2)[truth],
        np.arange(2).astype(str),
        np.arange(len(truth)),
        groups.astype(str),
        truth.astype(str),
        {},
    )
    tables = of_leaders([Result(KEY, scores)], {("d", "f", "tf", ""): [scores]}, {"d": context}, [], 0)
    return Stored(tables, scores=table_of("scores", [KEY]), about=table_of("about", []))


def test_groups_with_one_label_are_scored_and_the_others_are_counted():
    groups = np.arange(40) // 4
    truth = np.where(np.arange(40) == 0, 1, groups % 2)
    table = performance(evidence(groups, truth, Context()))
    assert [row[3] for row in table.rows] == ["samples", "groups"]
    assert "1 of 10 groups have mixed labels" in table.caption


def test_copies_and_groups_of_one_get_no_scores_of_their_own():
    for groups, context in (np.arange(40) // 4, Context(groups_are_copies=True)), (np.arange(40), Context()):
        tables = evidence(groups, groups % 2, context)
        assert set(tables["estimates"].level) == {"samples"} and tables["strata"].empty

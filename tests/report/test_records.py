import numpy as np

from evoweight.evaluation.results import Result
from evoweight.evaluation.scores import Scores
from evoweight.report.records import of_results
from evoweight.report.stored import table_of


def result(dataset, truth):
    """Two groups of two samples. One sample of the first group leans to the other class."""
    key = {"dataset": dataset, "features": "f", "method": "tf", "preset": "", "seed": "", "fold": "3"}
    scores = np.array([[3, 0], [0, 1], [0, 2], [0, 2]], float)
    texts = (np.array(list(letters)) for letters in ("ab", "1234", "gghh", truth))
    return Result(key, Scores(scores, *texts, {"formula": "TF", "c": 1, "validation_f1": 1}))


def test_only_groups_with_one_label_are_classified():
    rows = of_results([result("pure", "aabb"), result("mixed", "abbb"), result("all", "abab")], [])
    scores, predictions = (table_of(name, rows[name]) for name in ("group_scores", "group_predictions"))
    assert scores[["dataset", "macro_f1", "groups", "mixed_groups"]].fillna(-1).to_numpy().tolist() == [
        ["pure", 1, 2, 0],
        ["mixed", 1, 1, 1],
        ["all", -1, 0, 2],
    ]
    assert predictions[["group", "samples", "accuracy", "truth", "predicted"]][:4].to_numpy().tolist() == [
        ["g", 2, 0.5, "a", "a"],
        ["h", 2, 1, "b", "b"],
        ["g", 2, 1, "", ""],
        ["h", 2, 1, "b", "b"],
    ]

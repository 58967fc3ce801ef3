"""Each method's scores under the names that the tables use."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from evoweight.evaluation.scores_file import Scores

KEY_COLUMNS = ["dataset", "features", "method", "preset", "seed", "fold"]
BEST_STANDARD, EVOLVED = "best-standard", "evolved"

Key = dict[str, str]


class Result(NamedTuple):
    key: Key
    scores: Scores


def with_best_standard(results: Sequence[Result], standard: Collection[str]) -> list[Result]:
    """Add, for each fold, the standard scheme that validated best on training rows. Ties go to the first."""
    rivals = defaultdict(list)
    for result in results:
        if result.key["method"] in standard:
            rivals[result.key["dataset"], result.key["features"], result.key["fold"]].append(result)
    winners = (max(of_fold, key=lambda r: r.scores.learned["validation_f1"]) for of_fold in rivals.values())
    best = [Result(winner.key | {"method": BEST_STANDARD}, winner.scores) for winner in winners]
    fixed = [result for result in results if result.key["method"] != EVOLVED]
    return fixed + best + [result for result in results if result.key["method"] == EVOLVED]

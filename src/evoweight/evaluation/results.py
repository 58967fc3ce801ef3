"""Each method's scores under the names that the tables use.

Every job on a cluster imports this through the rules, so it loads neither NumPy nor h5py.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from evoweight.evaluation.scores import Scores

KEY_COLUMNS = ["dataset", "features", "method", "preset", "seed", "fold"]
BEST_STANDARD, EVOLVED, FUSED = "best-standard", "evolved", "fused"
POOLED_SVM, NEAREST_NEIGHBOUR = "pooled-svm", "1-nn"
AUTO, BEST, PLAIN_SUM, SIMPLE, CHANCE = "auto", "best", "plain-sum", "simple", "chance"
RANDOM_SEARCH, FIXED_RECIPE = CONTROLS = "random-search", "fixed-recipe"
COLUMNS_ONLY, MEDIAN, RULE = "columns-only", "median", "rule"
EARLY = "early"
"""The curve of the score against the share of each sequence that is seen."""
SAVED = "model"
"""A saved model other than `best`, on a new cohort."""
_LEADING = (BEST, FUSED, EVOLVED, BEST_STANDARD, POOLED_SVM, NEAREST_NEIGHBOUR, "ensemble", "e4", "svm")

Key = dict[str, str]
Search = tuple[Key, dict[str, Any]]
"""A search's key, and the content of its formula file."""


def leaders(keys: Iterable[Mapping[str, str]]) -> dict[str, Mapping[str, str]]:
    """For each data set, the key of the method that stands for it. It goes by name, never by a score."""

    def rank(key: Mapping[str, str]) -> int:
        if key["method"] in _LEADING and (key["method"] != BEST or key["features"] == AUTO):
            return _LEADING.index(key["method"])
        # A scheme, of which the best validated will lead.
        return len(_LEADING) if key["preset"] or key["features"] == AUTO else _LEADING.index(POOLED_SVM)

    found: dict[str, Mapping[str, str]] = {}
    for key in keys:
        found[key["dataset"]] = min(found.get(key["dataset"], key), key, key=rank)
    return found


class Result(NamedTuple):
    key: Key
    scores: "Scores"


def with_best_standard(results: Sequence[Result], standard: Collection[str]) -> list[Result]:
    """Add, for each fold, the standard scheme that validated best on training rows. Ties go to the first."""
    rivals = defaultdict(list)
    for result in results:
        if result.key["method"] in standard:
            rivals[result.key["dataset"], result.key["features"], result.key["fold"]].append(result)
    winners = (max(of_fold, key=lambda r: r.scores.learned["validation_f1"]) for of_fold in rivals.values())
    best = [Result(winner.key | {"method": BEST_STANDARD}, winner.scores) for winner in winners]
    # The tables list it after the fixed methods and the fusions, and before the searches and the ensembles.
    return sorted([*results, *best], key=lambda r: bool(r.key["preset"]) and r.key["method"] != FUSED)

"""Did evolution help? One sentence for each data set, kind of feature and preset."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from evoweight.evaluation.bootstrap import LEAST_UNITS, LEVEL, Gain, paired_gain
from evoweight.evaluation.results import BEST_STANDARD, EVOLVED, Result, Search
from evoweight.evaluation.scores import Scores
from evoweight.report.stored import table_of
from evoweight.report.tables.cells import counted


def verdicts(results: Sequence[Result], searches: Sequence[Search]) -> pd.DataFrame:
    baselines = {
        (k["dataset"], k["features"], k["fold"]): s for k, s in results if k["method"] == BEST_STANDARD
    }
    runs: dict[tuple[str, ...], dict[str, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for key, scores in results:
        if key["method"] == EVOLVED:
            runs[key["dataset"], key["features"], key["preset"]][key["fold"]].append(scores)
    fell_back = defaultdict(list)
    for key, search in searches:
        fell_back[key["dataset"], key["features"], key["preset"]].append(bool(search["fallback"]))
    rows = []
    for (dataset, features, preset), folds in runs.items():
        gain = paired_gain([(baselines[dataset, features, fold], seeds) for fold, seeds in folds.items()])
        fallbacks = fell_back[dataset, features, preset]
        sentence = f"{dataset} ({features}, {preset}): {_sentence(gain, sum(fallbacks), len(fallbacks))}"
        run = {"dataset": dataset, "features": features, "preset": preset}
        rows.append(run | gain._asdict() | {"fallbacks": sum(fallbacks), "verdict": sentence})
    return table_of("verdicts", rows)


def _sentence(gain: Gain, fallbacks: int, searches: int) -> str:
    units = counted(gain.units, "test group" if gain.grouped else "test sample")
    evidence = f"{LEVEL:.0%} interval {100 * gain.low:+z.2f} to {100 * gain.high:+z.2f} over {units}"
    if gain.units < LEAST_UNITS:
        answer, evidence = "it is not known whether evolution helped", f"{units}: too few for an interval"
    elif gain.high < 0:
        answer = "evolution did harm"
    else:
        answer = "evolution helped" if gain.low > 0 else "evolution made no clear difference"
    if fallbacks == searches:
        answer = "evolution did not help"
    verdict = f"{answer}, with {100 * gain.gain:+z.2f} macro-F1 points against best-standard ({evidence})"
    if fallbacks:
        verdict += f"; {fallbacks} of {searches} searches found nothing better than a standard scheme"
    return f"{verdict}."

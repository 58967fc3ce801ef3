"""Did evolution help? One sentence for each data set, kind of feature, preset and rival."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from evoweight.evaluation.bootstrap import LEAST_UNITS, LEVEL, Gain, paired_gain
from evoweight.evaluation.results import (
    BEST,
    BEST_STANDARD,
    EVOLVED,
    FIXED_RECIPE,
    PLAIN_SUM,
    RANDOM_SEARCH,
    Result,
    Search,
)
from evoweight.evaluation.scores import Scores
from evoweight.report.stored import run_name, table_of
from evoweight.report.tables.cells import counted

_BASELINES = {EVOLVED: BEST_STANDARD, BEST: PLAIN_SUM}


def verdicts(results: Sequence[Result], searches: Sequence[Search]) -> pd.DataFrame:
    runs: dict[tuple[str, ...], dict[str, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for key, scores in results:
        runs[key["dataset"], key["features"], key["preset"], key["method"]][key["fold"]].append(scores)
    fell_back = defaultdict(list)
    for key, search in searches:
        if key["method"] in _BASELINES:
            fell_back[key["dataset"], key["features"], key["preset"], key["method"]].append(
                bool(search["fallback"])
            )
    rows = []
    for (dataset, features, preset, method), fallbacks in fell_back.items():
        folds = runs[dataset, features, preset, method]
        for rival, its_preset in (_BASELINES[method], ""), (RANDOM_SEARCH, preset), (FIXED_RECIPE, ""):
            if theirs := runs.get((dataset, features, its_preset, rival)):
                gain = paired_gain([(theirs[fold], seeds) for fold, seeds in folds.items()])
                sentence = _sentence(gain, rival, len(fallbacks) // len(folds), fallbacks)
                run = {"dataset": dataset, "features": features, "preset": preset, "rival": rival}
                verdict = f"{run_name(dataset, features, preset)}: {sentence}."
                rows.append(run | gain._asdict() | {"fallbacks": sum(fallbacks), "verdict": verdict})
    return table_of("verdicts", rows)


def _sentence(gain: Gain, rival: str, seeds: int, fallbacks: list[bool]) -> str:
    is_control = rival not in _BASELINES.values()
    units = counted(gain.units, "test group" if gain.grouped else "test sample")
    evidence = f"{LEVEL:.0%} interval {100 * gain.low:+z.2f} to {100 * gain.high:+z.2f} over {units}"
    evidence += f" and {seeds} seeds" if seeds > 1 else ", for this one seed"
    if gain.units < LEAST_UNITS:
        answer, evidence = "it is not known whether evolution helped", f"{units}: too few to judge a gain"
    elif gain.high < 0:
        answer = "evolution lost to a control" if is_control else "evolution did harm"
    elif gain.low > 0:
        answer = "evolution beat a control" if is_control else "evolution helped"
    else:
        answer = (
            "evolution did not clearly beat a control" if is_control else "evolution made no clear difference"
        )
    if all(fallbacks) and not is_control:
        answer = "evolution did not help"
    verdict = f"{answer}, with {100 * gain.gain:+z.2f} macro-F1 points against {rival} ({evidence})"
    if any(fallbacks) and not is_control:
        fallback = f"{PLAIN_SUM} or {FIXED_RECIPE}" if rival == PLAIN_SUM else "a standard scheme"
        verdict += f"; {sum(fallbacks)} of {len(fallbacks)} searches found nothing better than {fallback}"
    return verdict

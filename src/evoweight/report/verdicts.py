"""Did evolution help? It is credited only with what it gains over the fixed recipe, where it starts."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from evoweight.evaluation.bootstrap import LEAST_UNITS, LEVEL, Gain
from evoweight.evaluation.results import (
    BEST,
    BEST_STANDARD,
    EVOLVED,
    FIXED_RECIPE,
    RANDOM_SEARCH,
    Result,
    Search,
)
from evoweight.evaluation.scores import Scores
from evoweight.report.measures import MEASURES, Measure
from evoweight.report.outcome_report import report_of
from evoweight.report.stored import run_name, table_of
from evoweight.report.tables.cells import counted

_ANSWERS = {
    "unknown": "it is not known whether evolution helped",
    "harmed": "evolution did harm",
    "helped": "evolution helped",
    "unclear": "evolution made no clear difference",
}


def verdicts(results: Sequence[Result], searches: Sequence[Search]) -> pd.DataFrame:
    """A row for each data set, kind of feature, preset and rival. The fixed recipe's comes first."""
    runs: dict[tuple[str, ...], dict[str, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for key, scores in results:
        runs[key["dataset"], key["features"], key["preset"], key["method"]][key["fold"]].append(scores)
    fell_back = defaultdict(list)
    for key, search in searches:
        if key["method"] in (EVOLVED, BEST):
            fell_back[key["dataset"], key["features"], key["preset"], key["method"]].append(
                search["fallback"]
            )
    rows = []
    for (dataset, features, preset, method), fallbacks in fell_back.items():
        folds, kept = runs[dataset, features, preset, method], list(filter(None, fallbacks))
        for rival, its_preset in (FIXED_RECIPE, ""), (BEST_STANDARD, ""), (RANDOM_SEARCH, preset):
            if theirs := runs.get((dataset, features, its_preset, rival)):
                report = report_of((first := next(iter(folds.values()))[0]).outcome)
                gain = report.gain([(theirs[fold], seeds) for fold, seeds in folds.items()])
                noun = "group" if gain.grouped else first.noun
                evidence = _evidence(gain, MEASURES[report.lead], noun, rival, len(fallbacks) // len(folds))
                answer = _answer(gain) if rival == FIXED_RECIPE and len(kept) < len(fallbacks) else ""
                if rival == FIXED_RECIPE:
                    sentence = _verdict(answer, evidence, kept, len(fallbacks))
                else:
                    sentence = f"the search's result {_comparison(gain)} {rival}, {evidence}"
                run = {"dataset": dataset, "features": features, "preset": preset, "rival": rival}
                verdict = f"{run_name(dataset, features, preset)}: {sentence}."
                rows.append(
                    run | gain._asdict() | {"fallbacks": len(kept), "verdict": verdict, "answer": answer}
                )
    return table_of("verdicts", rows)


def _answer(gain: Gain) -> str:
    if gain.units < LEAST_UNITS:
        return "unknown"
    return "harmed" if gain.high < 0 else "helped" if gain.low > 0 else "unclear"


def _verdict(answer: str, evidence: str, kept: list[str], searches: int) -> str:
    """`kept` names what each search that found nothing has returned in its place."""
    which = f"{len(kept)} of {searches} searches" if searches > 1 else "the search"
    nothing = f"{which} found nothing better than {' or '.join(sorted(set(kept)))}, so that was kept"
    if len(kept) == searches:
        return f"evolution did not help: {nothing}"
    return f"{_ANSWERS[answer]}, {evidence}" + f"; {nothing}" * bool(kept)


def _comparison(gain: Gain) -> str:
    if gain.units < LEAST_UNITS or gain.low <= 0 <= gain.high:
        return "does not clearly differ from"
    return "beat" if gain.low > 0 else "lost to"


def _evidence(gain: Gain, measure: Measure, noun: str, rival: str, seeds: int) -> str:
    units, size = counted(gain.units, f"test {noun}"), 10 * max(abs(gain.gain), abs(gain.low), abs(gain.high))
    value, low, high = (measure.sign * end for end in gain[:3])
    interval = f"{LEVEL:.0%} interval {measure.span(low, high, size, signed=True, finer=1)} over {units}"
    interval += f" and {seeds} seeds" if seeds > 1 else ", for this one seed"
    doubt = interval if gain.units >= LEAST_UNITS else f"{units}: too few to judge a gain"
    against = f" against {rival}" * (rival == FIXED_RECIPE)
    return f"with {measure.text(value, True, size, finer=1)} {measure.steps}{against} ({doubt})"

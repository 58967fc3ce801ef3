"""Which seed each saved model uses, and why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from evoweight.evaluation.results import BEST, EVOLVED, Result
from evoweight.report.stored import run_name


def model_seeds(results: Sequence[Result], of_all_rows: Sequence[Result]) -> Iterator[tuple[str, str, str]]:
    """Rows of the table `about`. Under k-fold, a model comes from further searches on all rows."""
    runs: dict[tuple[str, ...], dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for key, scores in (*results, *of_all_rows):
        if key["seed"] and key["method"] in (EVOLVED, BEST):
            of_run = runs[key["dataset"], key["features"], key["preset"]]
            of_run[key["fold"]][key["seed"]] = 100 * scores.learned["validation_f1"]
    further = {key["fold"] for key, _ in of_all_rows}
    for run, folds in runs.items():
        fold, f1s = list(folds.items())[-1]
        if len(f1s) < 2 or (len(folds) > 1 and fold not in further):
            continue
        chosen = max(f1s, key=f1s.__getitem__)
        among = f"{len(f1s)} further searches on all rows" if fold in further else f"the {len(f1s)} searches"
        tie = ", and a tie goes to the lowest seed" * (list(f1s.values()).count(f1s[chosen]) > 1)
        sentence = (
            f"{run_name(*run)}: the saved model uses seed {chosen}. Of {among}, its formula had the highest "
            f"macro-F1 on held-out training rows ({f1s[chosen]:.1f}%; the lowest was "
            f"{min(f1s.values()):.1f}%){tie}. No test score played a part."
        )
        yield "seeds", run[0], sentence

"""Where each saved model comes from: which rows, which seed, and whether its formula is an evolved one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from evoweight.data.splits import ALL_ROWS
from evoweight.evaluation.results import BEST, EVOLVED, KEY_COLUMNS, Result, Search
from evoweight.evaluation.scores import Scores
from evoweight.report.contents import METHOD
from evoweight.report.shown import Method
from evoweight.report.stored import run_name


def origins(results: Sequence[Result], searches: Sequence[Search]) -> Iterator[tuple[str, str, str]]:
    """Rows of the table `about`. Under k-fold, a model comes from further searches on all rows."""
    fallbacks = {tuple(map(key.get, KEY_COLUMNS)): search["fallback"] for key, search in searches}
    runs: dict[tuple[str, ...], dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        if (key := result.key)["seed"] and key["method"] in (EVOLVED, BEST):
            runs[key["dataset"], key["features"], key["preset"]][key["fold"]].append(result)
    for run, folds in runs.items():
        if len(folds) > 1 and ALL_ROWS not in folds:
            continue
        seeds = folds.get(ALL_ROWS) or next(iter(folds.values()))
        measure = "macro-F1" if seeds[0].scores.outcome.has_classes else "R²"
        f1s = [100 * scores.learned["validation_f1"] for _, scores in seeds]
        key, scores = seeds[f1s.index(max(f1s))]
        sentences, noun = [], next(iter(folds.values()))[0].scores.noun
        if key["fold"] == ALL_ROWS:
            sentences.append(
                f"The saved model was trained again on all {scores.learned['rows']} {noun}s, with a search "
                "of its own. The test scores are those of the folds' models, which were made in the same way."
            )
        if len(seeds) > 1:
            tie = ", and a tie goes to the lowest seed" * (f1s.count(max(f1s)) > 1)
            sentences.append(
                f"The saved model uses seed {key['seed']}. Of {len(seeds)} searches, its formula had the "
                f"highest {measure} on held-out training rows ({max(f1s):.1f}%; the lowest was "
                f"{min(f1s):.1f}%){tie}. No test score played a part."
            )
        if sentences and (kept := fallbacks.get(tuple(map(key.get, KEY_COLUMNS)))):
            sentences.append(f"Its search found nothing better than {kept}, so the saved model is {kept}.")
        if sentences:
            yield "seeds", run[0], f"{run_name(*run)}: {' '.join(sentences)}"


def of_saved(leading: Mapping[Method, list[Scores]], of_models: Sequence[Result]) -> dict[Method, Scores]:
    """For each leading method, the fit that is its saved model, where that fit is known."""
    saved = {}
    for method, folds in leading.items():
        on_all_rows = [scores for key, scores in of_models if tuple(key[name] for name in METHOD) == method]
        if fits := on_all_rows or folds * (len(folds) == 1):
            saved[method] = max(fits, key=lambda scores: scores.learned.get("validation_f1", 0))
    return saved


def choices(saved: Mapping[Method, Scores]) -> Iterator[tuple[str, str, str]]:
    """Rows of the table `about`: what each model has chosen on its training rows."""
    for (dataset, *_), scores in saved.items():
        sentences = []
        if pooling := scores.learned.get("pooling"):
            sentences.append(
                f"A group's answer comes from {pooling}. That did best on held-out training groups. The "
                "table group_predictions.csv names the samples that decided."
            )
        if scores.outcome.is_ordered and "is_finished" in scores.learned:
            uses, effect = (
                ("uses", "raised") if scores.learned["is_finished"] else ("does not use", "did not raise")
            )
            sentences.append(
                f"It {uses} the order of the classes, since that {effect} kappa on held-out training rows."
            )
        if sentences:
            yield "choices", dataset, " ".join(sentences)

"""The long tables, one row a record, that all other tables and figures are made from."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from evoweight.evaluation.metrics import measure
from evoweight.evaluation.results import EVOLVED, FUSED, KEY_COLUMNS, Result, Search
from evoweight.report import methods, outcomes
from evoweight.report.stored import chosen_seeds
from evoweight.report.verdicts import verdicts
from evoweight.weighting.formula import size_of
from evoweight.weighting.parser import parse

TRANSFER_COLUMNS = ["source", "source_features", "preset", "dataset", "features", "fold", "macro_f1"]
_HISTORY_COLUMNS = ["generation", "evaluations", "best_fitness", "mean_fitness", "mean_size", "best_formula"]


def of_results(results: Sequence[Result], found: Sequence[Search]) -> dict[str, pd.DataFrame]:
    """All the tables that need only scores and searches, by name."""
    tables = {
        make.__name__: make(results)
        for make in (scores, predictions, group_scores, group_predictions, formulas)
    }
    tables |= {make.__name__: make(found) for make in (searches, generations, fronts)}
    shown = outcomes.shown_methods(results, chosen_seeds(tables["formulas"]))
    curves = {"confusions": outcomes.confusions(shown), "roc": outcomes.roc_curves(shown)}
    return tables | curves | {"verdicts": verdicts(results, found)}


def scores(results: Sequence[Result]) -> pd.DataFrame:
    return pd.DataFrame([key | measure(s.truth, s.classes, s.scores) for key, s in results])


def predictions(results: Sequence[Result]) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame(
            {**key, "sample": s.samples, "group": s.groups, "truth": s.truth, "predicted": s.predicted}
        )
        for key, s in results
    )


def group_scores(results: Sequence[Result]) -> pd.DataFrame:
    """The metrics over whole groups, where every group has one label."""
    by_group = [Result(key, s.by_group()) for key, s in results if any(s.groups)]
    mixed = {key["dataset"] for key, s in by_group if not all(s.truth)}
    pure = scores([result for result in by_group if result.key["dataset"] not in mixed])
    return pure.reindex(columns=[*KEY_COLUMNS, "macro_f1", "accuracy", "auc"])


def group_predictions(results: Sequence[Result]) -> pd.DataFrame:
    rows = []
    for key, s in (result for result in results if any(result.scores.groups)):
        whole, hits = s.by_group(), s.predicted == s.truth
        for group, truth, predicted in zip(whole.groups, whole.truth, whole.predicted, strict=True):
            of_group = hits[s.groups == group]
            rows.append(
                [
                    *map(key.get, KEY_COLUMNS),
                    group,
                    len(of_group),
                    of_group.mean(),
                    truth,
                    truth and predicted,
                ]
            )
    return pd.DataFrame(rows, columns=[*KEY_COLUMNS, "group", "samples", "accuracy", "truth", "predicted"])


def formulas(results: Sequence[Result]) -> pd.DataFrame:
    """Of all but the ensembles."""
    rows = [key | s.learned for key, s in results if not key["preset"] or key["method"] in (EVOLVED, FUSED)]
    return pd.DataFrame(rows, columns=[*KEY_COLUMNS, "formula", "c", "validation_f1"])


def searches(found: Sequence[Search]) -> pd.DataFrame:
    rows = [key | {"fitness": s["fitness"], "fallback": s["fallback"]} for key, s in found]
    return pd.DataFrame(rows, columns=[*KEY_COLUMNS, "fitness", "fallback"])


def generations(found: Sequence[Search]) -> pd.DataFrame:
    """A formula stands only in the generation in which it takes the lead."""
    rows = [key | record for key, search in found for record in search["history"]]
    table = pd.DataFrame(rows, columns=KEY_COLUMNS + _HISTORY_COLUMNS).round(6)
    is_new = (table.best_formula != table.best_formula.shift()) | (table.generation == 0)
    return table.assign(best_formula=table.best_formula.where(is_new, ""))


def fronts(found: Sequence[Search]) -> pd.DataFrame:
    rows = [key | record for key, s in found for record in s["front"] or _front_of_leaders(s["history"])]
    return pd.DataFrame(rows, columns=[*KEY_COLUMNS, "size", "fitness", "formula"])


def _front_of_leaders(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    leaders = {record["best_formula"]: record["best_fitness"] for record in history}
    front: list[dict[str, Any]] = []
    for size, loss, formula in sorted(
        (size_of(parse(text)), -fitness, text) for text, fitness in leaders.items()
    ):
        if not front or -loss > front[-1]["fitness"]:
            front.append({"size": size, "fitness": -loss, "formula": formula})
    return front


def weights(curves: Iterable[dict[str, Any]]) -> pd.DataFrame:
    names = KEY_COLUMNS[:4]
    rows = [
        [*map(c.get, names), *point] for c in curves for point in zip(c["count"], c["weight"], strict=True)
    ]
    return pd.DataFrame(rows, columns=[*names, "count", "weight"]).round(4)


def transfers(results: Sequence[Result]) -> pd.DataFrame:
    return scores(results).reindex(columns=TRANSFER_COLUMNS)


def features(sets: Iterable[dict[str, Any]]) -> pd.DataFrame:
    sizes = ["classes", "samples", "groups", "folds", "train", "test", "terms"]
    return pd.DataFrame(sets, columns=["dataset", "features", "medium", *sizes])


def warnings(found: Iterable[tuple[str, ...]]) -> pd.DataFrame:
    return pd.DataFrame(list(dict.fromkeys(found)), columns=["dataset", "warning"])


def about(
    facts: dict[str, Any], made: list[dict[str, Any]], unfinished: list[tuple[str, str]]
) -> pd.DataFrame:
    """`made` is the provenance of each result."""
    seen = defaultdict(set)
    for found in made:
        seen["code", found["stage"]].add(found["code"])
        for library, version in found["versions"].items():
            seen["versions", library].add(version)
    rows = [("methods", "", methods.paragraph(facts)), ("report", "control", facts["control"])]
    rows += [("unfinished", *note) for note in unfinished]
    rows += [(*key, ", ".join(sorted(values))) for key, values in seen.items()]
    rows += [("settings", name, json.dumps(facts[name])) for name in ("weighting", "scoring")]
    for found in facts["sets"]:
        own = json.dumps({key: found[key] for key in ("settings", "searches", "ensembles") if found[key]})
        rows.append(("settings", f"{found['dataset']}, {found['features']}", own))
        rows.append(("data", found["dataset"], found["digest"]))
    return pd.DataFrame(list(dict.fromkeys(rows)), columns=["topic", "item", "text"])

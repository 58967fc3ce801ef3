"""The long tables, one row a record, that all other tables and figures are made from."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from evoweight.evaluation.metrics import measure
from evoweight.evaluation.results import BEST, EVOLVED, FUSED, Result, Search
from evoweight.report import methods, outcomes
from evoweight.report.contents import METHOD
from evoweight.report.stored import chosen_seeds, table_of
from evoweight.weighting.formula import size_of
from evoweight.weighting.parser import parse

Rows = list[dict[str, Any]]


def of_results(results: Sequence[Result], searches: Sequence[Search]) -> dict[str, Any]:
    """The rows of the tables that follow from scores and searches, by the table's name."""
    shown = shown_of(results)
    grouped = [result for result in results if any(result.scores.groups)]
    return {
        "scores": scores(results),
        "predictions": pd.concat(map(_predictions, results)),
        "group_scores": _group_scores(grouped),
        "group_predictions": [row for result in grouped for row in _group_predictions(result)],
        "formulas": _formulas(results),
        "searches": [search | key for key, search in searches],
        "generations": _generations(searches),
        "fronts": [key | row for key, s in searches for row in s["front"] or _front_of_leaders(s["history"])],
        "parts": [
            key | row | {"part": at} for key, s in searches for at, row in enumerate(s.get("parts", ()))
        ],
        "confusions": outcomes.confusions(shown),
        "roc": outcomes.roc_curves(shown),
        "precision_recall": outcomes.precision_recall_curves(shown),
    }


def shown_of(results: Sequence[Result]) -> outcomes.Shown:
    return outcomes.shown_methods(results, chosen_seeds(_formulas(results), (EVOLVED, BEST)))


def _formulas(results: Sequence[Result]) -> pd.DataFrame:
    of_svms = (r for r in results if not r.key["preset"] or r.key["seed"] or r.key["method"] == FUSED)
    return table_of("formulas", [key | s.learned for key, s in of_svms])


def scores(results: Iterable[Result]) -> Rows:
    return [key | measure(s.truth, s.classes, s.scores) for key, s in results]


def _predictions(result: Result) -> pd.DataFrame:
    key, s = result
    return pd.DataFrame(dict(key, sample=s.samples, group=s.groups, truth=s.truth, predicted=s.predicted))


def _group_scores(results: Sequence[Result]) -> Rows:
    """The metrics over whole groups, for the data sets in which every group has one label."""
    by_group = [Result(key, s.by_group()) for key, s in results]
    mixed = {key["dataset"] for key, s in by_group if not all(s.truth)}
    return scores(result for result in by_group if result.key["dataset"] not in mixed)


def _group_predictions(result: Result) -> Iterator[dict[str, Any]]:
    key, s = result
    whole, is_right = s.by_group(), s.predicted == s.truth
    for group, truth, predicted in zip(whole.groups, whole.truth, whole.predicted, strict=True):
        hits = is_right[s.groups == group]
        labels = {"truth": truth, "predicted": predicted if truth else ""}
        yield key | {"group": group, "samples": len(hits), "accuracy": hits.mean()} | labels


def _generations(searches: Sequence[Search]) -> pd.DataFrame:
    """A formula stands only in the generation in which it takes the lead."""
    table = table_of("generations", [key | row for key, s in searches for row in s["history"]]).round(6)
    is_new = (table.best_formula != table.best_formula.shift()) | (table.generation == 0)
    return table.assign(best_formula=table.best_formula.where(is_new, ""))


def _front_of_leaders(history: Rows) -> Rows:
    leaders = {record["best_formula"]: record["best_fitness"] for record in history}
    by_size = sorted((size_of(parse(text)), -fitness, text) for text, fitness in leaders.items())
    front: Rows = []
    for size, loss, formula in by_size:
        if not front or -loss > front[-1]["fitness"]:
            front.append({"size": size, "fitness": -loss, "formula": formula})
    return front


def weights(curves: Iterable[dict[str, Any]]) -> pd.DataFrame:
    rows = [
        [*map(c.get, METHOD), *point] for c in curves for point in zip(c["count"], c["weight"], strict=True)
    ]
    return table_of("weights", rows).round(4)


def about(
    facts: dict[str, Any], made: Rows, unfinished: list[tuple[str, str]], searches: Sequence[Search]
) -> list[tuple[str, ...]]:
    """`made` is the provenance of each result."""
    seen = defaultdict(set)
    for found in made:
        seen["code", found["stage"]].add(found["code"])
        for library, version in found["versions"].items():
            seen["versions", library].add(version)
    version = ", ".join(sorted(seen.get(("versions", "evoweight"), ())))
    rows = [
        ("methods", "", methods.paragraph(facts, version, searches)),
        ("report", "control", facts["control"]),
    ]
    rows += [("model", name, file) for name, file in facts["models"].items()]
    rows += [("unfinished", *note) for note in unfinished]
    rows += [(*key, ", ".join(sorted(values))) for key, values in seen.items()]
    names = ["weighting", "scoring", *["best"] * any("auto" in found for found in facts["sets"])]
    rows += [("settings", name, json.dumps(facts[name])) for name in names if name in facts]
    for found in facts["sets"]:
        own = json.dumps({key: found[key] for key in ("settings", "searches", "ensembles") if found[key]})
        rows.append(("settings", f"{found['dataset']}, {found['features']}", own))
        rows.append(("data", found["dataset"], found["digest"]))
    return list(dict.fromkeys(rows))

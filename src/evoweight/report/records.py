"""The long tables, one row a record, that all other tables and figures are made from."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evoweight.data.splits import ALL_ROWS
from evoweight.evaluation.bags import means_by
from evoweight.evaluation.results import AUTO, BEST, EVOLVED, FUSED, Result, Search
from evoweight.report import methods
from evoweight.report.contents import METHOD
from evoweight.report.outcome_report import report_of
from evoweight.report.shown import Shown, shown_methods, tables_of_shown
from evoweight.report.stored import chosen_seeds, table_of
from evoweight.search.front import Assessment, front_of
from evoweight.weighting.formula import size_of
from evoweight.weighting.parser import parse

Rows = list[dict[str, Any]]


def of_results(
    results: Sequence[Result], searches: Sequence[Search], of_models: Sequence[Result] = ()
) -> dict[str, Any]:
    """The rows of the tables that follow from scores and searches, by the table's name.

    `of_models` are the fits to all rows, which have formulas but no test scores.
    """
    grouped = [result for result in results if any(result.scores.groups)]
    return {
        "scores": [*scores(results), *_chance(results)],
        "predictions": pd.concat(map(_predictions, results)),
        "group_scores": _group_scores(grouped),
        "group_predictions": pd.concat(map(_group_predictions, grouped)) if grouped else [],
        "formulas": _formulas([*results, *of_models]),
        "searches": [search | key for key, search in searches],
        "generations": _generations([(key, s) for key, s in searches if key["fold"] != ALL_ROWS]),
        "fronts": [key | row for key, s in searches for row in s["front"] or _front_of_leaders(s["history"])],
        "parts": [
            key | row | {"part": at} for key, s in searches for at, row in enumerate(s.get("parts", ()))
        ],
    } | tables_of_shown(shown_of(results))


def shown_of(results: Sequence[Result]) -> Shown:
    return shown_methods(results, chosen_seeds(_formulas(results), (EVOLVED, BEST)))


def _formulas(results: Sequence[Result]) -> pd.DataFrame:
    of_svms = (r for r in results if not r.key["preset"] or r.key["seed"] or r.key["method"] == FUSED)
    return table_of("formulas", [key | s.learned for key, s in of_svms])


def scores(results: Iterable[Result]) -> Rows:
    return [key | s.measures for key, s in results]


def _predictions(result: Result) -> pd.DataFrame:
    key, s = result
    return pd.DataFrame(dict(key, sample=s.samples, group=s.groups, truth=s.truth, predicted=s.predicted))


def _chance(results: Iterable[Result]) -> Iterator[dict[str, Any]]:
    """The chance level in each fold of `best`."""
    folds: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in results:
        if (result.key["features"], result.key["method"]) == (AUTO, BEST):
            folds[result.key["dataset"]][result.key["fold"]] = result
    for of_dataset in folds.values():
        keys, tested = zip(*of_dataset.values(), strict=True)
        report = report_of(tested[0].outcome)
        for key, level in zip(keys, report.chance(tested), strict=True):
            yield key | {"method": report.floor, "seed": ""} | level


def _group_scores(results: Sequence[Result]) -> Rows:
    """The metrics of the groups that have one label. A fold without any still has its row."""
    pure = [Result(key, s.of_pure_groups()) for key, s in results]
    counts = {
        (key["dataset"], key["fold"]): {
            "groups": len(s.truth),
            "mixed_groups": len(whole.by_group().truth) - len(s.truth),
        }
        for (key, s), (_, whole) in zip(pure, results, strict=True)
    }
    rows: Rows = [key | (s.measures if len(s.truth) else {}) for key, s in pure]
    rows += _chance(result for result in pure if len(result.scores.truth))
    return [row | counts[row["dataset"], row["fold"]] for row in rows]


def _group_predictions(result: Result) -> pd.DataFrame:
    key, s = result
    whole, hits = s.by_group(), np.full(len(s.truth), np.nan)
    if s.outcome.has_classes and s.deciding is None:
        hits = s.predicted == s.truth
    members = np.unique(s.groups, return_inverse=True)[1] if s.deciding is None else np.arange(len(hits))
    columns: dict[str, Any] = {
        "group": whole.samples,
        "samples": whole.sizes,
        "accuracy": means_by(members, hits[:, None])[:, 0],
    }
    columns |= {
        "truth": whole.truth,
        "predicted": np.where(whole.truth != "", whole.predicted.astype(str), ""),
    }
    deciding = "" if s.deciding is None else np.char.replace(s.deciding, "\n", "; ")
    return pd.DataFrame(key | columns | {"deciding": deciding})


def _generations(searches: Sequence[Search]) -> pd.DataFrame:
    """A formula stands only in the generation in which it takes the lead."""
    table = table_of("generations", [key | row for key, s in searches for row in s["history"]]).round(6)
    is_new = (table.best_formula != table.best_formula.shift()) | (table.generation == 0)
    return table.assign(best_formula=table.best_formula.where(is_new, ""))


def _front_of_leaders(history: Rows) -> Rows:
    leaders = {record["best_formula"]: record["best_fitness"] for record in history}
    return front_of(Assessment(fitness, text, size_of(parse(text))) for text, fitness in leaders.items())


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
    for provenance in made:
        if "code" in provenance:
            seen["code", provenance["stage"]].add(provenance["code"])
        for library, version in provenance["versions"].items():
            seen["versions", library].add(version)
    version = ", ".join(sorted(seen.get(("versions", "evoweight"), ())))
    rows = [
        ("methods", "", methods.paragraph(facts, version, searches)),
        ("report", "control", facts["control"]),
    ]
    rows += [
        ("model", name, Path(file).name if "saved" in facts else file)
        for name, file in facts["models"].items()
    ]
    rows += [("unfinished", *note) for note in unfinished]
    rows += [(*key, ", ".join(sorted(values))) for key, values in seen.items()]
    names = ["weighting", "scoring", *["best"] * any("auto" in of_set for of_set in facts["sets"])]
    rows += [("settings", name, json.dumps(facts[name])) for name in names if name in facts]
    for of_set in facts["sets"]:
        settings = json.dumps(
            {key: of_set[key] for key in ("settings", "searches", "ensembles") if of_set[key]}
        )
        rows.append(("settings", f"{of_set['dataset']}, {of_set['features']}", settings))
        rows.append(("outcome", of_set["dataset"], json.dumps(of_set["outcome"])))
        rows.append(("groups", of_set["dataset"], of_set.get("grouped_by", "")))
        rows.append(("data", of_set["dataset"], of_set["digest"]))
    return list(dict.fromkeys(rows))

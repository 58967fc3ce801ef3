"""Test macro-F1 of a search beside its controls. Each set's fixed recipe was found without that set."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.common import timed
from benchmarks.derived import Derived, problem_of
from evoweight.evaluation.metrics import macro_f1
from evoweight.evaluation.results import BEST, BEST_STANDARD, FIXED_RECIPE, PLAIN_SUM, RANDOM_SEARCH
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.method import ROWS, Classifier, Training
from evoweight.methods.weighted import Weighted
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.problem import SearchResult
from evoweight.search.settings import PRESETS, ChannelSettings
from evoweight.weighting.mixture import mixture_text, parse_mixture
from evoweight.weighting.parser import parse
from evoweight.weighting.schemes import SCHEMES


def fitted(training: Training, method: str, seed: int = 0, recipe: str = "") -> Classifier:
    """`method` is a baseline, a control, `best` or a preset."""
    is_auto, formula = ROWS not in training.channels, recipe
    if method == PLAIN_SUM:
        return KernelSum(recipe="plain-sum").fit(training)
    if method == BEST_STANDARD:
        return max((Weighted(formula=s).fit(training) for s in SCHEMES), key=lambda svm: svm.validation_f1)
    if method == FIXED_RECIPE and is_auto:
        formula = mixture_text(part for part in parse_mixture(recipe) if part.channel in training.channels)
    elif method != FIXED_RECIPE:
        formula = searched(training, method, seed).formula
    found = replace(training, formulas={ROWS: {"formula": formula}})
    return (KernelSum() if is_auto else Weighted()).fit(found)


def searched(training: Training, method: str, seed: int) -> SearchResult:
    if ROWS not in training.channels:
        return evolve(training, ChannelSettings(), seed, 1, Journal(), method == RANDOM_SEARCH)
    settings = PRESETS.get(method, PRESETS["robust"])
    return evolve(problem_of(training), settings, seed, 1, Journal(), method == RANDOM_SEARCH)


def _measure(data: Derived, fold: str, method: str, seed: int, recipe: str) -> dict[str, Any]:
    is_auto, test = data.features == "auto", data.rows(fold, "test")
    seconds, model = timed(fitted, data.rows(fold), method, seed, recipe)
    truth, formula = np.searchsorted(model.classes, test.labels), str(model.formula)
    sizes = (
        [len(part.formula) for part in parse_mixture(formula)] if is_auto else list(map(len, parse(formula)))
    )
    f1 = 100 * macro_f1(truth, model.scores(test.channels).argmax(axis=1))
    return {
        "macro_f1": f1,
        "parts": len(sizes),
        "nodes": sum(sizes),
        "longest": max(sizes),
        "seconds": seconds,
        "formula": formula,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.controls", description=__doc__)
    parser.add_argument("features", help="auto, or the name of hard counts such as phow")
    parser.add_argument("folders", nargs="+", type=Path, help="each a data/derived/<data set>")
    parser.add_argument(
        "--out", type=Path, required=True, help="that of benchmarks.recipes; a second run resumes"
    )
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--no-random", action="store_true", help="leave out the random search")
    arguments = parser.parse_args()
    features, seeds, rows = arguments.features, arguments.seeds, []
    recipes = json.loads((arguments.out / f"recipes-{features}.json").read_bytes())
    baseline, search = (PLAIN_SUM, BEST) if features == "auto" else (BEST_STANDARD, "robust")
    searches = [search, *[RANDOM_SEARCH] * (not arguments.no_random)]
    runs = [(baseline, 0), (FIXED_RECIPE, 0), *((m, seed) for seed in range(seeds) for m in searches)]
    for method, seed in runs:
        for data in (Derived(folder, features) for folder in arguments.folders):
            name = data.folder.name
            for fold in data.splits.scored_folds:
                saved = arguments.out / f"{features} {name} {fold} {method} {seed}.json"
                if not saved.exists():
                    with threadpool_limits(1):
                        saved.write_text(
                            json.dumps(_measure(data, fold, method, seed, recipes[f"without {name}"]))
                        )
                rows.append({"set": name, "method": method, "seed": seed} | json.loads(saved.read_bytes()))
    table = pd.DataFrame(rows)
    table[["set", "method", "seed", "macro_f1"]].round(3).to_csv(arguments.out / "controls.csv", index=False)
    for column in ("macro_f1", "parts", "nodes", "longest", "seconds"):
        means = table.pivot_table(
            column, "set", "method", "max" if column == "longest" else "mean", sort=False
        )
        print(f"\n{column}\n{pd.concat([means, means.mean().to_frame('mean').T]).round(2).to_string()}")
    by_seed = (
        table[table.method.isin([search, RANDOM_SEARCH])]
        .groupby(["set", "method", "seed"], sort=False)
        .macro_f1.mean()
    )
    print(f"\nmacro_f1 by seed\n{by_seed.unstack('seed').round(2).to_string()}")


if __name__ == "__main__":
    main()

"""What each ingredient of the robust search is worth, on validation splits inside the training rows."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import direct_weights
from benchmarks.common import timed
from evoweight import EvolvedWeighting
from evoweight.data.folds import stratified_folds
from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.encoders.features import Features
from evoweight.evaluation.metrics import macro_f1
from evoweight.methods.method import Training
from evoweight.methods.solvers.settings import ScoringSettings
from evoweight.methods.solvers.weighted_svm import WeightedSvm, fit_weighted_svm
from evoweight.search import loo_fitness, robust, variation
from evoweight.search.loo_fitness import class_balance, credits
from evoweight.search.problem import Problem
from evoweight.search.variation import PYRAMID_SYMBOLS
from evoweight.weighting.formula import size_of
from evoweight.weighting.parser import parse
from evoweight.weighting.schemes import SCHEMES
from evoweight.weighting.weigher import WeightingSettings

_SPLITS, _INNER_FOLDS = 3, 4
_BUDGET = {"evaluations": 300, "finalists": 2, "folds": _INNER_FOLDS}


def _svm(problem: Problem, formula: str) -> WeightedSvm:
    training = Training({"words": Features(problem.counts)}, problem.classes, problem.groups)
    return fit_weighted_svm(problem.weigher(formula), training, ScoringSettings(folds=_INNER_FOLDS))


def _best_standard(problem: Problem, _: int) -> WeightedSvm:
    return max((_svm(problem, scheme) for scheme in SCHEMES), key=lambda svm: svm.validation_f1)


def _search(
    patched: Callable[[], AbstractContextManager] = nullcontext, **changes: Any
) -> Callable[[Problem, int], WeightedSvm]:
    def method(problem: Problem, seed: int) -> WeightedSvm:
        search = EvolvedWeighting(
            "robust", layout=problem.layout, settings=_BUDGET | changes, random_state=seed
        )
        with patched():
            return _svm(problem, search.fit(problem.counts, problem.classes, problem.groups).formula_)

    return method


def _by_word(problem: Problem, _: int) -> WeightedSvm:
    # The factors take the place of a statistic, so that they are scored like any formula.
    factors = {"IDF": direct_weights.factor_of_each_word(problem).astype(float)}
    with patch("evoweight.weighting.weigher.learn_statistics", lambda *_: factors):
        return _svm(problem, "log2(1 + TF) * IDF")


@contextmanager
def _supervised(leaking: bool) -> Iterator[None]:
    """Give the search RF and BNS, judged on rows whose labels they have seen or have not."""
    halves = (lambda classes, *_: [(np.arange(len(classes)),) * 2]) if leaking else robust.halves
    with (
        patch.object(variation, "_OF_WEIGHTS", (*variation._OF_WEIGHTS, "TF * RF^0.5", "TF * BNS^0.2")),
        patch.multiple(robust, SYMBOLS=(*robust.SYMBOLS, "RF", "BNS"), halves=halves),
    ):
        yield


METHODS = {
    "best-standard": _best_standard,
    "robust": _search(),
    "no whiten": _search(without=["whiten"]),
    "no pyramid symbols": _search(without=sorted(PYRAMID_SYMBOLS)),
    "no KIN": _search(without=["KIN"]),
    "one formula only": _search(max_formulas=1),
    "with RF and BNS": _search(lambda: _supervised(leaking=False)),
    "with RF and BNS that see all labels": _search(lambda: _supervised(leaking=True)),
    "hard hits, not smooth": _search(lambda: patch.object(loo_fitness, "_SOFTNESS", 0)),
    "no racing, equal time": _search(evaluations=130, children=6),
    "no size cost": _search(size_cost=0),
    "full budget": _search(evaluations=720),
    "direct: four parameters": lambda problem, _: _svm(problem, direct_weights.few_parameters(problem)),
    "direct: a factor a word": _by_word,
}


def _training_rows(path: Path) -> Problem:
    dataset, counts = read_data(path, DataSettings(path=str(path)))
    assert counts and counts.layout
    rows = [row for row, sample in enumerate(dataset.samples) if sample.side == "train"]
    labels = np.array([sample.label for sample in dataset.samples])[rows]
    groups = np.array([sample.group for sample in dataset.samples])[rows]
    return Problem.of(
        counts.values[rows], labels, groups if any(groups) else None, counts.layout, WeightingSettings()
    )


def _measure(path: Path, split: int, method: str) -> dict[str, Any]:
    problem = _training_rows(path)
    classes, groups = problem.classes, problem.groups
    learning, held = stratified_folds(classes, groups, _SPLITS, 1, "splits")[split]
    inner = problem.rows(learning)
    seconds, svm = timed(METHODS[method], inner, split)
    scores, formula = svm.scores({"words": Features(problem.counts[held])}), svm.weighting.formula
    return {
        "macro_f1": 100 * macro_f1(classes[held], scores.argmax(axis=1)),
        "smooth": 100 * class_balance(classes[held]) @ credits(scores, classes[held]),
        **{"nodes": size_of(parse(formula)), "seconds": seconds, "formula": formula},
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ingredients", description=__doc__)
    parser.add_argument("counts", nargs="+", type=Path, help="counts.h5 files that the workflow wrote")
    parser.add_argument("--out", type=Path, required=True, help="keeps results, so that a second run resumes")
    parser.add_argument("--only", action="append", choices=METHODS)
    parser.add_argument(
        "--splits", type=int, choices=range(1, _SPLITS + 1), default=_SPLITS, help="use fewer"
    )
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    rows = []
    for method in arguments.only or METHODS:
        for split in range(arguments.splits):
            for path in arguments.counts:
                name = "-".join(path.parts[-4:-2])
                saved = arguments.out / f"{method} {name} {split}.json"
                if not saved.exists():
                    with threadpool_limits(1):
                        saved.write_text(json.dumps(_measure(path, split, method)))
                rows.append({"method": method, "data": name, "split": split} | json.loads(saved.read_text()))
    table = pd.DataFrame(rows).set_index(["method", "data", "split"]).drop(columns="formula")
    for column in ("macro_f1", "smooth"):
        changes = table[column].unstack("method", sort=False)
        changes = changes.sub(changes.get("robust", 0), axis=0)
        summary = changes.groupby("data").mean().T.assign(mean=changes.mean(), error=changes.sem())
        print(f"\n{column}, points against robust:\n{summary.round(2).to_string()}")
    print(table.groupby("method", sort=False)[["nodes", "seconds"]].mean().round().to_string())


if __name__ == "__main__":
    main()

"""The paper's search: its speed, and whether that speed changes the fitness."""

import random
import time
from collections import Counter
from collections.abc import Iterator
from statistics import fmean
from unittest.mock import patch

import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC

from benchmarks.common import Folders, Row, at_most, duration, search_matrix, speed_up, timed, verdict
from benchmarks.reference_svm import exact_fitness, unit_rows
from evoweight import EvolvedWeighting, TermWeighting
from evoweight.data.layout import Layout
from evoweight.papers import search as paper
from evoweight.papers.fold_fitness import Fitness, FoldFitness
from evoweight.papers.pair_gram import PairGram
from evoweight.search.problem import Problem
from evoweight.search.settings import PaperSettings
from evoweight.weighting.formula import Formula
from evoweight.weighting.scope import Scope
from evoweight.weighting.statistics import learn_statistics
from evoweight.weighting.terminals import statistics_for

_PEER_EVALUATIONS = 22_000
_FORMULAS_A_GRAM_TIMING = 100


class _Watched(FoldFitness):
    """Times each formula that needs an SVM, and among them the bare Gram product."""

    latest: "_Watched"

    def __init__(self, problem: Problem, settings: PaperSettings, seed: int) -> None:
        super().__init__(problem, settings, seed)
        self.trained: dict[bytes, tuple[Formula, float, float]] = {}
        self.gram_seconds: list[float] = []
        self.overhead = 0.0
        self._rows = TermWeighting("sqrt-tf").fit_transform(problem.counts)
        _Watched.latest = self

    def __call__(self, formula: Formula) -> Fitness:
        seconds, fitness = timed(super().__call__, formula)
        if fitness.weights and fitness.weights not in self.trained:
            self.trained[fitness.weights] = (formula, fitness.value, seconds)
            if len(self.trained) % _FORMULAS_A_GRAM_TIMING == 1:
                cold, warm = (timed(np.matmul, self._rows, self._rows.T)[0] for _ in range(2))
                self.gram_seconds.append(warm)
                self.overhead += cold + warm
        return fitness


def whole_search(shape: str, target: float, formulas_of_each_kind: int, folders: Folders) -> Iterator[Row]:
    counts, classes = search_matrix(folders, shape)
    with patch.object(paper, "FoldFitness", _Watched):
        seconds, search = timed(EvolvedWeighting("paper", random_state=0).fit, counts, classes)
    watched, name = _Watched.latest, shape.split("_")[1]
    seconds -= watched.overhead
    for c, goal in ((1, target), (PaperSettings().c, None)):
        peer = _PEER_EVALUATIONS * _linear_svc_seconds(counts, classes, watched.folds, c)
        yield speed_up(f"paper search, {name}, against LinearSVC(C={c:g})", seconds, peer, goal)
    trained = list(watched.trained.values())
    each, gram = fmean(spent for *_, spent in trained), fmean(watched.gram_seconds)
    what = f"each of its {len(trained)} formulas with an SVM, against the Gram product"
    yield at_most(what, each, gram, 2)
    first, draw = search.history_[0]["evaluations"], random.Random(0).sample
    yield _profile(watched, [formula for formula, *_ in draw(trained, 100)])
    drawn = draw(trained[:first], min(first, formulas_of_each_kind))
    drawn += draw(trained[first:], 2 * formulas_of_each_kind - len(drawn))
    yield from _agreement(counts, classes, watched.folds, [(formula, value) for formula, value, _ in drawn])


def _linear_svc_seconds(counts: np.ndarray, classes: np.ndarray, folds: list, c: float) -> float:
    def validate(scheme: str) -> None:
        rows = TermWeighting(scheme).fit_transform(counts)
        cross_val_score(LinearSVC(C=c, random_state=0), rows, classes, cv=folds, scoring="f1_macro")

    return float(np.mean([timed(validate, scheme)[0] for scheme in ("tf", "sqrt-tf", "log-tf")]))


def _profile(fitness: FoldFitness, formulas: list[Formula]) -> Row:
    spent: Counter[str] = Counter()
    table, ((terminals, folds),) = fitness._table, fitness._together
    gram_of = PairGram(table.codes)
    for formula in formulas:
        steps = {}
        steps["formula"], values = timed(table.evaluate, formula, terminals)
        steps["rows and Gram"], gram = timed(gram_of, values)
        steps["SVMs"], _ = timed(
            lambda g: fitness._svm.validate(g, folds, PaperSettings().c, finish=False), gram
        )
        spent.update(steps)
    return Row(
        "where that time goes",
        "",
        "",
        ", ".join(f"{k} {duration(v / len(formulas))}" for k, v in spent.items()),
    )


def _agreement(
    counts: np.ndarray, classes: np.ndarray, folds: list, found: list[tuple[Formula, float]]
) -> Iterator[Row]:
    outliers, layout = [], Layout(counts.shape[1])
    for formula, value in found:
        statistics = learn_statistics(statistics_for(formula.nodes), counts, classes, "paper", layout)
        rows = unit_rows(Scope(counts.astype(float), statistics, layout).weights(formula))
        exact = exact_fitness(rows, classes, folds, PaperSettings().c)
        if abs(value - exact) > 0.01:
            spread = np.sqrt(rows.var(axis=0).sum())
            outliers.append(
                Row(f"  {str(formula)[:60]}", f"{value:.3f}", f"{exact:.3f}", f"rows differ by {spread:.0e}")
            )
    share = 1 - len(outliers) / len(found)
    what = f"fitness within 0.01 of an exact SVM, {len(found)} formulas"
    yield Row(what, "", "", f"{share:.1%}", "95%", verdict(share >= 0.95))
    yield from outliers


def two_cores(preset: str, shape: str, folders: Folders) -> Iterator[Row]:
    counts, classes = search_matrix(folders, shape)
    seconds, histories = [], []
    for threads in (2, 1):
        start = time.perf_counter()
        histories.append(
            EvolvedWeighting(preset, random_state=0, n_jobs=threads).fit(counts, classes).history_
        )
        seconds.append(time.perf_counter() - start)
    yield speed_up(f"{preset} search, {shape.split('_')[1]}, 2 cores against 1", seconds[0], seconds[1], 1.7)
    same = histories[0] == histories[1]
    yield Row("its result on 2 cores and on 1", "", "", "same" if same else "differs", "same", verdict(same))

"""The paper's fitness: the mean macro-F1 of an SVM over k folds."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xxhash

from evoweight.data.folds import Fold, inner_folds
from evoweight.evaluation.metrics import macro_f1
from evoweight.methods.solvers.gram import Gram, row_buffer
from evoweight.methods.solvers.gram_svm import GramSvm
from evoweight.methods.solvers.primal_svm import RowBlocks, fit_primal
from evoweight.methods.solvers.settings import MOST_GRAM_ROWS
from evoweight.papers import pair_gram
from evoweight.papers.llsvm import llsvm_scores
from evoweight.papers.pair_table import PairTable
from evoweight.search.problem import Problem
from evoweight.search.settings import PaperSettings
from evoweight.support.simd import HAS_PAIR_PRODUCTS
from evoweight.weighting.counts import LARGE_BLOCK, row_slices
from evoweight.weighting.formula import Formula
from evoweight.weighting.terminals import PAPER_TERMINALS, depends_on_sample, needs_labels, statistics_for


class Fitness(NamedTuple):
    value: float
    weights: str = ""
    """A digest of the weights that an SVM was trained on; empty if none was needed."""
    converged: bool = True


WORST = Fitness(0.0)


class FoldFitness:
    """A pure function of the formula, safe to call from many threads."""

    def __init__(self, problem: Problem, settings: PaperSettings, seed: int) -> None:
        self._problem, self._settings = problem, settings
        self.folds = inner_folds(problem.classes, problem.groups, settings.folds, seed)
        self._table = PairTable(problem.counts)
        self._svm = GramSvm(problem.classes, problem.class_count)
        is_usual = (settings.fitness, problem.weighting.normalise) == ("svm", "l2")
        is_direct = is_usual and HAS_PAIR_PRODUCTS and len(problem.classes) <= pair_gram.MOST_ROWS
        self._gram = pair_gram.PairGram(self._table.codes) if is_direct else None
        self._by_weights, self._per_thread = dict[str, Fitness](), threading.local()

        def terminals(rows: np.ndarray | slice) -> np.ndarray:
            return self._table.terminals(problem.statistics(statistics_for(PAPER_TERMINALS), rows))

        self._together = [(terminals(slice(None)), self.folds)]
        self._apart = self._together
        if settings.statistics_per_fold:
            self._apart = [(terminals(fold[0]), [fold]) for fold in self.folds]

    def __call__(self, formula: Formula) -> Fitness:
        if not depends_on_sample(formula.nodes):
            return WORST
        tasks, digest = [], xxhash.xxh3_128()
        for terminals, folds in self._apart if needs_labels(formula.nodes) else self._together:
            values = self._table.evaluate(formula, terminals)
            if values is None:
                return WORST
            digest.update(values.data)
            tasks.append((values, folds))
        key = digest.hexdigest()
        if key not in self._by_weights:
            self._by_weights[key] = self._validate(tasks, key)
        return self._by_weights[key]

    def _validate(self, tasks: Sequence[tuple[np.ndarray, Sequence[Fold]]], key: str) -> Fitness:
        truth, f1s, converged = self._problem.classes, list[float](), True
        for values, folds in tasks:
            scores, unconverged = self._held_out_scores(values, folds)
            converged &= not unconverged
            predicted = scores.argmax(axis=1)
            f1s += [macro_f1(truth[held], predicted[held]) for _, held in folds]
        return Fitness(float(round(sum(f1s) / len(f1s), 12)), key, converged)

    def _held_out_scores(self, values: np.ndarray, folds: Sequence[Fold]) -> tuple[np.ndarray, int]:
        classes, class_count, c = self._problem.classes, self._problem.class_count, self._settings.c
        if self._gram:
            return self._svm.validate(self._gram(values), folds, c, finish=False)
        if not hasattr(self._per_thread, "rows"):
            self._per_thread.rows = row_buffer(*self._table.shape)
        self._table.fill(values, self._problem.weighting.normalise, rows := self._per_thread.rows)
        if self._settings.fitness == "svm" and len(rows) <= MOST_GRAM_ROWS:
            return self._svm.validate(Gram.consuming(rows), folds, c, finish=False)
        rows, scores, unconverged = rows[:, : self._table.shape[1]], np.zeros((len(rows), class_count)), 0
        for train, held in folds:
            if self._settings.fitness == "llsvm":
                scores[held] = llsvm_scores(rows[train], classes[train], class_count, rows[held])
                continue
            stretches = row_slices((len(train), rows.shape[1]), LARGE_BLOCK)
            with RowBlocks(rows[train[stretch]] for stretch in stretches) as blocks:
                model = fit_primal(blocks, classes[train], class_count, c, threads=1)
            scores[held] = model.scores(rows[held])
            unconverged += model.unconverged
        return scores, unconverged

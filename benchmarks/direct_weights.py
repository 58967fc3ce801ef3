"""The paper's future work, as rivals to evolution: optimising the weights directly, on the same fitness."""

import numpy as np
from scipy import optimize
from scipy.special import expit

from evoweight.methods.solvers.leave_out import RIDGE
from evoweight.search.loo_fitness import LooFitness, Part, View
from evoweight.search.problem import Problem
from evoweight.weighting.parser import parse
from evoweight.weighting.statistics import learn_statistics

_STEPS, _STEP_SIZE = 8, 0.04


def few_parameters(problem: Problem) -> str:
    """Nelder-Mead on the four numbers of one fixed formula."""
    statistics = learn_statistics({"IDF"}, problem.counts, None, "paper", problem.layout)
    fitness = LooFitness(problem, [View(statistics, np.arange(len(problem.classes)))])

    def formula(numbers: np.ndarray) -> str:
        return "log1p({:.3g} * TF)^{:.3g} * (0.01 + IDF)^{:.3g} * AREA^{:.3g}".format(
            *np.exp(numbers[:2]), *numbers[2:]
        )

    def loss(numbers: np.ndarray) -> float:
        (parsed,) = parse(formula(numbers))
        assessment = fitness.assess((Part(parsed, 1.0),))
        return -assessment.fitness if assessment else 0

    options = {"maxfev": 50, "initial_simplex": np.vstack([np.zeros(4), np.diag([-0.7, -0.3, 0.2, 0.2])])}
    return formula(optimize.minimize(loss, np.zeros(4), method="Nelder-Mead", options=options).x)


def factor_of_each_word(problem: Problem) -> np.ndarray:
    """A factor a term, shared by a word's cells, for log-tf: gradient ascent on leave-one-out margins."""
    logs = problem.weigher("log-tf").fitted(problem.counts, None).transform(problem.counts)
    targets = np.eye(problem.class_count, dtype=np.float32)[problem.classes]
    exponents, every = np.zeros(problem.layout.words, np.float32), np.arange(len(logs))
    for _ in range(_STEPS):
        rows = logs * np.tile(np.exp(exponents), problem.layout.cells)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
        rows -= rows.mean(axis=0)
        rows /= np.sqrt(np.square(rows).sum() / len(rows))
        inverse = np.linalg.inv(rows @ rows.T + 1 + RIDGE * np.eye(len(rows), dtype=np.float32))
        coefficients, diagonal = inverse @ targets, inverse.diagonal()[:, None]
        scores = targets - coefficients / diagonal
        rivals = (scores - 9 * targets).argmax(axis=1)
        margins = scores[every, problem.classes] - scores[every, rivals]
        hits = expit(margins / (0.2 * margins.std()))
        by_score = (hits * (1 - hits))[:, None] * (
            targets - np.eye(problem.class_count, dtype=np.float32)[rivals]
        )
        by_diagonal = (by_score * coefficients / diagonal**2).sum(axis=1)
        by_kernel = inverse @ (by_score / diagonal) @ coefficients.T - inverse * by_diagonal @ inverse
        gradient = (rows * (by_kernel @ rows)).sum(axis=0).reshape(-1, problem.layout.words).sum(axis=0)
        exponents += _STEP_SIZE * (gradient - gradient.mean()) / gradient.std()
    return np.tile(np.exp(exponents), problem.layout.cells)

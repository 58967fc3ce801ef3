"""The last word, given by the real SVM on training rows: an evolved formula, or a standard scheme."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from evoweight.evaluation.outcomes.classes import ClassTargets
from evoweight.methods.solvers.settings import ScoringSettings
from evoweight.methods.solvers.weighted_svm import Tuning
from evoweight.search.problem import Problem, Record
from evoweight.support.threads import thread_map

_C_GRID = (1, 10, 100)
_SOFTNESS = 0.2


def compare(
    problem: Problem, formula: str, rivals: Sequence[str], folds: int, seed: int, threads: int
) -> tuple[Record, float]:
    """The best of the rivals, whether the formula beats it and on what grounds; and that rival's fitness."""
    targets = ClassTargets(problem.classes, problem.groups)
    scoring = ScoringSettings(c_grid=_C_GRID, folds=folds, seed=seed)

    def errors(scores: np.ndarray) -> np.ndarray:
        """A row's error runs smoothly from 0, where the true class wins clearly, to 1, where it loses."""
        is_true = targets.values > 0
        margins = scores[is_true] - np.where(is_true, -np.inf, scores).max(axis=1)
        return special.expit(-margins / max(_SOFTNESS * margins.std(), 1e-12))

    def held_out(text: str) -> np.ndarray:
        tuning = Tuning(problem.weigher(text), problem.counts, problem.classes, problem.groups, scoring)
        return min(tuning.scores, key=lambda scores: targets.mean(errors(scores)))

    of_formula, *of_rivals = thread_map(held_out, [formula, *rivals], threads)
    rival, of_rival = min(zip(rivals, of_rivals, strict=True), key=lambda pair: targets.mean(errors(pair[1])))
    gain, error = targets.mean_and_error(errors(of_rival) - errors(of_formula))
    # The search has seen these rows, so a gain within its own noise is no gain.
    choice = {
        "rival": rival,
        "evolved": gain > error + 1e-6,
        "validation_gain": gain,
        "standard_error": error,
    }
    return choice, targets.fitness(targets.losses(of_rival))

"""The last word, given by the real SVM on training rows: an evolved formula, or a standard scheme."""

from collections.abc import Mapping, Sequence

import numpy as np

from evoweight.methods.solvers.settings import ScoringSettings
from evoweight.methods.solvers.weighted_svm import Tuning
from evoweight.search.loo_fitness import class_balance, credits
from evoweight.search.problem import Assessment, Problem, Record
from evoweight.search.settings import RobustSettings
from evoweight.support.threads import thread_map
from evoweight.weighting.formula import Weighting, size_of, weighting_text
from evoweight.weighting.schemes import resolve

_C_GRID = (1, 10, 100)


def choose(
    problem: Problem,
    schemes: Mapping[str, Assessment],
    evolved: Sequence[Assessment],
    settings: RobustSettings,
    seed: int,
    threads: int,
) -> tuple[Weighting, float, Record]:
    """The weighting, its fitness, and the grounds of the choice. `evolved` is sorted best first."""
    names = sorted(schemes, key=lambda name: -schemes[name].fitness)[: settings.finalists]
    finalists = evolved[: settings.finalists]
    balance = class_balance(problem.classes)
    scoring = ScoringSettings(c_grid=_C_GRID, folds=settings.folds, seed=seed)

    def validate(weighting: Weighting) -> np.ndarray:
        weigher = problem.weigher(weighting_text(weighting))
        tuning = Tuning(weigher, problem.counts, problem.classes, problem.groups, scoring)
        return max((credits(scores, problem.classes) for scores in tuning.scores), key=balance.dot)

    validated = list(thread_map(validate, [*map(resolve, names), *(f.weighting for f in finalists)], threads))
    rival, rival_credits = max(zip(names, validated, strict=False), key=lambda pair: balance @ pair[1])
    grounds: Record = {"rival": rival, "evolved": False}
    if finalists:
        best, best_credits = max(
            zip(finalists, validated[len(names) :], strict=True),
            key=lambda pair: balance @ pair[1] - settings.size_cost * size_of(pair[0].weighting),
        )
        gain, error = _gain_and_error(best_credits - rival_credits, balance, problem.groups)
        # The search has seen these rows, so a gain within its own noise is no gain.
        grounds |= {"evolved": gain > error, "validation_gain": gain, "standard_error": error}
        if grounds["evolved"]:
            return best.weighting, best.fitness, grounds
    return resolve(rival), schemes[rival].fitness, grounds


def _gain_and_error(
    differences: np.ndarray, balance: np.ndarray, groups: np.ndarray | None
) -> tuple[float, float]:
    gain = float(balance @ differences)
    deviations = balance * (differences - gain)
    return gain, float(np.linalg.norm(deviations if groups is None else np.bincount(groups, deviations)))

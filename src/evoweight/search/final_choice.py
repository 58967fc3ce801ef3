"""The last word, given by the real SVM on training rows: an evolved formula, or a standard scheme."""

from collections.abc import Sequence

import numpy as np

from evoweight.methods.solvers.settings import ScoringSettings
from evoweight.methods.solvers.weighted_svm import Tuning
from evoweight.search.margins import Margins
from evoweight.search.problem import Problem, Record
from evoweight.support.threads import thread_map

_C_GRID = (1, 10, 100)


def compare(
    problem: Problem, formula: str, rivals: Sequence[str], folds: int, seed: int, threads: int
) -> Record:
    """The best of the rivals, whether the evolved formula beats it, and on what grounds."""
    targets = Margins(problem.classes, problem.groups)
    scoring = ScoringSettings(c_grid=_C_GRID, folds=folds, seed=seed)

    def validate(text: str) -> np.ndarray:
        tuning = Tuning(problem.weigher(text), problem.counts, problem.classes, problem.groups, scoring)
        return min(map(targets.losses, tuning.scores), key=targets.mean)

    evolved_losses, *of_rivals = thread_map(validate, [formula, *rivals], threads)
    rival, rival_losses = min(zip(rivals, of_rivals, strict=True), key=lambda pair: targets.mean(pair[1]))
    gain, error = targets.mean_and_error(rival_losses - evolved_losses)
    # The search has seen these rows, so a gain within its own noise is no gain.
    return {"rival": rival, "evolved": gain > error + 1e-6, "validation_gain": gain, "standard_error": error}

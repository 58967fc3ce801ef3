"""What the stages read of a regression that many jobs solve. It is no stage itself."""

import numpy as np

from evoweight.methods.solvers.conjugate_gradients import Descent
from evoweight.methods.solvers.primal_ridge import RidgeProblem, Solved
from evoweight.support.errors import Notice
from evoweight.support.formats import RIDGE_PASS, RIDGE_PROBLEM
from evoweight.support.threads import one_blas_thread
from evoweight.workflow.step import Step

_MOST_LEFT = 0.05
"""Under this share of the first residual, further steps change less than one answer in a hundred."""


def problem_of(step: Step) -> RidgeProblem:
    return RidgeProblem.restored(RIDGE_PROBLEM.read_state(step.input("problem"), "problem"))


def descent_after(step: Step, problem: RidgeProblem) -> Descent:
    """From the files of the last pass. They have no pulls once the descent has arrived."""
    first = RIDGE_PASS.read_states(step.inputs["passed"][0], ["descent", "pull"])
    descent = Descent(*first["descent"]) if "descent" in first else None
    if descent and "pull" not in first:
        return descent
    pulls = (RIDGE_PASS.read_states(file, ["pull"]).get("pull", 0) for file in step.inputs["passed"])
    return problem.stepped(descent, sum(pulls, np.zeros(1)))


def solved_by_passes(step: Step, method: str) -> Solved:
    with one_blas_thread():
        descent = descent_after(step, problem := problem_of(step))
    if descent.share_left > _MOST_LEFT:
        step.warn(Notice(f"the regression of {method} had not converged after its last round of jobs"))
    return Solved(problem, descent.solution)

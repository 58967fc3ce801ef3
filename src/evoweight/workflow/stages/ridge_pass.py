"""Take the step that the last pass allows, and make the next product over some shards' training rows."""

import numpy as np

from evoweight.data.splits import Splits
from evoweight.methods.covariates import CovariateCoding
from evoweight.support.formats import RIDGE_PASS, RIDGE_PROBLEM
from evoweight.support.threads import one_blas_thread
from evoweight.workflow.stages.inputs import channels_of
from evoweight.workflow.stages.passes import descent_after, problem_of
from evoweight.workflow.step import Listed, Step

_LEFT_AT_THE_END = 0.01


def main(step: Step, fold: str, rows: Listed, keeps_descent: bool) -> None:
    """`rows` count among the fold's training rows. All jobs of a pass take one step, and one keeps it."""
    problem, places = problem_of(step), np.array(rows.items, int)
    with one_blas_thread():
        descent = descent_after(step, problem) if "passed" in step.inputs else None
    states = {"descent": list(descent)} if descent and keeps_descent else {}
    if not (descent and descent.share_left <= _LEFT_AT_THE_END):
        samples = Splits.read(step.input("splits")).rows(fold, "train").samples[places]
        channels = channels_of(step, fold, samples)
        if coding := RIDGE_PROBLEM.read_states(step.input("problem"), ["covariates"]):
            channels = dict(CovariateCoding.restored(coding["covariates"]).applied(channels))
        states["pull"] = problem.pulled(channels, places, descent, step.threads).astype(np.float32)
    RIDGE_PASS.write_states(step.output, step.provenance(), **states)

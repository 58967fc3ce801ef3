"""Set up a regression whose rows are too many for one job. The jobs of `ridge_pass` then solve it."""

from evoweight.data.splits import Splits
from evoweight.evaluation.outcome import Outcome
from evoweight.methods.method import Method
from evoweight.support.formats import RIDGE_PROBLEM
from evoweight.workflow.stages.inputs import training_of
from evoweight.workflow.step import Step


def main(step: Step, method: Method, outcome: Outcome, fold: str) -> None:
    training = training_of(step, Splits.read(step.input("splits")), fold, step.threads, outcome)
    RIDGE_PROBLEM.write_states(step.output, step.provenance(), **method.posed(training))

"""Save the split that the plan drew, with what the check of the data found."""

from evoweight.data.splits import Splits
from evoweight.support.errors import Notice
from evoweight.support.formats import SPLITS
from evoweight.workflow.other_data import keep_results_of_other_samples
from evoweight.workflow.step import Listed, Step


def main(step: Step, splits: Splits, warnings: list[Notice], marks: Listed) -> None:
    """Every model and report comes after this step, which is therefore the place to keep the old ones."""
    keep_results_of_other_samples(step.root, step.wildcards["dataset"], marks.items)
    for warning in warnings:
        step.warn(warning)
    SPLITS.write_json(step.output, step.provenance(), vars(splits))

"""Save the split that the plan drew, with what the check of the data found."""

from evoweight.data.splits import Splits
from evoweight.support.formats import SPLITS
from evoweight.workflow.job import Job


def main(job: Job, splits: Splits, warnings: list[str]) -> None:
    for warning in warnings:
        job.warn(warning)
    SPLITS.write_json(job.output, job.provenance(), vars(splits))

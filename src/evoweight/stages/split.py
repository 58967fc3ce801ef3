"""Save the split that the plan drew."""

from evoweight.samples.splits_file import Splits
from evoweight.stages.job import Job, run


def main(job: Job) -> None:
    for warning in job.settings["warnings"]:
        job.warn(warning)
    Splits(**job.settings["splits"]).write(job.output("splits"), job.provenance())


if __name__ == "__main__":
    run(main)

"""Print a text that the plan has made."""

from evoweight.stages.job import Job, run


def main(job: Job) -> None:
    print(f"\n{job.settings['text']}\n")


if __name__ == "__main__":
    run(main)

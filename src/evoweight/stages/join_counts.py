"""Join the shards into one fold's counts file."""

from evoweight.samples.splits_file import Splits
from evoweight.stages.job import Job, run
from evoweight.vocabulary.counts_file import write_counts
from evoweight.vocabulary.files import join_shards, read_vocabulary


def main(job: Job) -> None:
    splits, fold = Splits.read(job.input("splits")), job.settings["fold"]
    _, layout = read_vocabulary(job.input("vocabulary"))
    counts = join_shards(job.inputs("shards"), fold, splits.samples, layout.terms)
    write_counts(job.output("counts"), job.provenance(), counts, layout, splits, fold)


if __name__ == "__main__":
    run(main)

"""Cluster the descriptors of one fold's training rows."""

from evoweight.descriptors.kept_file import read_descriptors
from evoweight.descriptors.settings import word_settings
from evoweight.parallel import usable_threads
from evoweight.stages.job import Job, run
from evoweight.vocabulary.codebook import Codebook
from evoweight.vocabulary.files import write_vocabulary


def main(job: Job) -> None:
    kept = read_descriptors(job.inputs("descriptors"), set(job.settings["train"]))
    codebook = Codebook.learn(kept, word_settings(job.settings["features"]), usable_threads(job.threads))
    write_vocabulary(job.output("vocabulary"), job.provenance(), codebook.centres, codebook.layout)


if __name__ == "__main__":
    run(main)

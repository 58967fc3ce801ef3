"""Cluster the descriptors of one fold's training rows."""

from evoweight.stages.job import Job, run
from evoweight.vocabulary.bag_of_words import BagOfWords
from evoweight.vocabulary.files import read_descriptors, write_vocabulary


def main(job: Job) -> None:
    features = job.settings["features"]
    words = BagOfWords(features["kind"], settings=features, n_jobs=job.threads)
    words._fit_sampled(read_descriptors(job.inputs("descriptors"), set(job.settings["train"])))
    write_vocabulary(job.output("vocabulary"), job.provenance(), words.vocabulary_, words.layout_)


if __name__ == "__main__":
    run(main)

"""Count the words of a shard's samples, under every fold's vocabulary at once."""

from evoweight.descriptors.kept_file import read_descriptors
from evoweight.descriptors.settings import word_settings
from evoweight.parallel import usable_threads
from evoweight.samples.excerpt import located
from evoweight.stages.job import Job, run
from evoweight.vocabulary.codebook import Codebook, count_words
from evoweight.vocabulary.files import read_vocabulary, write_shard


def main(job: Job) -> None:
    samples, settings = job.settings["samples"], word_settings(job.settings["features"])
    codebooks = [Codebook(*read_vocabulary(path)) for path in job.inputs("vocabularies")]
    given = read_descriptors(job.inputs("descriptors")) if settings.costly else map(located, samples.values())
    counts = count_words(given, settings, codebooks, usable_threads(job.threads))
    by_fold = dict(zip(job.settings["folds"], counts, strict=True))
    write_shard(job.output("counts"), job.provenance(), list(samples), by_fold)


if __name__ == "__main__":
    run(main)

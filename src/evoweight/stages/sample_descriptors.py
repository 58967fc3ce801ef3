"""Read every image of a shard, and keep a bounded sample of its descriptors."""

import numpy as np

from evoweight.descriptors.extraction import extract
from evoweight.descriptors.settings import word_settings
from evoweight.errors import some
from evoweight.parallel import thread_map, usable_threads
from evoweight.stages.job import Job, run
from evoweight.vocabulary.files import write_descriptors
from evoweight.vocabulary.sampling import sample_one


def main(job: Job) -> None:
    settings, samples = word_settings(job.settings["features"]), job.settings["samples"]
    featureless: list[str] = []

    def sample(name: str) -> np.ndarray:
        vectors = extract(samples[name]["path"], settings).vectors
        if not vectors.any() and not samples[name]["blank"]:
            featureless.append(name)
        return sample_one(vectors, settings.sample_per_image)

    sampled = dict(zip(samples, thread_map(sample, samples, usable_threads(job.threads)), strict=True))
    if featureless:
        job.warn(f"too small or too flat for {settings.kind}: {some(sorted(featureless), 20)}")
    write_descriptors(job.output("descriptors"), job.provenance(), sampled)


if __name__ == "__main__":
    run(main)

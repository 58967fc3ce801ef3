"""Describe every sample of a shard, and keep a bounded draw of its descriptors, or all if they are costly."""

import numpy as np

from evoweight.descriptors.extraction import extract
from evoweight.descriptors.kept_file import write_descriptors
from evoweight.descriptors.local import LocalDescriptors
from evoweight.descriptors.settings import word_settings
from evoweight.errors import some
from evoweight.parallel import thread_map, usable_threads
from evoweight.samples.excerpt import located
from evoweight.stages.job import Job, log, run
from evoweight.storage import Provenance
from evoweight.vocabulary.sampling import sample_one


def main(job: Job) -> None:
    settings, samples = word_settings(job.settings["features"]), job.settings["samples"]
    featureless, done = list[str](), list[str]()

    def kept(name: str) -> LocalDescriptors:
        found = extract(located(samples[name]), settings)
        if not found.vectors.any() and not samples[name]["blank"]:
            featureless.append(name)
        done.append(name)
        log.info("%d of %d samples", len(done), len(samples))
        drawn = sample_one(found.vectors, settings.sample_per_image)
        return found if settings.costly else LocalDescriptors(drawn, np.empty((0, 2)), found.whole)

    def provenance() -> Provenance:
        if featureless:
            job.warn(f"too small, short or flat for {settings.kind}: {some(sorted(featureless), 20)}")
        return job.provenance()

    described = thread_map(kept, samples, usable_threads(job.threads))
    write_descriptors(job.output("descriptors"), provenance, list(samples), described)


if __name__ == "__main__":
    run(main)

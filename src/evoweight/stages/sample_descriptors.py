"""Read every image of a shard, and keep a bounded sample of its descriptors."""

import numpy as np

from evoweight.descriptors.extraction import extract
from evoweight.descriptors.settings import feature_settings
from evoweight.errors import InputError, some, stop_if_any
from evoweight.parallel import thread_map, usable_threads
from evoweight.stages.job import Job, run
from evoweight.vocabulary.files import write_descriptors
from evoweight.vocabulary.sampling import sample_one


def main(job: Job) -> None:
    settings, samples = feature_settings(job.settings["features"]), job.settings["samples"]
    problems: list[str] = []
    blank: list[str] = []

    def sample(name: str) -> np.ndarray:
        try:
            vectors = extract(samples[name]["path"], settings).vectors
        except InputError as error:
            problems.append(str(error))
            return np.empty(0)
        if (vectors[-1:] == vectors[:1]).all() and (vectors == vectors[:1]).all():
            blank.append(name)
        return sample_one(vectors, settings.sample_per_image)

    sampled = dict(zip(samples, thread_map(sample, samples, usable_threads(job.threads)), strict=True))
    stop_if_any(sorted(problems))
    if blank:
        job.warn(
            f"{len(blank)} image(s) are blank or too small for {settings.kind}: {some(sorted(blank), 20)}"
        )
    write_descriptors(job.output("descriptors"), job.provenance(), sampled)


if __name__ == "__main__":
    run(main)

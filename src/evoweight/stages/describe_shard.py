"""Describe each sample of a shard by one vector."""

from evoweight.descriptors.columns_file import write_columns
from evoweight.descriptors.extraction import describe_all
from evoweight.descriptors.settings import feature_settings
from evoweight.errors import some
from evoweight.parallel import usable_threads
from evoweight.samples.excerpt import located
from evoweight.stages.job import Job, run


def main(job: Job) -> None:
    settings, samples = feature_settings(job.settings["features"]), job.settings["samples"]
    vectors = describe_all(map(located, samples.values()), settings, usable_threads(job.threads))
    if empty := [name for name, vector in zip(samples, vectors, strict=True) if not vector.any()]:
        job.warn(f"too small for {settings.kind}: {some(empty, 20)}")
    write_columns(job.output("columns"), job.provenance(), samples, vectors)


if __name__ == "__main__":
    run(main)

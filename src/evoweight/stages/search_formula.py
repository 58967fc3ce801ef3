"""Evolve one formula on one fold's training rows."""

from evoweight.provenance import read_provenance
from evoweight.search.evolved_weighting import EvolvedWeighting
from evoweight.search.formula_file import FORMULA
from evoweight.search.journal import Journal
from evoweight.stages.job import Job, log, run
from evoweight.vocabulary.counts_file import read_counts
from evoweight.weighting.operators import PROTECTION_NOTE


def main(job: Job) -> None:
    train, settings = read_counts(job.input("counts"), "train"), job.settings
    search = EvolvedWeighting(
        settings["preset"],
        layout=train.layout,
        settings=settings["search"],
        random_state=settings["seed"],
        n_jobs=job.threads,
        **settings["weighting"],
    )
    # Not an output of the rule: Snakemake deletes those of a job that failed.
    checkpoint = job.output("formula").with_suffix(".checkpoint")
    journal = Journal(checkpoint, job.recipe["digest"] + read_provenance(job.input("counts"))["id"])
    if journal.known:
        log.info("resuming with %d evaluations from the checkpoint", len(journal.known))
    search._fit(train.counts, train.labels, train.groups, journal)
    found = {
        name: getattr(search, f"{name}_") for name in ("formula", "fitness", "fallback", "front", "history")
    }
    content = {"note": PROTECTION_NOTE, "details": search._details} | found
    FORMULA.write_json(job.output("formula"), job.provenance(), content)
    checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    run(main)

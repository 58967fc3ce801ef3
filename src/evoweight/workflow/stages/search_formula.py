"""Evolve one formula on one fold's training rows."""

from evoweight.data.splits import Splits
from evoweight.encoders.features import read_features
from evoweight.evaluation.results import Key
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.problem import Problem
from evoweight.search.settings import SearchSettings
from evoweight.support.formats import FORMULA
from evoweight.support.storage import read_provenance
from evoweight.weighting.operators import PROTECTION_NOTE
from evoweight.weighting.weigher import WeightingSettings
from evoweight.workflow.job import Job, log


def main(job: Job, key: Key, search: SearchSettings, weighting: WeightingSettings, seed: int) -> None:
    rows = Splits.read(job.input("splits")).rows(key["fold"], "train")
    words = read_features(job.inputs["counts"], rows.samples, key["fold"])
    # Not an output of the rule: Snakemake deletes those of a job that failed.
    checkpoint = job.output.with_suffix(".checkpoint")
    journal = Journal(checkpoint, job.recipe["recipe"] + read_provenance(job.input("counts"))["id"])
    if journal.known:
        log.info("resuming with %d evaluations from the checkpoint", len(journal.known))
    problem = Problem.of(words.values, rows.labels, rows.groups, words.layout, weighting)
    outcome = evolve(problem, search, seed, job.threads, journal)
    names = ("details", "formula", "fitness", "fallback", "front", "history")
    found = {"note": PROTECTION_NOTE} | {name: getattr(outcome, name) for name in names}
    FORMULA.write_json(job.output, job.provenance(), found)
    checkpoint.unlink(missing_ok=True)

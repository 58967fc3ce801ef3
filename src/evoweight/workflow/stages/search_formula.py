"""Search for one formula on one fold's training rows."""

from evoweight.data.splits import Splits
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import RANDOM_SEARCH, Key
from evoweight.methods.method import Training, only
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.problem import Problem
from evoweight.search.settings import ChannelSettings, RuleSettings, SearchSettings
from evoweight.support.formats import FORMULA
from evoweight.weighting.operators import PROTECTION_NOTE
from evoweight.weighting.weigher import WeightingSettings
from evoweight.workflow.stages.inputs import training_of
from evoweight.workflow.step import Step, log, stored_provenance


def main(
    step: Step,
    key: Key,
    outcome: Outcome,
    search: ChannelSettings | SearchSettings | RuleSettings,
    weighting: WeightingSettings,
    left_out: list[str],
    seed: int,
) -> None:
    """`search` is read as the first type that takes its keys, and a preset has more keys than `best`."""
    training = training_of(step, Splits.read(step.input("splits")), key["fold"], step.threads, outcome)
    problem: Problem | Training = training
    if isinstance(search, SearchSettings):
        words = only(training.channels)
        problem = Problem.of(
            words.values, training.labels, training.groups, words.layout, weighting, left_out
        )
    # Not an output of the rule: Snakemake deletes those of a job that failed.
    checkpoint = step.output.with_suffix(".checkpoint")
    inputs = "".join(stored_provenance(file)["id"] for file in step.input_files)
    journal = Journal(checkpoint, step.recipe["recipe"] + inputs)
    if earlier := set(journal.known):
        log.info("resuming with %d evaluations from the checkpoint", len(earlier))
    result = evolve(problem, search, seed, step.threads, journal, is_random=key["method"] == RANDOM_SEARCH)
    if earlier:
        log.info("%d of the checkpoint's evaluations were used", len(earlier & journal.recalled))
    names = ("details", "formula", "fitness", "fallback", "front", "history", "parts")
    content = {"note": PROTECTION_NOTE} | {name: getattr(result, name) for name in names}
    FORMULA.write_json(step.output, step.provenance(), content)
    checkpoint.unlink(missing_ok=True)

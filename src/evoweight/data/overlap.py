"""Whether two data sets share samples in a way that would inflate a transfer between them."""

from pathlib import Path

from evoweight.data.contents import Survey
from evoweight.data.copies import copy_numbers


def trains_on_tests(source: Survey, target: Survey) -> bool:
    """Whether the first fold of `source` trains on a sample, or a copy of one, that `target` tests on."""
    trained = source.training_findings(source.splits.scored_folds[0])
    tested = {row for fold in target.splits.folds.values() for row in fold["test"]}
    tests = {sample.name: seen for row, (sample, seen) in enumerate(target.findings.items()) if row in tested}
    # Counts of the same files differ with the vocabulary, but they keep the files' names.
    if "counts" in (source.kind, target.kind) and any(
        Path(name).suffix for name in trained.keys() & tests.keys()
    ):
        return True
    if source.kind != target.kind:
        return False
    numbers = copy_numbers([*trained.values(), *tests.values()], source.kind).tolist()
    return not set(numbers[: len(trained)]).isdisjoint(numbers[len(trained) :])

"""How often the verdict says that evolution helped, when the labels are shuffled."""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.controls import fitted, searched
from benchmarks.derived import Derived
from evoweight.evaluation.results import BEST, BEST_STANDARD, EVOLVED, FIXED_RECIPE, PLAIN_SUM, Result
from evoweight.evaluation.scores import Scores
from evoweight.report.verdicts import verdicts


def _verdict(data: Derived, shuffle: int) -> str:
    """With one seed, which gives the narrowest interval."""
    rng, is_auto = np.random.default_rng(shuffle), data.features == "auto"
    training, test = (
        replace(own, labels=rng.permutation(own.labels)) for own in (data.rows("0"), data.rows("0", "test"))
    )
    found = searched(training, BEST if is_auto else "quick", shuffle)
    method, baseline = (BEST, PLAIN_SUM) if is_auto else (EVOLVED, BEST_STANDARD)
    models = {
        method: fitted(training, FIXED_RECIPE, recipe=found.formula),
        baseline: fitted(training, baseline),
    }
    key, samples = {"dataset": "", "features": "", "preset": "", "fold": "0"}, np.arange(len(test.labels))
    groups = np.full(len(samples), "") if test.groups is None else test.groups
    results = [
        Result(
            key | {"method": name},
            Scores(m.scores(test.channels), m.classes, samples, groups, test.labels, {}),
        )
        for name, m in models.items()
    ]
    sentence = verdicts(results, [(results[0].key, {"fallback": found.fallback})]).verdict.item()
    return sentence.partition(": ")[2].partition(",")[0]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shuffled", description=__doc__)
    parser.add_argument("features", help="auto, or the name of hard counts, which get the preset quick")
    parser.add_argument("folder", type=Path, help="a data/derived/<data set>")
    parser.add_argument("--runs", type=int, default=40)
    arguments = parser.parse_args()
    data = Derived(arguments.folder, arguments.features)
    with threadpool_limits(1):
        said = Counter(_verdict(data, shuffle) for shuffle in range(arguments.runs))
    print(*(f"{count} of {arguments.runs}: {answer}" for answer, count in said.most_common()), sep="\n")


if __name__ == "__main__":
    main()

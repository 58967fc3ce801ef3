"""How often the verdict says that evolution helped, when the labels are shuffled."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks import processes
from benchmarks.common import Folders, Row, verdict
from benchmarks.controls import fitted, searched
from benchmarks.derived import Derived
from evoweight.evaluation.results import BEST, EVOLVED, FIXED_RECIPE, Result
from evoweight.evaluation.scores import Scores
from evoweight.methods.recipes import fixed_recipe
from evoweight.report.verdicts import verdicts
from evoweight.weighting.mixture import mixture_text
from evoweight.weighting.schemes import FIXED_RECIPE_OF_COUNTS

_RUNS = 20


def _verdict(data: Derived, shuffle: int) -> str:
    """With one seed, which gives the narrowest interval."""
    rng, is_auto = np.random.default_rng(shuffle), data.features == "auto"
    training, test = (
        replace(own, labels=rng.permutation(own.labels)) for own in (data.rows("0"), data.rows("0", "test"))
    )
    found = searched(training, BEST if is_auto else "quick", shuffle)
    recipe = mixture_text(fixed_recipe(training.channels)) if is_auto else FIXED_RECIPE_OF_COUNTS
    models = {
        BEST if is_auto else EVOLVED: fitted(training, FIXED_RECIPE, recipe=found.formula),
        FIXED_RECIPE: fitted(training, FIXED_RECIPE, recipe=recipe),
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


def of_blood_cells(folders: Folders) -> Iterator[Row]:
    sheet, counted = folders.data / "blood_cells.csv", folders.out / "counts-blood_cells"
    options = ("--out", counted, "--seeds=0", "--set=duplicates=warn")
    processes.workflow_seconds(counted, processes.COMMAND, "run", sheet, *options)
    for search, out, features in (
        (BEST, processes.fitted(sheet, folders.out)[0], "auto"),
        ("quick", counted, "phow"),
    ):
        data = Derived(out / "data/derived/blood_cells", features)
        helped = sum(_verdict(data, shuffle) == "evolution helped" for shuffle in range(_RUNS))
        what = f"runs of `{search}` on shuffled labels that say that evolution helped"
        yield Row(what, f"{helped} of {_RUNS}", "", "", "at most 5%", verdict(helped <= 0.05 * _RUNS))

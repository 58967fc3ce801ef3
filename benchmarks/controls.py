"""Test macro-F1 of a search beside its controls. Each set's fixed recipe was found without that set."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import Folders, Row
from benchmarks.derived import Derived, problem_of
from benchmarks.processes import workflow_of
from benchmarks.recipes import recipes
from evoweight.evaluation.metrics import macro_f1
from evoweight.evaluation.results import BEST, FIXED_RECIPE, PLAIN_SUM, RANDOM_SEARCH
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.method import ROWS, Classifier, Training
from evoweight.methods.weighted import Weighted
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.problem import SearchResult
from evoweight.search.settings import PRESETS, ChannelSettings
from evoweight.weighting.mixture import mixture_text, parse_mixture

_SEEDS = 3


def fitted(training: Training, method: str, seed: int = 0, recipe: str = "") -> Classifier:
    """`method` is a baseline, a control, `best` or a preset."""
    is_auto, formula = ROWS not in training.channels, recipe
    if method == PLAIN_SUM:
        return KernelSum(recipe="plain-sum").fit(training)
    if method == FIXED_RECIPE and is_auto:
        formula = mixture_text(part for part in parse_mixture(recipe) if part.channel in training.channels)
    elif method != FIXED_RECIPE:
        formula = searched(training, method, seed).formula
    found = replace(training, formulas={ROWS: {"formula": formula}})
    return (KernelSum() if is_auto else Weighted()).fit(found)


def searched(training: Training, method: str, seed: int) -> SearchResult:
    if ROWS not in training.channels:
        return evolve(training, ChannelSettings(), seed, 1, Journal(), method == RANDOM_SEARCH)
    settings = PRESETS.get(method, PRESETS["robust"])
    return evolve(problem_of(training), settings, seed, 1, Journal(), method == RANDOM_SEARCH)


def _scored(folders: Folders, data: Derived, method: str, recipe: str = "") -> Row:
    """The mean and the standard deviation over the seeds. Each seed's score is kept."""
    what, f1s = f"{data.folder.name}: {method}{' --deep' * data.with_network}", []
    for seed in range(1 if method in (PLAIN_SUM, FIXED_RECIPE) else _SEEDS):
        if not (saved := folders.out / f"{data.features} {what.replace(':', '')} {seed}.json").exists():
            model, test = fitted(data.rows("0"), method, seed, recipe), data.rows("0", "test")
            truth = np.searchsorted(model.classes, test.labels)
            saved.write_text(json.dumps(100 * macro_f1(truth, model.scores(test.channels).argmax(axis=1))))
        f1s.append(json.loads(saved.read_text()))
    return Row(what, f"{np.mean(f1s):.2f}", "", f"{np.std(f1s, ddof=1):.2f}" if f1s[1:] else "")


def _derived(folders: Folders, config_name: str) -> list[Path]:
    return sorted(
        file.parent for file in workflow_of(folders, config_name, "counts").glob("data/derived/*/splits.json")
    )


def of_images(folders: Folders) -> Iterator[Row]:
    sets = _derived(folders, "images")
    if not (saved := folders.out / "recipes.json").exists():
        saved.write_text(json.dumps(recipes("auto", sets), indent=1))
    for folder in sets:
        data, recipe = Derived(folder, "auto"), json.loads(saved.read_text())[f"without {folder.name}"]
        yield Row(f"{folder.name}: test images", str(len(data.splits.rows("0", "test").labels)), "", "")
        for method in (PLAIN_SUM, FIXED_RECIPE, RANDOM_SEARCH, BEST):
            yield _scored(folders, data, method, recipe)
        if (folder / "auto.deep").exists():
            yield _scored(folders, Derived(folder, "auto", with_network=True), BEST)


def of_counts(folders: Folders) -> Iterator[Row]:
    """In the workflow, this control would also double the time of the search `paper`."""
    for folder in _derived(folders, "study"):
        if (folder / "phow").exists():
            yield _scored(folders, Derived(folder, "phow"), RANDOM_SEARCH)

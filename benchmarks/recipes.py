"""Finds the fixed recipes on training rows: one from all the given sets, and one without each of them."""

import argparse
import json
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy import optimize, special
from threadpoolctl import threadpool_limits

from benchmarks.derived import Derived, problem_of
from evoweight.data.folds import stratified_subset
from evoweight.methods.method import Training
from evoweight.methods.recipes import usual_formulas
from evoweight.search.channel_search import fitness_on_channels
from evoweight.search.loo_fitness import LooFitness
from evoweight.search.robust import as_mixture, fitness_on_counts
from evoweight.search.settings import RobustSettings
from evoweight.search.shares import Prior, loss_and_gradient
from evoweight.weighting.mixture import Part, mixture_text, part_of
from evoweight.weighting.parser import parse

_ROWS, _LEAST_SHARE = 800, 0.015
_PULL = 0.002
"""Toward equal shares, so that a channel which few sets have does not take all."""
_OF_RESIDUALS = ("byword(RES)", "byword(RES) * sat(SOFT)", "whiten(log1p(SOFT))")
_OF_RESIDUALS_IN_CELLS = ("byword(whole(RES))", "byword(root(whole(RES)))")
_LAYERS_OF_COUNTS = (
    ("{}", "whiten({})"),
    ("{}", "whole({})", "row({})"),
    ("{}", "sin({})", "abs(whiten({}))", "abs({0} - near({0}))"),
    ("log1p(TF)", "log1p(KIN)", "log1p(row(TF))", "log1p(whole(TF))", "log1p(TF + near(TF))"),
)


def _of_images(sets: dict[str, Training]) -> Callable[[Sequence[str]], str]:
    """A plain formula for each channel, and the shares with the least mean loss."""
    pool: list[Part] = []
    for name, own in (pair for training in sets.values() for pair in training.channels.items()):
        further = [*_OF_RESIDUALS, *_OF_RESIDUALS_IN_CELLS * (own.layout.cells > 1)] if own.layout else []
        parts = (part_of(text, 1, name) for text in (*usual_formulas(name, own), *further))
        pool += [part for part in parts if part not in pool]

    def loss_of(training: Training) -> Callable[[np.ndarray], tuple[float, np.ndarray]]:
        """By the logarithms of the pool's shares. A set may lack some channels."""
        fitness = fitness_on_channels(training, _ROWS, 0, 1)
        blocks = {
            at: fitness.block(part, 0) for at, part in enumerate(pool) if part.channel in training.channels
        }
        kernels: dict[int, Any] = {at: fitness.kernel([block], [1]) for at, block in blocks.items() if block}
        places, ridge, targets = list(kernels), fitness.ridge, fitness.targets

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = loss_and_gradient(
                [*kernels.values()], special.softmax(point[places]), ridge, targets
            )
            return value, np.bincount(places, gradient, len(pool))

        return loss

    losses = {name: loss_of(training) for name, training in sets.items()}

    def recipe(names: Sequence[str]) -> str:
        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            drift = point - point.mean()
            found = [(_PULL * drift @ drift / 2, _PULL * drift), *(losses[name](point) for name in names)]
            return 10 * sum(loss for loss, _ in found), 10 * np.sum(
                [gradient for _, gradient in found], axis=0
            )

        best = optimize.minimize(
            objective, np.zeros(len(pool)), jac=True, method="L-BFGS-B", options={"maxfun": 18}
        )
        # A channel's formulas are much alike, so its heaviest stands for them all.
        parts = [
            part._replace(share=share) for part, share in zip(pool, special.softmax(best.x), strict=True)
        ]
        heaviest = {part.channel: part for part in sorted(parts, key=lambda part: part.share)}
        totals = sorted(Prior.of(tuple(parts), 0).of_channels.items(), key=lambda pair: -pair[1])
        return mixture_text(
            heaviest[name]._replace(share=round(share, 2)) for name, share in totals if share >= _LEAST_SHARE
        )

    return recipe


def _of_counts(sets: dict[str, Training]) -> Callable[[Sequence[str]], str]:
    """Parts are added while the mean fitness pays for their nodes."""
    settings, fitnesses = RobustSettings(), dict[str, LooFitness]()
    texts = (a.format(b.format(c.format(d))) for a, b, c, d in product(*_LAYERS_OF_COUNTS))
    # A formula that pools over cells twice is nearly one that does so once.
    short = (text for text in texts if text.count("whole") + text.count("row") < 2)
    pool = [text for text in short if len(parse(text)[0]) + 2 <= settings.max_nodes]
    for name, training in sets.items():
        problem = problem_of(training)
        rows = stratified_subset(problem.classes, _ROWS, np.random.default_rng(0))
        fitnesses[name] = fitness_on_counts(problem.rows(rows), 0)

    def recipe(names: Sequence[str]) -> str:
        def score(text: str) -> float:
            found = [fitnesses[name].judge(as_mixture(fitnesses[name], text)) for name in names]
            fitness = np.mean([own.assessment.fitness if own else 0 for own in found])
            return float(fitness) - settings.size_cost * sum(map(len, parse(text)))

        def spread(text: str) -> float:
            blocks = (fitnesses[name].block(Part(parse(text)[0]), 0) for name in names)
            return float(np.exp(np.mean([np.log(block.variance) for block in blocks if block]) / 2))

        best = first = max(pool, key=score)
        for _ in range(settings.max_formulas - 1):
            factors = {text: float(f"{0.7 * spread(first) / spread(text):.1g}") for text in pool}
            longer = (
                f"{best}; {text if 0.7 <= f <= 1 else f'{f:g} * {text}'}" for text, f in factors.items()
            )
            if (found := max([best, *longer], key=score)) == best:
                break
            best = found
        return best

    return recipe


def recipes(features: str, folders: Sequence[Path]) -> dict[str, str]:
    sets = {folder.name: Derived(folder, features).rows("0") for folder in folders}
    recipe = (_of_images if features == "auto" else _of_counts)(sets)
    without = {f"without {name}": recipe([other for other in sets if other != name]) for name in sets}
    return {"all": recipe(list(sets))} | without


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recipes", description=__doc__)
    parser.add_argument("features", help="auto, or the name of hard counts such as phow")
    parser.add_argument("folders", nargs="+", type=Path, help="each a data/derived/<data set>")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        print(json.dumps(recipes(arguments.features, arguments.folders), indent=1))


if __name__ == "__main__":
    main()

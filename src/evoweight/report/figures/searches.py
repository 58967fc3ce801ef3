"""How the searches went: fitness over the generations, and against size."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoweight.evaluation.results import EVOLVED
from evoweight.report.contents import Subject
from evoweight.report.figures.labels import title_of
from evoweight.report.figures.style import MARKERS, stroke
from evoweight.report.settings import Style
from evoweight.report.stored import Stored, of_saved_models

_MOST_SEEDS_NAMED = 10


def fitness(stored: Stored, subject: Subject, style: Style) -> Figure:
    def draw(axes: Any, rows: pd.DataFrame, number: int) -> None:
        # A search that stopped early keeps its last fitness.
        curve = rows.pivot(index="generation", columns="fold", values="best_fitness").ffill().mean(axis=1)
        marker = "o" if len(curve) == 1 else ""
        axes.plot(curve, drawstyle="steps-post", marker=marker, **stroke(style, number))

    return _by_seed(stored.of("generations", subject), subject, style, draw, "Generation")


def size_against_fitness(stored: Stored, subject: Subject, style: Style) -> Figure:
    def draw(axes: Any, rows: pd.DataFrame, number: int) -> None:
        look = {"marker": MARKERS[number % len(MARKERS)], "ms": 3, "mew": 0.7, "mfc": "white", "lw": 0.8}
        axes.plot(rows["size"], rows.fitness, drawstyle="steps-post", **look, **stroke(style, number))

    return _by_seed(of_saved_models(stored.of("fronts", subject)), subject, style, draw, "Nodes")


def _by_seed(
    table: pd.DataFrame, subject: Subject, style: Style, draw: Callable[..., None], xlabel: str
) -> Figure:
    """One panel a preset, as their fitnesses are different measures."""
    presets = table[table.method == EVOLVED].groupby("preset", sort=False)
    shape = (1, len(presets)) if style.columns != 1 else (len(presets), 1)
    width = style.width(min(2, len(presets)))
    figure = Figure(figsize=(width, 1.8 * shape[0] + 5 * style.line))
    for axes, (preset, rows) in zip(figure.subplots(*shape, squeeze=False).flat, presets, strict=True):
        for number, (_, of_seed) in enumerate(rows.groupby("seed", sort=False)):
            draw(axes, of_seed, number)
        title = title_of(subject, style, width / shape[1] - 0.7, preset)
        axes.set(xlabel=xlabel, ylabel="Fitness", title=title)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_locator(MaxNLocator(5))
        axes.ticklabel_format(axis="y", useOffset=False)
    if len(seeds := rows.seed.unique()) <= _MOST_SEEDS_NAMED:
        across = max(1, min(len(seeds), style.letters(width) // 8))
        figure.legend(axes.lines, list(seeds), title="Seed", loc="outside lower center", ncols=across)
    return figure

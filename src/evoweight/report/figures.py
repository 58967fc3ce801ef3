"""Figures 10 and 11 of Escalante et al., and fitness over the generations."""

import math
from collections import Counter

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoweight.evaluation.results import BEST_STANDARD, EVOLVED
from evoweight.report.style import COLOURS, WIDTH, label
from evoweight.weighting.formula import nodes_of
from evoweight.weighting.parser import parse
from evoweight.weighting.pyramid import RELATIONS
from evoweight.weighting.terminals import PAPER_ALIASES, TERMINALS

_SET = ["dataset", "features"]
_PANELS_A_ROW = 3
_MIXING_OPERATORS = ("whiten", "whole", *RELATIONS)


def gains(scores: pd.DataFrame) -> Figure:
    """Bars are means, and dots are seeds."""
    standard = scores[scores.method == BEST_STANDARD].groupby(_SET).macro_f1.mean()
    runs = scores[scores.method == EVOLVED].groupby([*_SET, "preset"], sort=False)
    figure = Figure(figsize=(WIDTH, 0.9 + 0.35 * len(runs)))
    absolute, relative = figure.subplots(1, 2, sharey=True)
    for place, (key, rows) in enumerate(runs):
        baseline = standard[key[:2]]
        points = 100 * (rows.groupby("seed").macro_f1.mean() - baseline)
        for axes, values, colour in (
            (absolute, points, COLOURS[0]),
            (relative, points / (baseline or np.nan), COLOURS[1]),
        ):
            axes.barh(place, values.mean(), 0.6, color=colour)
            axes.plot(
                values, [place] * len(values), "o", markersize=3, color="black", markerfacecolor="white"
            )
    absolute.set_yticks(range(len(runs)), [label(*key) for key, _ in runs])
    absolute.set_ylim(len(runs) - 0.4, -0.6)
    absolute.set_xlabel("Gain over best-standard, macro-F1 points")
    relative.set_xlabel("Relative gain, %")
    for axes in (absolute, relative):
        axes.use_sticky_edges = False
        axes.axvline(0, color="black", linewidth=0.8)
    return figure


def terminal_use(formulas: pd.DataFrame) -> Figure:
    """One panel a preset: the share of its formulas that use each terminal, or operator that mixes terms."""
    presets = formulas[formulas.method == EVOLVED].groupby("preset", sort=False).formula
    figure = Figure(figsize=(WIDTH, 2.2 * len(presets)))
    for axes, (preset, texts) in zip(figure.subplots(len(presets), squeeze=False).flat, presets, strict=True):
        uses = Counter(node for text in texts for node in set(nodes_of(parse(text))))
        if preset == "paper":
            names = {f"{name} ({alias})": name for alias, name in PAPER_ALIASES.items()}
        else:
            names = {name: name for name in (*TERMINALS, *_MIXING_OPERATORS) if name in uses}
        axes.bar(list(names), [100 * uses[name] / len(texts) for name in names.values()], color=COLOURS[0])
        axes.tick_params(axis="x", labelrotation=90)
        axes.set(ylabel="Formulas, %", ylim=(0, 100), title=f"{preset}: {len(texts)} formula(s)")
        axes.margins(x=0.01)
    return figure


def fitness(generations: pd.DataFrame) -> Figure:
    """The best fitness so far: one line a seed, averaged over folds."""
    runs = generations.groupby([*_SET, "preset"], sort=False)
    columns = min(_PANELS_A_ROW, len(runs))
    rows = math.ceil(len(runs) / columns)
    figure = Figure(figsize=(WIDTH if columns > 1 else WIDTH / 2, 0.4 + 2 * rows))
    for place, (key, run) in enumerate(runs):
        axes = figure.add_subplot(rows, columns, place + 1, title=label(*key), xlabel="Generation")
        for number, (seed, of_seed) in enumerate(run.groupby("seed", sort=False)):
            # A search that stopped early keeps its last fitness.
            curve = (
                of_seed.pivot(index="generation", columns="fold", values="best_fitness").ffill().mean(axis=1)
            )
            colour, dashes = COLOURS[number % len(COLOURS)], ("-", "--", ":", "-.")[number % 4]
            axes.plot(
                curve,
                drawstyle="steps-post",
                label=f"seed {seed}",
                linewidth=1.1,
                color=colour,
                linestyle=dashes,
            )
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.set_ylabel("" if place % columns else "Best fitness")
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3 if columns == 1 else 5,
    )
    return figure

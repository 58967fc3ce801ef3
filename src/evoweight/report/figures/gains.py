"""Figure 10 of Escalante et al."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from evoweight.evaluation.bootstrap import LEAST_UNITS
from evoweight.evaluation.results import BEST_STANDARD, EVOLVED
from evoweight.report.contents import Subject
from evoweight.report.figures.labels import distinct
from evoweight.report.figures.style import stroke
from evoweight.report.settings import Style
from evoweight.report.stored import RUN, SET, Stored

_HATCHES = ("", "////", "....")


def _look(style: Style, number: int) -> dict[str, Any]:
    """A bar is paler than its colour, so that dots and whiskers show on it."""
    pale = tuple(0.35 + 0.65 * part for part in to_rgb(stroke(style, number)["color"]))
    return {"facecolor": pale, "hatch": _HATCHES[number], "hatchcolor": "white", "linewidth": 0}


def gains(stored: Stored, _: Subject, style: Style) -> Figure:
    """In one column, the relative gain is left out."""
    scores, verdicts = stored["scores"], stored["verdicts"][stored["verdicts"].rival == BEST_STANDARD]
    standard = scores[scores.method == BEST_STANDARD].groupby(SET).macro_f1.mean()
    seeds = scores[scores.method == EVOLVED].groupby([*RUN, "seed"]).macro_f1.mean()
    sets = list(dict.fromkeys(zip(verdicts.dataset, verdicts.features, strict=True)))
    presets = list(verdicts.preset.unique())
    looks = {preset: _look(style, number) for number, preset in enumerate(presets)}
    pitch = min(style.line * (0.9 + 0.9 * len(presets)), max(1.05 * style.line, 7.8 / len(sets)))
    figure = Figure(figsize=(style.width(2), 5.5 * style.line + pitch * len(sets)))
    panels = figure.subplots(1, 1 if style.columns == 1 else 2, sharey=True, squeeze=False)[0]
    for row in verdicts.itertuples():
        baseline, thickness = standard[row.dataset, row.features], 0.8 / len(presets)
        place = sets.index((row.dataset, row.features)) - 0.4 + thickness * (presets.index(row.preset) + 0.5)
        points = seeds[row.dataset, row.features, row.preset] - baseline
        for axes, scale in zip(panels, (100, 100 / (baseline or np.nan)), strict=False):
            axes.barh(place, scale * points.mean(), thickness, **looks[row.preset])
            if row.units >= LEAST_UNITS:
                interval = [scale * row.low, scale * row.high]
                axes.plot(interval, [place] * 2, "|-", color="black", lw=0.6, ms=3, mew=0.6)
            axes.plot(scale * points, [place] * len(points), "o", ms=2.4, mew=0.5, color="black", mfc="white")
    several = len({features for _, features in sets}) > 1
    parts = (
        (style.names.dataset(name), style.names.feature_set(own) if several else "") for name, own in sets
    )
    names = [", ".join(filter(None, pair)) for pair in parts]
    panels[0].set_yticks(range(len(sets)), distinct(names, style.letters(0.2 * style.width(2) + 0.75)))
    panels[0].set_ylim(len(sets) - 0.45, -0.55)
    for axes, unit in zip(panels, ("Gain, macro-F1 points", "Relative gain, %"), strict=False):
        axes.use_sticky_edges = False
        axes.axvline(0, color="black", linewidth=0.6)
        axes.set_xlabel(unit)
        axes.tick_params(axis="y", length=0)
        axes.spines.left.set_visible(False)
    handles = [Patch(**look) for look in looks.values()]
    figure.legend(handles, presets, loc="outside upper center", ncols=3)
    return figure

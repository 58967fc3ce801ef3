"""Critical-difference diagrams."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from evoweight.evaluation import ranks
from evoweight.report.ensemble_tables import comparable, pools
from evoweight.report.style import COLOURS, WIDTH, label


def critical_differences(scores: pd.DataFrame) -> Figure:
    found = [(key, comparable(aucs)) for key, aucs in pools(scores)]
    heights = [0.9 + 0.15 * aucs.shape[1] for _, aucs in found]
    figure = Figure(figsize=(WIDTH, sum(heights)))
    for axes, (key, aucs) in zip(
        figure.subplots(len(found), squeeze=False, height_ratios=heights).flat, found, strict=True
    ):
        _draw(axes, aucs, label(*key))
    return figure


def _draw(axes: Any, aucs: pd.DataFrame, title: str) -> None:
    """One row a method. Two methods differ if their bars do not overlap."""
    sets, methods = aucs.shape
    if not sets or methods < 2:
        axes.set_title(f"{title}: nothing to rank")
        axes.set_axis_off()
        return
    means = pd.Series(ranks.mean_ranks(aucs.values), aucs.columns).sort_values(kind="stable")
    difference = ranks.critical_difference(sets, methods)
    if difference > methods - 1:
        note = "too few for any difference to be significant"
    else:
        note = f"critical difference {difference:.1f} at {ranks.ALPHA} (bars that do not overlap)"
        axes.hlines(
            range(methods), means - difference / 2, means + difference / 2, color=COLOURS[0], linewidth=2
        )
        axes.axvspan(*means.iloc[0] + np.array([-0.5, 0.5]) * difference, color="0.92", zorder=0)
    axes.plot(means, range(methods), "o", color="black", markersize=4)
    axes.set_yticks(range(methods), [label(name) for name in means.index])
    axes.set_xticks(range(1, methods + 1))
    axes.set(ylim=(methods - 0.5, -0.7), xlabel="Mean rank by AUC (1 is the best)")
    axes.set_title(f"{title}: {sets} data set{'s' * (sets > 1)}, {note}")

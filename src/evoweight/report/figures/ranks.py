"""Critical-difference diagrams."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoweight.evaluation import ranks
from evoweight.report.contents import Subject
from evoweight.report.figures.labels import distinct, wrapped
from evoweight.report.settings import Style
from evoweight.report.stored import Stored
from evoweight.report.tables import ensembles, weighting
from evoweight.report.tables.cells import counted


def ensemble_ranks(stored: Stored, subject: Subject, style: Style) -> Figure:
    pools = {", ".join(key): ensembles.comparable(aucs) for key, aucs in ensembles.pools(stored["scores"])}
    # One data set ranks nothing that its row of the table does not show.
    several = {title: aucs for title, aucs in pools.items() if len(aucs) > 1}
    return _diagrams(several or dict([next(iter(pools.items()))]), "AUC", ensembles.ALPHA, subject, style)


def scheme_ranks(stored: Stored, subject: Subject, style: Style) -> Figure:
    f1s = weighting.by_dataset(stored["scores"]).dropna(axis=1)
    return _diagrams({"Weighting": f1s}, "macro-F1", weighting.ALPHA, subject, style)


def _diagrams(
    pools: dict[str, pd.DataFrame], measure: str, alpha: float, subject: Subject, style: Style
) -> Figure:
    heights = [style.line * (6.5 + 1.05 * scores.shape[1]) for scores in pools.values()]
    figure = Figure(figsize=(style.width(1), sum(heights)))
    panels = figure.subfigures(len(pools), squeeze=False, height_ratios=heights).flat
    for panel, (title, scores) in zip(panels, pools.items(), strict=True):
        axes = panel.add_subplot(xlabel=f"Mean rank by {measure} (1 is the best)")
        note = _draw(axes, scores, alpha, style)
        count = counted(len(scores), "data set")
        panel.suptitle(
            wrapped(style.title(subject.kind, f"{title}, {count}: {note}"), style, style.width(1) - 0.1, 3)
        )
    return figure


def _draw(axes: Any, scores: pd.DataFrame, alpha: float, style: Style) -> str:
    sets, methods = scores.shape
    if not sets or methods < 2:
        axes.set_axis_off()
        return "nothing to rank"
    means = pd.Series(ranks.mean_ranks(scores.values), scores.columns).sort_values(kind="stable")
    axes.plot(means, range(methods), "o", color="black", markersize=3.5, zorder=3)
    axes.set_yticks(
        range(methods),
        distinct(list(map(style.names.method, means.index)), style.letters(0.35 * style.width(1))),
    )
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.set_ylim(methods - 0.5, -0.7)
    if (difference := ranks.critical_difference(sets, methods, alpha)) > methods - 1:
        return "too few for any difference to be significant"
    if (p := ranks.friedman_p(scores.values)) >= alpha:
        return f"Friedman's test shows no difference (p = {p:.2g})"
    axes.hlines(
        range(methods), means - difference / 2, means + difference / 2, style.colours[0], linewidth=1.6
    )
    axes.axvspan(*means.iloc[0] + np.array([-0.5, 0.5]) * difference, color="0.92", zorder=0)
    return f"Friedman's p = {p:.2g}, critical difference {difference:.1f} at {alpha}"

"""Samples as points: along the indices of the rule, and on the map of the model's space."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from evoweight.report.contents import Subject
from evoweight.report.figures.labels import distinct, shortened, title_of, whole_lines
from evoweight.report.figures.style import MARKERS
from evoweight.report.finding_texts import LETTERS
from evoweight.report.settings import Style
from evoweight.report.stored import Stored
from evoweight.weighting.indices import panels

_LONGEST_NAME, _MOST_SITES = 26, 14


def rule(stored: Stored, subject: Subject, style: Style) -> Figure:
    indices, points, borders = (
        stored.of_dataset(f"rule_{name}", subject.dataset) for name in ("indices", "points", "borders")
    )
    outcome, count = stored.outcomes[subject.dataset], len(indices)
    classes = outcome.arranged(points.label) if outcome.has_classes else []
    pairs = panels(count) if classes else [(at, at) for at in range(min(count, 2))]
    figure, plots = _side_by_side(subject, style, len(pairs), len(classes) * (count > 1))
    letters = style.letters(0.75 * figure.get_figwidth() / len(plots))

    def scaled(axis: Any, at: int) -> None:
        name = indices.formula.iloc[at].replace('"', "").replace(" * ", " \N{MULTIPLICATION SIGN} ")
        axis.set_label_text("\n".join(whole_lines(shortened(f"{LETTERS[at]}: {name}", 3 * letters), letters)))
        axis.set_major_locator(MaxNLocator(4))
        if (
            indices.is_logarithmic.iloc[at]
            and (span := points[LETTERS[at]].max() / points[LETTERS[at]].min()) > 4
        ):
            axis.axes.set(**{f"{axis.axis_name}scale": "log"})
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 60 else (1,), numticks=7))
            axis.set_major_formatter(StrMethodFormatter("{x:g}"))
            axis.set_minor_formatter(NullFormatter())

    for panel, (axes, (across, up)) in enumerate(zip(plots, pairs, strict=False)):
        x, lines = points[LETTERS[across]], borders[borders.panel == panel]
        if not classes:
            axes.scatter(x, points.label.astype(float), 6, style.colours[0], alpha=0.6, linewidths=0)
            axes.set_ylabel("True value")
        elif across == up:
            jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(x))
            _by_kind(axes, x, points.label.map(classes.index) + jitter, points.label, classes, style)
            axes.set_yticks(range(len(classes)), distinct(list(map(style.names.label, classes)), 14))
            axes.vlines(lines.x, -0.5, len(classes) - 0.5, "0.2", linewidth=0.8)
        else:
            _by_kind(axes, x, points[LETTERS[up]], points.label, classes, style)
            for _, line in lines.groupby("line"):
                axes.plot(line.x, line.y, color="0.2", lw=0.6)
            scaled(axes.yaxis, up)
        scaled(axes.xaxis, across)
    if classes and count > 1:
        _legend(figure, plots[0], list(map(style.names.label, classes)), style, figure.get_figwidth())
    return figure


def sample_map(stored: Stored, subject: Subject, style: Style) -> Figure:
    points, outcome = stored.of_dataset("sample_map", subject.dataset), stored.outcomes[subject.dataset]
    classes = outcome.arranged(points.label) if outcome.has_classes else []
    sites = [*points.value[points.value != ""].value_counts(sort=False).nlargest(_MOST_SITES).index]
    sites.sort(key=lambda name: (len(name), name))
    width = style.width(2 if sites or len(classes) > 8 else 1)
    inches = width / (1 + bool(sites))
    rows = max(_legend_rows(classes, style, inches), _legend_rows(sites, style, inches) + 1)
    figure = Figure(figsize=(width, min(inches, 4) + (3 + rows) * style.line))
    figure.suptitle(title_of(subject, style, width))
    of_labels, *of_sites = figure.subfigures(1, 1 + bool(sites), squeeze=False)[0]
    axes = of_labels.add_subplot(xticks=[], yticks=[], title="By class" if classes else "By the true value")
    if classes:
        _by_kind(axes, points.x, points.y, points.label, classes, style)
        _legend(of_labels, axes, list(map(style.names.label, classes)), style, inches)
    else:
        dots = axes.scatter(points.x, points.y, 8, points.label.astype(float), cmap="viridis", linewidths=0)
        of_labels.colorbar(dots, location="bottom", shrink=0.8)
    for holder in of_sites:
        axes = holder.add_subplot(xticks=[], yticks=[], title=shortened(f"By {points.column.iloc[0]}", 30))
        _by_kind(axes, points.x, points.y, points.value, sites, style)
        others = points[~points.value.isin(sites)]
        axes.scatter(others.x, others.y, 5, "0.8", linewidths=0, zorder=0)
        _legend(holder, axes, [*sites, *["others"] * bool(len(others))], style, inches)
    for axes in figure.axes:
        axes.spines[:].set_visible(True)
    return figure


def _side_by_side(subject: Subject, style: Style, count: int, in_legend: int) -> tuple[Figure, Any]:
    width = style.width(2 if count > 1 or in_legend > 8 else 1)
    rows = _legend_rows(["x" * 18] * in_legend, style, width)
    figure = Figure(figsize=(width, min(0.75 * width / max(count, 1), 3.4) + (5 + rows) * style.line))
    figure.suptitle(title_of(subject, style, width))
    return figure, figure.subplots(1, max(count, 1), squeeze=False)[0]


def _by_kind(
    axes: Any, x: pd.Series, y: pd.Series, kinds: pd.Series, order: Sequence[str], style: Style
) -> None:
    """Colours and marks repeat at different paces, so that many kinds stay apart."""
    for at, kind in enumerate(order):
        colour, marker = style.colours[at % len(style.colours)], (*MARKERS, "P")[at % (len(MARKERS) + 1)]
        axes.scatter(
            x[kinds == kind],
            y[kinds == kind],
            12 if len(x) < 300 else 6,
            colour,
            marker=marker,
            alpha=0.75,
            linewidths=0,
        )


def _columns(names: Sequence[str], style: Style, inches: float) -> int:
    return max(1, style.letters(inches) // (min(_LONGEST_NAME, max(map(len, names), default=0)) + 6))


def _legend_rows(names: Sequence[str], style: Style, inches: float) -> int:
    return ceil(len(names) / _columns(names, style, inches))


def _legend(holder: Any, axes: Any, names: list[str], style: Style, inches: float) -> None:
    look = {"loc": "outside lower center", "handlelength": 1, "handletextpad": 0.3, "markerscale": 1.6}
    holder.legend(
        axes.collections[: len(names)],
        distinct(names, _LONGEST_NAME),
        ncols=_columns(names, style, inches),
        **look,
    )

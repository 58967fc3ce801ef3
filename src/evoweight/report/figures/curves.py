"""Curves: weight against count, ROC, precision against recall, calibration, and learning."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoweight.evaluation.results import EVOLVED
from evoweight.report.contents import Subject
from evoweight.report.figures.labels import shortened, title_of, whole_lines
from evoweight.report.figures.style import MARKERS, stroke
from evoweight.report.measures import MEASURES
from evoweight.report.outcome_report import report_of
from evoweight.report.settings import Style
from evoweight.report.stored import Stored, method_name


def weights(stored: Stored, subject: Subject, style: Style) -> Figure:
    axes, names, greys = new_axes(subject, style, 2.3), list[str](), 0
    for (method, preset), rows in stored.of("weights", subject).groupby(["method", "preset"], sort=False):
        if method == EVOLVED:
            look = stroke(style, len(names)) | {"linestyle": "-", "marker": MARKERS[len(names)]}
            axes.plot(rows["count"], rows.weight, lw=1.6, ms=3.5, markevery=0.12, zorder=3, **look)
        else:
            axes.plot(rows["count"], rows.weight, lw=0.9, **stroke(style, greys) | {"color": "0.35"})
            greys += 1
        names.append(shortened(style.names.method(method_name(method, preset)), 24))
    axes.set(xlabel="Count", ylabel="Weight, scaled")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.figure.legend(
        axes.lines, names, loc="outside lower center", ncols=style.letters(style.width(1)) // 24 or 1
    )
    return axes.figure


def roc(stored: Stored, subject: Subject, style: Style) -> Figure:
    """Curves that hug the corner would look alike, so then only that corner is shown."""
    curves = stored.of("roc", subject)
    hugs_corner = (curves.true_rate[curves.false_rate > 0.05] > 0.9).all()
    points = stored.of("operating_point", subject)
    hugs_corner &= (points[["sensitivity", "specificity"]] > 0.8).all(axis=None)
    side, part = (0.2, "top left corner") if hugs_corner else (1, "")
    axes = new_axes(subject, style, 2.1, part)
    for number, (name, rows) in enumerate(_by_method(curves, style)):
        label = f"{name}: {rows.auc.iloc[0]:.3f}" if name else f"{rows.auc.iloc[0]:.3f}"
        axes.plot([0, *rows.false_rate], [0, *rows.true_rate], label=label, **stroke(style, number))
    for point in points.itertuples():
        axes.hlines(
            point.sensitivity, 1 - point.specificity_high, 1 - point.specificity_low, "black", linewidth=0.6
        )
        axes.vlines(
            1 - point.specificity, point.sensitivity_low, point.sensitivity_high, "black", linewidth=0.6
        )
        axes.scatter(
            1 - point.specificity, point.sensitivity, 22, style.colours[0], edgecolors="black", zorder=4
        )
    axes.set(xlabel=_with_positives("False positive rate", curves, axes, style), ylabel="True positive rate")
    axes.set(xlim=(-0.02 * side, side), ylim=(1 - side, 1 + 0.02 * side))
    return _with_legend(axes, loc="lower right")


def precision_recall(stored: Stored, subject: Subject, style: Style) -> Figure:
    axes = new_axes(subject, style, 2.3)
    for number, (name, rows) in enumerate(
        _by_method(curves := stored.of("precision_recall", subject), style)
    ):
        axes.plot(rows.recall, rows.precision, label=name, **stroke(style, number))
    axes.set(
        xlabel=_with_positives("Recall (sensitivity)", curves, axes, style),
        ylabel="Precision",
        xlim=(0, 1.02),
        ylim=(0, 1.02),
    )
    return _with_legend(
        axes, axes.figure, loc="outside lower center", ncols=style.letters(style.width(1)) // 26 or 1
    )


def _with_positives(label: str, curves: pd.DataFrame, axes: Any, style: Style) -> str:
    """The label, and under it what counts as positive. The figure grows by those lines."""
    names = [style.names.label(name) for name in curves.positive.iloc[0].splitlines()] if len(curves) else []
    text = f"Positive: {', '.join(names)}" if names else "Each class in turn is positive"
    lines = whole_lines(text, style.letters(axes.figure.get_figwidth() - 0.8))
    axes.figure.set_figheight(axes.figure.get_figheight() + len(lines) * style.line)
    return "\n".join([label, *lines])


def calibration(stored: Stored, subject: Subject, style: Style) -> Figure:
    bins, axes = stored.of("calibration", subject), new_axes(subject, style, 2.1)
    axes.plot([0, 100], [0, 100], color="0.6", lw=0.6)
    sizes = 6 + 110 * bins.samples / bins.samples.sum()
    axes.scatter(
        100 * bins.probability, 100 * bins.accuracy, sizes, style.colours[0], zorder=3, clip_on=False
    )
    error = np.average(abs(bins.probability - bins.accuracy), weights=bins.samples)
    axes.text(0.97, 0.05, f"Mean gap: {100 * error:.1f} points", ha="right", transform=axes.transAxes)
    axes.set(
        xlabel="Probability of the predicted class, %",
        ylabel="Right answers, %",
        xlim=(0, 103),
        ylim=(0, 105),
    )
    return axes.figure


def learning_curve(stored: Stored, subject: Subject, style: Style) -> Figure:
    unit = "groups" if "samples" not in set(stored.of("estimates", subject).level) else "samples"
    return _score_against("rows", f"Training {unit}", stored, subject, style)


def early(stored: Stored, subject: Subject, style: Style) -> Figure:
    return _score_against("percent", "Share of each sequence that is seen, %", stored, subject, style)


def _score_against(column: str, label: str, stored: Stored, subject: Subject, style: Style) -> Figure:
    points, axes = stored.of(subject.kind, subject), new_axes(subject, style, 1.9)
    measure = MEASURES[report_of(stored.outcomes[subject.dataset]).lead]
    axes.vlines(
        points[column],
        measure.scale * points.low,
        measure.scale * points.high,
        style.colours[0],
        linewidth=0.7,
    )
    axes.plot(points[column], measure.scale * points.estimate, marker="o", ms=3.5, **stroke(style, 0))
    axes.set(xlabel=label, ylabel=f"Test {measure.title}" + ", %" * (measure.scale == 100), xlim=(0, None))
    if points.empty:
        axes.text(0.5, 0.5, "Not asked for on this data set", ha="center", transform=axes.transAxes)
    return axes.figure


def _by_method(curves: pd.DataFrame, style: Style) -> Iterator[tuple[str, pd.DataFrame]]:
    for (method, preset), rows in curves.groupby(["method", "preset"], sort=False):
        yield shortened(style.names.method(method_name(method, preset)), 24), rows


def _with_legend(axes: Any, holder: Any = None, **place: Any) -> Figure:
    # Given by hand, as Matplotlib would pass over a name that starts with an underscore.
    named = {line: line.get_label() for line in axes.lines if not line.get_label().startswith("_child")}
    if named:
        (holder or axes).legend(list(named), list(named.values()), **place)
    elif not axes.lines:
        axes.text(0.5, 0.5, "No fold tests on two classes", ha="center", transform=axes.transAxes)
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    return axes.figure


def new_axes(subject: Subject, style: Style, height: float, *more: str) -> Any:
    width = style.width(1)
    figure = Figure(figsize=(width, height * (width / 3.4) ** 0.5 + 5 * style.line))
    return figure.add_subplot(title=title_of(subject, style, width - 0.7, *more))

"""Predicted numbers against the true ones, and Bland and Altman's plot of their differences."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from evoweight.report.contents import Subject
from evoweight.report.figures.curves import new_axes
from evoweight.report.measures import MEASURES
from evoweight.report.settings import Style
from evoweight.report.stored import Stored

_DEVIATIONS_OF_95 = 1.96
_ERROR = MEASURES["mae"]


def predicted(stored: Stored, subject: Subject, style: Style) -> Figure:
    points, measured, axes = (
        stored.of("numbers", subject),
        _measured(stored, subject),
        new_axes(subject, style, 2.4),
    )
    ends = pd.concat([points.true_number, points.predicted_number]).agg(["min", "max"])
    axes.fill_between(ends, ends - measured.half_width, ends + measured.half_width, color="0.92", linewidth=0)
    axes.plot(ends, ends, color="0.4", lw=0.6)
    _dots(axes, points.true_number, points.predicted_number, style)
    note = "\n".join(
        f"{MEASURES[name].title} {MEASURES[name].shown(measured[name])}" for name in ("mae", "r2")
    )
    axes.text(0.04, 0.97, note, va="top", transform=axes.transAxes)
    axes.set(xlabel="True value", ylabel="Predicted value")
    return axes.figure


def bland_altman(stored: Stored, subject: Subject, style: Style) -> Figure:
    points, measured, axes = (
        stored.of("numbers", subject),
        _measured(stored, subject),
        new_axes(subject, style, 2.1),
    )
    _dots(
        axes,
        (points.true_number + points.predicted_number) / 2,
        points.predicted_number - points.true_number,
        style,
    )
    reach = _DEVIATIONS_OF_95 * measured.error_deviation
    levels = pd.Series([measured.bias - reach, measured.bias, measured.bias + reach]).dropna()
    for at, level in levels.items():
        axes.axhline(level, color="0.25", lw=0.7, linestyle="-" if at == 1 else (0, (4, 2)))
    axes.secondary_yaxis("right").set_yticks(levels, [_ERROR.text(level, True, reach) for level in levels])
    axes.set(xlabel="Mean of predicted and true value", ylabel="Predicted minus true value")
    return axes.figure


def _measured(stored: Stored, subject: Subject) -> pd.Series:
    """The leading method's come first."""
    return stored.of("estimates", subject).drop_duplicates("measure").set_index("measure").estimate


def _dots(axes: Any, x: pd.Series, y: pd.Series, style: Style) -> None:
    axes.scatter(x, y, 9 if len(x) < 300 else 4, style.colours[0], alpha=0.6, linewidths=0, zorder=3)
    axes.locator_params(nbins=6)

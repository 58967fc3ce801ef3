"""One curve a method: weight against count, and ROC."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoweight.evaluation.results import EVOLVED
from evoweight.report.contents import Subject
from evoweight.report.figures.labels import shortened, title_of
from evoweight.report.figures.style import MARKERS, stroke
from evoweight.report.settings import Style
from evoweight.report.stored import Stored, method_name


def weights(stored: Stored, subject: Subject, style: Style) -> Figure:
    axes, names, greys = _axes(subject, style, 2.3), list[str](), 0
    for (method, preset), rows in stored.of("weights", subject).groupby(["method", "preset"], sort=False):
        if method == EVOLVED:
            look = stroke(style, len(names)) | {"linestyle": "-", "marker": MARKERS[len(names)]}
            axes.plot(rows["count"], rows.weight, lw=1.6, ms=3.5, markevery=0.12, zorder=3, **look)
        else:
            axes.plot(rows["count"], rows.weight, lw=0.9, **stroke(style, greys) | {"color": "0.35"})
            greys += 1
        names.append(method_name(method, preset))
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
    side, part = (0.2, "top left corner") if hugs_corner else (1, "")
    axes, names = _axes(subject, style, 2.1, part), list[str]()
    for (method, preset), rows in curves.groupby(["method", "preset"], sort=False):
        axes.plot([0, *rows.false_rate], [0, *rows.true_rate], **stroke(style, len(names)))
        names.append(f"{shortened(method_name(method, preset), 20)}: {rows.auc.iloc[0]:.3f}")
    if names:
        axes.legend(axes.lines, names, loc="lower right")
    else:
        axes.text(0.5, 0.5, "No fold tests on two classes", ha="center", transform=axes.transAxes)
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.set(xlim=(-0.02 * side, side), ylim=(1 - side, 1 + 0.02 * side))
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    return axes.figure


def _axes(subject: Subject, style: Style, height: float, *more: str) -> Any:
    width = style.width(1)
    figure = Figure(figsize=(width, height * (width / 3.4) ** 0.5 + 5 * style.line))
    return figure.add_subplot(title=title_of(subject, style, width - 0.7, *more))

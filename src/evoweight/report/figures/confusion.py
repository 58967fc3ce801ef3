"""A confusion matrix. Where there are too many classes to name, they are numbered."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from evoweight.report.contents import Subject
from evoweight.report.figures.labels import span, title_of, whole_lines
from evoweight.report.settings import Style
from evoweight.report.stored import Stored, method_name
from evoweight.report.tables.data import matrix_of

_MOST_IN_ONE_COLUMN = 8
_WORST_LISTED = 3
_LONGEST_MARK = 3


def confusion(stored: Stored, subject: Subject, style: Style) -> Figure:
    rows = stored.of("confusions", subject)
    counts = matrix_of(rows, stored.outcomes[subject.dataset]).rename(index=style.names.label)
    size = len(counts)
    for width in (style.width(1), style.width(2))[size > _MOST_IN_ONE_COLUMN :]:
        by_line = [whole_lines(name, style.letters(0.15 * width + 0.5)) for name in counts.index]
        longest = max(span(line) for lines in by_line for line in lines) * style.letter
        height = max(map(len, by_line)) * style.line
        side = min(width - 1.05 - longest, max(0.34, height) * size + 0.5)
        if is_named := side / size >= 0.9 * height:
            break
    names, is_upright = list(map("\n".join, by_line)), is_named and longest + style.letter > side / size
    side, worst = (side, []) if is_named else (width - 1.3, _worst(counts, style.letters(width) - 4))
    below = longest if is_upright else height - style.line if is_named else len(worst) * style.line
    figure = Figure(figsize=(width, side + 6 * style.line + below))
    method = style.names.method(method_name(rows.method.iloc[0], rows.preset.iloc[0]))
    figure.suptitle(title_of(subject, style, width, method))
    axes = figure.add_subplot(xlabel="Predicted class", ylabel="True class")
    shares = counts.to_numpy() / np.maximum(counts.sum(axis=1).to_numpy(), 1)[:, None]
    # The root lets rare confusions show.
    shades = LinearSegmentedColormap.from_list("", ["white", style.colours[0], "#0b1e33"], gamma=0.6)
    image = axes.imshow(100 * shares, shades, vmin=0, vmax=100, interpolation="none", aspect="auto")
    axes.spines[:].set_visible(True)
    figure.colorbar(image, axes.inset_axes((1 + 0.06 / side, 0, 0.08 / side, 1)), label="% of the true class")
    if is_named:
        axes.set_xticks(range(size), names, rotation=90 if is_upright else 0)
        axes.set_yticks(range(size), names)
    else:
        _number_the_classes(axes, counts, side, style)
        figure.supxlabel("\n".join(worst), fontsize="medium")
    if side / size > (len(str(counts.max(axis=None))) + 0.5) * style.letter and side / size > style.line:
        for row, column in np.argwhere(counts.to_numpy()):
            colour = "white" if shares[row, column] > 0.22 else "black"
            axes.text(
                column,
                row,
                counts.iat[row, column],
                ha="center",
                va="center_baseline",
                color=colour,
                in_layout=False,
            )
    return figure


def _number_the_classes(axes: Any, counts: pd.DataFrame, side: float, style: Style) -> None:
    numbers = np.arange(1, len(counts) + 1)
    marks = np.array(counts.index if _are_short(counts) else numbers, dtype=str)
    room = (max(map(len, marks)) + 0.8) * style.letter
    step = next(
        (step for step in (1, 2, 5, 10, 20, 50, 100) if step * side / len(counts) > room), len(counts)
    )
    ticked = numbers[(numbers % step == 0) | ((numbers == 1) & (step > 2))] - 1
    axes.set_xticks(ticked, marks[ticked])
    axes.set_yticks(ticked, marks[ticked])


def _are_short(counts: pd.DataFrame) -> bool:
    """Classes that are called 0, 1 and so on must not be renumbered from 1."""
    return all(len(name) <= _LONGEST_MARK for name in counts.index)


def _worst(counts: pd.DataFrame, letters: int) -> list[str]:
    errors = counts.to_numpy() * (1 - np.eye(len(counts), dtype=int))
    pairs = (divmod(at, len(counts)) for at in np.argsort(-errors.ravel(), kind="stable")[:_WORST_LISTED])
    named = (
        counts.index if _are_short(counts) else [f"{name} ({at})" for at, name in enumerate(counts.index, 1)]
    )
    texts = (f"{named[a]} taken for {named[b]}: {errors[a, b]}" for a, b in pairs if errors[a, b])
    return [line for text in texts for line in whole_lines(text, letters)]

"""A confusion matrix. Classes with longer names are numbered, so that columns need no names."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from evoweight.report.contents import Subject
from evoweight.report.figures.labels import shortened, title_of
from evoweight.report.settings import Style
from evoweight.report.stored import Stored, method_name
from evoweight.report.tables.data import matrix_of

_MOST_IN_ONE_COLUMN = 8
_WORST_LISTED = 3
_LONGEST_MARK = 3


def confusion(stored: Stored, subject: Subject, style: Style) -> Figure:
    rows = stored.of("confusions", subject)
    counts = matrix_of(rows)
    size, width = len(counts), style.width(1 if len(counts) <= _MOST_IN_ONE_COLUMN else 2)
    names = [shortened(name, style.letters(0.15 * width + 0.5)) for name in counts.index]
    side = min(width - 0.95 - (3 + max(map(len, names))) * style.letter, 0.34 * size + 0.5)
    is_named = side / size >= 0.8 * style.line
    side = side if is_named else width - 1.3
    lines = 6 if is_named else 6 + _WORST_LISTED
    figure = Figure(figsize=(width, side + style.line * lines))
    figure.suptitle(title_of(subject, style, width, method_name(rows.method.iloc[0], rows.preset.iloc[0])))
    axes = figure.add_subplot(xlabel="Predicted class", ylabel="True class")
    shares = counts.to_numpy() / np.maximum(counts.sum(axis=1).to_numpy(), 1)[:, None]
    # The root lets rare confusions show.
    shades = LinearSegmentedColormap.from_list("", ["white", style.colours[0], "#0b1e33"], gamma=0.6)
    image = axes.imshow(100 * shares, shades, vmin=0, vmax=100, interpolation="none", aspect="auto")
    axes.spines[:].set_visible(True)
    figure.colorbar(image, axes.inset_axes((1 + 0.06 / side, 0, 0.08 / side, 1)), label="% of the true class")
    numbers = np.arange(1, size + 1)
    # Classes are often called 0 and 1, which must not be renumbered as 1 and 2.
    is_short = all(len(name) <= _LONGEST_MARK for name in counts.index)
    marks = np.array(names if is_short else numbers, dtype=str)
    room = (max(map(len, marks)) + 0.8) * style.letter
    step = next((step for step in (1, 2, 5, 10, 20, 50, 100) if step * side / size > room), size)
    ticked = numbers[(numbers % step == 0) | ((numbers == 1) & (step > 2))]
    axes.set_xticks(ticked - 1, marks[ticked - 1])
    if is_named:
        labels = [name if is_short else f"{name}  {mark}" for name, mark in zip(names, marks, strict=True)]
        axes.set_yticks(numbers - 1, labels)
    else:
        axes.set_yticks(ticked - 1, marks[ticked - 1])
        figure.supxlabel(_worst(counts, style.letters(width) // 2 - 14, is_short), fontsize="medium")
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


def _worst(counts: pd.DataFrame, letters: int, is_short: bool) -> str:
    errors = counts.to_numpy() * (1 - np.eye(len(counts), dtype=int))
    pairs = (divmod(at, len(counts)) for at in np.argsort(-errors.ravel(), kind="stable")[:_WORST_LISTED])
    named = [
        name if is_short else f"{shortened(name, letters)} ({number})"
        for number, name in enumerate(counts.index, 1)
    ]
    return "\n".join(f"{named[a]} taken for {named[b]}: {errors[a, b]}" for a, b in pairs if errors[a, b])

"""The measurements that differ, with their intervals, in a block for each class."""

from matplotlib.figure import Figure

from evoweight.report.contents import Subject
from evoweight.report.figures.labels import shortened, title_of
from evoweight.report.finding_texts import changes
from evoweight.report.settings import Style
from evoweight.report.stored import Stored

_MOST_ROWS = 40


def differences(stored: Stored, subject: Subject, style: Style) -> Figure:
    rows, width = stored.of_dataset("differences", subject.dataset)[:_MOST_ROWS], style.width(2)
    has_headings, letters = rows["class"].duplicated().any(), style.letters(0.62 * width)
    lines = len(rows) + has_headings * rows["class"].nunique()
    figure = Figure(figsize=(width, (1.05 * lines + 9) * style.line))
    figure.suptitle(title_of(subject, style, width))
    axes, labels, told = (
        figure.add_subplot(xlabel="Difference, in standard deviations"),
        list[str](),
        list[str](),
    )
    headings = []
    for name, of_class in rows.groupby("class", sort=False):
        against = of_class.against.iloc[0]
        heading = (
            " against ".join(map(style.names.label, filter(None, (str(name), against))))
            if name
            else f"A rise by {against}"
        )
        if has_headings:
            headings.append(len(labels))
            labels, told = [*labels, shortened(heading, letters)], [*told, ""]
        for _, row in of_class.iterrows():
            colour, at = style.colours[0] if row.confirmed else "0.6", len(labels)
            told_as = row.measurement.replace(" the ", " ")
            axes.plot([row.effect_low, row.effect_high], [at, at], color=colour)
            axes.plot(
                row.effect,
                at,
                "o",
                color=colour,
                ms=4,
                label="test, confirmed" if row.confirmed else "test, not confirmed",
            )
            axes.plot(row.effect_in_training, at, "|", color="black", ms=7, label="training")
            labels.append(shortened(told_as if has_headings else f"{heading}: {told_as}", letters))
            told.append("\N{MULTIPLICATION SIGN} " * (row.comparison == "ratio") + changes(row)[0])
    axes.axvline(0, color="0.4", lw=0.6)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    (right := axes.secondary_yaxis("right")).set_yticks(range(len(told)), told)
    for side in (axes, right):
        side.tick_params(axis="y", length=0)
        side.spines[["left", "right"]].set_visible(False)
    for at in headings:
        axes.get_yticklabels()[at].set_fontweight("bold")
    if marks := {name: mark for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)}:
        figure.legend(
            marks.values(), marks, loc="outside lower center", ncols=3 if style.letters(width) > 70 else 1
        )
    else:
        axes.text(
            0.5,
            0.5,
            "No measurement stood out",
            ha="center",
            transform=axes.transAxes,
            backgroundcolor="white",
        )
    return figure

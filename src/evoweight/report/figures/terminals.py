"""Figure 11 of Escalante et al."""

from collections import Counter

from matplotlib.figure import Figure

from evoweight.evaluation.results import EVOLVED
from evoweight.report.contents import Subject
from evoweight.report.settings import Style
from evoweight.report.stored import Stored
from evoweight.report.tables.cells import counted
from evoweight.weighting.formula import nodes_of
from evoweight.weighting.parser import parse
from evoweight.weighting.pyramid import RELATIONS
from evoweight.weighting.terminals import PAPER_TERMINALS, TERMINALS

_MIXING_OPERATORS = ("whiten", "whole", *RELATIONS)


def terminal_use(stored: Stored, subject: Subject, style: Style) -> Figure:
    formulas, shares = stored["formulas"], {}
    for preset, texts in formulas[formulas.method == EVOLVED].groupby("preset", sort=False).formula:
        uses = Counter(node for text in texts for node in set(nodes_of(parse(text))))
        if preset == "paper":
            names = {f"{name} (W{number})": name for number, name in enumerate(PAPER_TERMINALS, 1)}
            uses["PR1"] += uses["PR"]  # In tables that version 0.1.0 stored.
        else:
            names = {name: name for name in (*TERMINALS, *_MIXING_OPERATORS) if name in uses}
        title = f"{preset}: {counted(len(texts), 'formula')}"
        shares[title] = {shown: 100 * uses[name] / len(texts) for shown, name in names.items()}
    bars = list(map(len, shares.values()))
    heights = [style.line * (count + 5) for count in bars]
    if len(shares) > 1 and style.columns != 1:
        figure, least_rows = Figure(figsize=(style.width(2), max(heights))), max(bars)
        figure.subplots(1, len(shares))
    else:
        figure, least_rows = Figure(figsize=(style.width(1), sum(heights))), 0
        figure.subplots(len(shares), height_ratios=bars)
    for axes, (title, of_preset) in zip(figure.axes, shares.items(), strict=True):
        axes.barh(list(of_preset), list(of_preset.values()), 0.7, color=style.colours[0])
        axes.set(
            xlabel="Formulas that use it, %",
            xlim=(0, 100),
            ylim=(max(len(of_preset), least_rows) - 0.4, -0.6),
            title=style.title(subject.kind, title),
        )
        axes.tick_params(axis="y", length=0)
    return figure

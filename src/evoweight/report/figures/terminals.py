"""Figure 11 of Escalante et al."""

from collections import Counter

from matplotlib.figure import Figure

from evoweight.evaluation.results import EVOLVED
from evoweight.report.contents import Subject
from evoweight.report.settings import Style
from evoweight.report.stored import Stored
from evoweight.weighting.formula import nodes_of
from evoweight.weighting.parser import parse
from evoweight.weighting.pyramid import RELATIONS
from evoweight.weighting.terminals import PAPER_ALIASES, TERMINALS

_MIXING_OPERATORS = ("whiten", "whole", *RELATIONS)


def terminal_use(stored: Stored, _: Subject, style: Style) -> Figure:
    formulas, shares = stored["formulas"], {}
    for preset, texts in formulas[formulas.method == EVOLVED].groupby("preset", sort=False).formula:
        uses = Counter(node for text in texts for node in set(nodes_of(parse(text))))
        if preset == "paper":
            names = {f"{name} ({alias})": name for alias, name in PAPER_ALIASES.items()}
        else:
            names = {name: name for name in (*TERMINALS, *_MIXING_OPERATORS) if name in uses}
        title = f"{preset}: {len(texts)} formula{'s' * (len(texts) > 1)}"
        shares[title] = {shown: 100 * uses[name] / len(texts) for shown, name in names.items()}
    heights = [style.line * (len(of_preset) + 5) for of_preset in shares.values()]
    if len(shares) > 1 and style.columns != 1:
        figure = Figure(figsize=(style.width(2), max(heights)))
        panels, least_rows = figure.subplots(1, len(shares)), max(map(len, shares.values()))
    else:
        figure, least_rows = Figure(figsize=(style.width(1), sum(heights))), 0
        panels = figure.subplots(len(shares), squeeze=False, height_ratios=list(map(len, shares.values())))[
            :, 0
        ]
    for axes, (title, of_preset) in zip(panels, shares.items(), strict=True):
        axes.barh(list(of_preset), list(of_preset.values()), 0.7, color=style.colours[0])
        axes.set(
            xlabel="Formulas that use it, %",
            xlim=(0, 100),
            ylim=(max(len(of_preset), least_rows) - 0.4, -0.6),
            title=title,
        )
        axes.tick_params(axis="y", length=0)
    return figure

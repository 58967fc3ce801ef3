"""The patterns that new formulas are made of, for each kind of channel.

In a pattern TF is a hole for another formula, and each constant is varied at random.
"""

from typing import NamedTuple

from evoweight.encoders.features import Features
from evoweight.weighting.terminals import ALL_RESIDUALS, planes_in

PYRAMID_SYMBOLS = {"whole", "row", "column", "near", "mirror", "AREA"}
_ARITHMETIC = ("+", "-", "*", "/", "min", "max", "sqrt", "square", "log1p", "sat", "abs")
_MIXING = ("whiten", "whole", "row", "column", "near", "mirror")

Patterns = tuple[str, ...]


class Grammar(NamedTuple):
    layers: tuple[Patterns, ...]
    """A new formula takes one pattern of each, from the outermost inwards."""
    of_weights: Patterns
    """They are wrapped around a formula."""
    of_counts: Patterns
    """They are wrapped around its terminal."""
    terminals: Patterns
    operators: Patterns
    """These two are for crossover and mutation. They hold TF, + and log1p, which no setting can take away."""
    gaussian: float = 0
    """The chance that a new part has that kernel."""


COUNTS = Grammar(
    layers=(
        ("TF", "whiten(TF)"),
        ("TF", "TF", "TF", "TF", "whole(TF)", "whole(TF)", "row(TF)", "column(TF)"),
        (
            *(
                "TF",
                "TF",
                "cos(TF)",
                "sin(TF)",
                "sin(TF)",
                "sin(1.5 * TF)",
                "abs(whiten(TF))",
                "abs(whiten(TF))",
            ),
            *("abs(TF - mirror(TF))", "abs(TF - near(TF))", "min(TF, near(TF))"),
        ),
        ("log1p(TF)", "log1p(TF)", "log1p(TF)", "log1p(0.5 * TF)", "TF^0.35", "sat(0.4 * TF)", "sat(TF)"),
        ("TF", "TF", "TF", "KIN", "KIN", "TF + near(TF)", "near(TF)", "row(TF)", "whole(TF)"),
    ),
    of_weights=(
        *["whiten(TF)"] * 4,
        *("TF + near(TF)", "whole(TF)", "row(TF)", "column(TF)", "near(TF)", "abs(TF)", "sin(TF)"),
        *("TF * AREA^0.2", "TF * IDF^0.2", "log1p(TF)"),
    ),
    of_counts=(
        *("TF + near(TF)", "TF + row(TF)", "TF + column(TF)", "TF + whole(TF)", "row(TF)", "whole(TF)"),
        *("TF + KIN", "0.7 * TF", "TF * AREA^0.3", "KIN"),
    ),
    terminals=("TF", "KIN", "AREA", "IDF"),
    operators=(*_ARITHMETIC, "cos", "sin", *_MIXING),
    gaussian=0.3,
)
SOFT_COUNTS = Grammar(
    layers=(
        ("TF", "whiten(TF)", "whiten(TF)"),
        ("log1p(TF)", "log1p(TF)", "sqrt(TF)", "TF^0.3"),
        ("SOFT", "SOFT", "whole(SOFT)", "row(SOFT)"),
    ),
    of_weights=("whiten(TF)", "abs(TF)", "whole(TF)", "row(TF)"),
    of_counts=("0.7 * TF", "TF + near(TF)", "row(TF)", "whole(TF)"),
    terminals=("SOFT", "TF", "IDF"),
    operators=(*_ARITHMETIC, *_MIXING),
    gaussian=0.4,
)
RESIDUALS = Grammar(
    layers=(
        (*["TF"] * 5, "TF * sat(0.5 * SOFT)", "TF * sat(SOFT)", "whiten(TF)", "abs(TF)"),
        ("byword(root(TF))", "byword(root(TF))", "byword(TF)", "byword(TF)", "root(TF)"),
        ("TF", "TF", "TF", "whole(TF)", "whole(TF)", "row(TF)", "TF + near(TF)"),
        ("RES", "RES", "RES", "RES", "RES1", "RES2"),
    ),
    of_weights=("TF * sat(0.5 * SOFT)", "TF * sat(SOFT)", "whiten(TF)", "byword(TF)", "TF * IDF^0.2"),
    of_counts=("RES1", "RES2", "whole(TF)", "row(TF)", "TF + near(TF)"),
    terminals=("RES", "RES1", "RES2", "SOFT", "TF"),
    operators=("+", "*", "log1p", "root", "byword", "abs", *_MIXING),
)
HISTOGRAMS = Grammar(
    layers=(("sqrt(TF)", "TF^0.25", "TF^0.25", "TF"),),
    of_weights=("sqrt(TF)",),
    of_counts=("sqrt(TF)",),
    terminals=("TF",),
    operators=("+", "sqrt", "log1p", "square"),
    gaussian=0.5,
)
VECTORS = Grammar(
    (("TF", "root(TF)", "Z", "Z", "sat(Z)"),),
    ("root(TF)",),
    ("root(TF)",),
    ("TF", "Z"),
    ("+", "root", "log1p", "sat"),
    0.5,
)

SYMBOLS = (*COUNTS.terminals, *COUNTS.operators)
"""All that need statistics are among them."""


def grammars_of(features: Features) -> list[Grammar]:
    """A new part takes one of them at random."""
    if not (layout := features.layout):
        return [VECTORS if features.values.min() < 0 else HISTOGRAMS]
    held = planes_in(layout)
    of_counts = [SOFT_COUNTS if "SOFT" in held else COUNTS]
    return [RESIDUALS, RESIDUALS, *of_counts] if ALL_RESIDUALS in held else of_counts

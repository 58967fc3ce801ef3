"""Formulas for a reader: what each part does and is worth, what searches agree on, and every symbol."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from evoweight.data.covariates import COVARIATES
from evoweight.evaluation.results import BEST, EVOLVED, KEY_COLUMNS
from evoweight.report import glossary
from evoweight.report.stored import RUN, Stored, chosen_seeds, of_saved_models, searched
from evoweight.report.tables.cells import Maths, Prose, Table, number
from evoweight.weighting.mixture import GAUSSIAN, Mixture, Part, parse_mixture
from evoweight.weighting.operators import INFIX_PRECEDENCE, PROTECTION_NOTE
from evoweight.weighting.parser import parse
from evoweight.weighting.terminals import PAPER_TERMINALS

_WITHOUT_WORDS = (
    COVARIATES,
    "histogram",
    "ltp",
    "lpq",
    "pooled",
    "kernels",
    "outline",
    "spectrum",
    "motion-maps",
)
_DIGITS = {"share": 0, "fitness_cost": 1, "f1_cost": 1}


def parts_of(row: Any) -> Mixture:
    """The parts of the formula in a row of the table `formulas`."""
    return parse_mixture(row.formula) if row.method == BEST else tuple(map(Part, parse(row.formula)))


def _searches(stored: Stored) -> pd.DataFrame:
    """Their rows of `formulas`, with the standard scheme that each fell back to, if any."""
    return searched(stored["formulas"]).merge(stored["searches"][[*KEY_COLUMNS, "fallback"]], on=KEY_COLUMNS)


def formula_parts(stored: Stored) -> Table:
    keys, rows = len(KEY_COLUMNS), []
    measured = {tuple(costs[: keys + 1]): costs for costs in stored["parts"].itertuples(index=False)}
    for row in of_saved_models(chosen_seeds(_searches(stored), (BEST, EVOLVED))).itertuples(index=False):
        for at, part in enumerate(parts_of(row)):
            costs = measured.get((*row[:keys], at))
            numbers = [number(100 * getattr(costs, name, np.nan), digits) for name, digits in _DIGITS.items()]
            told = glossary.sentence(part, is_of_words=not part.channel.startswith(_WITHOUT_WORDS))
            names = [row.dataset, part.source or row.features, row.fallback or row.preset or "search"]
            rows.append([*names, *numbers, Prose(told), Maths(part.text)])
    caption = (
        "The parts of the saved model's formula, and the search or standard scheme that it is from. "
        "The share is in %. The costs are the points of fitness and of macro-F1 that "
        "training rows lose, each left out in turn, if the part is removed. A search has seen those rows, so "
        "its costs run high. They are blank for a lone part, for a standard scheme on counts, and for paper."
    )
    if has_numbers := any(not outcome.has_classes for outcome in stored.outcomes.values()):
        caption += " For a number, R² stands in place of macro-F1."
    header = [
        "dataset",
        "channel",
        "from",
        "share",
        "fitness cost",
        "score cost" if has_numbers else "F1 cost",
        "what it does",
        "formula",
    ]
    return Table("What each part does", caption, header, rows, len(header))


def _symbols_of(parts: Iterable[Part]) -> list[str]:
    nodes = (node for part in parts for node in (*[GAUSSIAN] * part.gaussian, *part.formula.nodes))
    return list(
        dict.fromkeys(node for node in nodes if isinstance(node, str) and node not in INFIX_PRECEDENCE)
    )


def agreement(stored: Stored) -> Table:
    rows = []
    for run, searches in _searches(stored).groupby(RUN, sort=False):
        if len(evolved := searches[searches.fallback == ""]) > 1:
            mixtures = list(map(parts_of, evolved.itertuples()))
            channels = (dict.fromkeys(part.channel for part in each if part.channel) for each in mixtures)
            uses = Counter(name for each in (*channels, *map(_symbols_of, mixtures)) for name in each)
            in_all = [name for name, count in uses.items() if count == len(evolved)]
            in_most = [
                f"{name} ({count})"
                for name, count in uses.most_common()
                if len(evolved) / 2 < count < len(evolved)
            ]
            rows.append(
                [
                    *run,
                    f"{len(evolved)} of {len(searches)}",
                    *(Prose(", ".join(each) or "none") for each in (in_all, in_most)),
                ]
            )
    caption = (
        "The channels and symbols that the searches of all seeds and folds share, and those that more than "
        "half have, with their number. A paper can state these, while a formula's details change with the "
        "seed. The searches share their starting points and many rows, so they are no independent trials. "
        "Those that fell back to a standard scheme are left out."
    )
    return Table("What the searches agree on", caption, [*RUN, "searches", "in all", "in most"], rows, 6)


def symbols(stored: Stored) -> Table:
    parts = [part for row in searched(stored["formulas"]).itertuples() for part in parts_of(row)]
    channels = {part.channel: glossary.what_it_sees(part.channel) for part in parts}
    rows = [[name, Prose(f"a channel: {sees}")] for name, sees in sorted(channels.items()) if sees]
    # The figure of terminals shows all of the paper's.
    of_paper = PAPER_TERMINALS if "paper" in set(stored["searches"].preset) else ()
    rows += ([name, Prose(glossary.meaning(name))] for name in sorted({*_symbols_of(parts), *of_paper}))
    caption = (
        "A word is a typical small patch, and a cell is a region of the sample. In a channel without words, "
        f"TF is each of its values. {PROTECTION_NOTE}"
    )
    return Table("Symbols", caption, ["symbol", "meaning"], rows, 2)

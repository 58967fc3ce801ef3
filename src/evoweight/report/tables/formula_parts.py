"""Formulas for a reader: what each part does and is worth, what searches agree on, and every symbol."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from evoweight.evaluation.results import BEST, EVOLVED, KEY_COLUMNS
from evoweight.report import glossary
from evoweight.report.stored import RUN, Stored, chosen_seeds, of_first_fold, searched
from evoweight.report.tables.cells import Maths, Prose, Table, number
from evoweight.weighting.mixture import GAUSSIAN, Mixture, Part, parse_mixture
from evoweight.weighting.operators import INFIX_PRECEDENCE, PROTECTION_NOTE
from evoweight.weighting.parser import parse

_WITHOUT_WORDS = ("histogram", "ltp", "lpq", "pooled")


def parts_of(row: Any) -> Mixture:
    """Of a row of the table `formulas`."""
    return parse_mixture(row.formula) if row.method == BEST else tuple(map(Part, parse(row.formula)))


def formula_parts(stored: Stored) -> Table:
    measured, rows = (
        {tuple(own[: len(KEY_COLUMNS) + 1]): own for own in stored["parts"].itertuples(index=False)},
        [],
    )
    for row in of_first_fold(chosen_seeds(stored["formulas"], (BEST, EVOLVED))).itertuples(index=False):
        for at, part in enumerate(parts_of(row)):
            own = measured.get((*row[: len(KEY_COLUMNS)], at))
            share, *costs = (
                100 * getattr(own, name, np.nan) for name in ("share", "fitness_cost", "f1_cost")
            )
            told = glossary.sentence(part, is_of_words=not part.channel.startswith(_WITHOUT_WORDS))
            names = [row.dataset, part.channel or row.features, row.preset]
            rows.append(
                [
                    *names,
                    number(share, 0),
                    *(number(cost, 1) for cost in costs),
                    Prose(told),
                    Maths(part.text),
                ]
            )
    caption = (
        "The parts of the formula that validated best in the first fold. The share is in %. The costs are "
        "the points of fitness and of macro-F1 that training rows lose, each left out in turn, if the part "
        "is removed. The search has seen those rows, so the costs run high. They are blank for a lone part, "
        "for a standard scheme on counts, and under the preset paper."
    )
    header = ["dataset", "channel", "preset", "share", "fitness cost", "F1 cost", "what it does", "formula"]
    return Table("What each part does", caption, header, rows, len(header))


def _symbols_of(parts: Iterable[Part]) -> list[str]:
    found = (node for part in parts for node in (*[GAUSSIAN] * part.gaussian, *part.formula.nodes))
    return list(
        dict.fromkeys(node for node in found if isinstance(node, str) and node not in INFIX_PRECEDENCE)
    )


def agreement(stored: Stored) -> Table:
    rows = []
    for run, found in searched(stored["formulas"]).groupby(RUN, sort=False):
        if len(found) > 1:
            mixtures = list(map(parts_of, found.itertuples()))
            channels = (dict.fromkeys(part.channel for part in own if part.channel) for own in mixtures)
            uses = Counter(name for own in (*channels, *map(_symbols_of, mixtures)) for name in own)
            in_all = [name for name, count in uses.items() if count == len(found)]
            in_most = [
                f"{name} ({count})"
                for name, count in uses.most_common()
                if len(found) / 2 < count < len(found)
            ]
            rows.append(
                [*run, str(len(found)), *(Prose(", ".join(own) or "none") for own in (in_all, in_most))]
            )
    caption = (
        "The channels and symbols that the searches of all seeds and folds share, and those that more than "
        "half have, with their number. A paper can state these, while a formula's details change with the "
        "seed. The searches share their starting points and many rows, so they are no independent trials."
    )
    return Table("What the searches agree on", caption, [*RUN, "searches", "in all", "in most"], rows, 6)


def symbols(stored: Stored) -> Table:
    parts = [part for row in searched(stored["formulas"]).itertuples() for part in parts_of(row)]
    channels = {part.channel: glossary.CHANNELS.get(part.channel) for part in parts}
    rows = [[name, Prose(f"a channel: {sees}")] for name, sees in sorted(channels.items()) if sees]
    rows += ([name, Prose(glossary.meaning(name))] for name in sorted(_symbols_of(parts)))
    caption = (
        "A word is a typical small patch, and a cell is a region of the sample. In a channel without words, "
        f"TF is each of its values. {PROTECTION_NOTE}"
    )
    return Table("Symbols", caption, ["symbol", "meaning"], rows, 2)

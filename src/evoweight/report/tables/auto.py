"""What `auto` found: how well `best` scores beside its baselines, and which channels it relies on."""

from collections import defaultdict

import pandas as pd

from evoweight.evaluation.results import AUTO, BEST
from evoweight.report.glossary import CHANNELS
from evoweight.report.stored import Stored, searched
from evoweight.report.tables.cells import Prose, Table, number
from evoweight.support.errors import listed
from evoweight.weighting.mixture import normalised, parse_mixture


def headlines(scores: pd.DataFrame) -> dict[str, str]:
    """One sentence for each data set that has a `best`."""
    sentences = {}
    for dataset, rows in scores[scores.features == AUTO].groupby("dataset", sort=False):
        means = 100 * rows.groupby("method", sort=False)[["macro_f1", "accuracy"]].mean()
        if BEST in means.index:
            folds, (f1, accuracy) = rows.fold.nunique(), means.loc[BEST]
            where, seeds = (
                f"over {folds} test folds" if folds > 1 else "on the test rows",
                rows.seed.nunique() - 1,
            )
            where += f", as the mean of {seeds} seeds" * (seeds > 1)
            sentence = f"{dataset}: best has a macro-F1 of {f1:.1f}% {where} (accuracy {accuracy:.1f}%)"
            others = [f"{name} {value:.1f}%" for name, value in means.macro_f1.drop(BEST).items()]
            sentences[dataset] = f"{sentence}, beside {listed(others)}." if others else f"{sentence}."
    return sentences


def channels(stored: Stored) -> Table:
    formulas, rows = searched(stored["formulas"]), list[list[str]]()
    for dataset, found in formulas[formulas.method == BEST].groupby("dataset", sort=False):
        shares: dict[str, float] = defaultdict(float)
        for part in (part for formula in found.formula for part in normalised(parse_mixture(formula))):
            shares[part.channel] += part.share
        rows += (
            [dataset, channel, number(100 * share / len(found), 0), Prose(CHANNELS.get(channel, ""))]
            for channel, share in sorted(shares.items(), key=lambda pair: -pair[1])
        )
    caption = (
        "The channels that best relies on, and their shares in %, averaged over seeds and folds. A share "
        "scales a channel, and a coarse one needs more of it: the costs of the parts say what each is worth."
    )
    return Table("Channels", caption, ["dataset", "channel", "share", "sees"], rows, 4)

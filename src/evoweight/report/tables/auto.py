"""What `auto` found: how well `best` scores beside its baselines, and which channels it relies on."""

from collections import defaultdict

import numpy as np
import pandas as pd

from evoweight.evaluation.results import AUTO, BEST
from evoweight.report.glossary import CHANNELS
from evoweight.report.stored import Stored, chosen_seeds, of_saved_models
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
    formulas, gains, rows = stored["formulas"], stored["channel_gains"], list[list[str]]()
    formulas = of_saved_models(chosen_seeds(formulas, (BEST,)))
    for dataset in dict.fromkeys([*formulas.dataset, *gains.dataset]):
        chosen, gained = formulas[formulas.dataset == dataset], gains[gains.dataset == dataset]
        of_gain, shares = dict(zip(gained.channel, gained.share, strict=True)), defaultdict[str, float](float)
        for part in (part for formula in chosen.formula for part in normalised(parse_mixture(formula))):
            shares[part.channel] += part.share
        for channel in sorted(shares or of_gain, key=lambda name: -of_gain.get(name, shares.get(name, 0))):
            share, gain = (
                number(100 * by_channel.get(channel, np.nan), 0) for by_channel in (shares, of_gain)
            )
            rows.append([dataset, channel, share, Prose(CHANNELS.get(channel, "")), gain])
    caption = (
        "The channels that the saved model relies on, in %. The share scales a channel. Its share of the "
        "gain is how much of the true class's lead over the others, on test rows, is its doing. With several "
        "folds, that is measured on the folds' own models."
    )
    return Table("Channels", caption, ["dataset", "channel", "share", "sees", "share of the gain"], rows, 4)

"""What `auto` found: how well `best` scores beside its baselines, and which channels it relies on."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import AUTO, BEST
from evoweight.report.glossary import what_it_sees
from evoweight.report.measures import MEASURES, with_article
from evoweight.report.outcome_report import report_of
from evoweight.report.stored import Stored, chosen_seeds, of_saved_models
from evoweight.report.tables.cells import Prose, Table, number
from evoweight.support.errors import listed
from evoweight.weighting.mixture import normalised, parse_mixture


def headlines(scores: pd.DataFrame, outcomes: Mapping[str, Outcome]) -> dict[str, str]:
    """One sentence for each data set that has a `best`."""
    sentences = {}
    for dataset, rows in scores[scores.features == AUTO].groupby("dataset", sort=False):
        lead = report_of(outcome := outcomes[dataset]).lead
        second = "accuracy" if outcome.has_classes else "r2"
        means, measure = rows.groupby("method", sort=False)[[lead, second]].mean(), MEASURES[lead]
        if BEST in means.index:
            folds, seeds = rows.fold.nunique(), rows.seed.nunique() - 1
            where = f"over {folds} test folds" if folds > 1 else "on the test rows"
            where += f", as the mean of {seeds} seeds" * (seeds > 1)
            sentence = (
                f"{dataset}: best has {with_article(measure)} of {measure.shown(means[lead][BEST])} {where} "
                f"({MEASURES[second].title} {MEASURES[second].shown(means[second][BEST])})"
            )
            others = [f"{name} {measure.shown(value)}" for name, value in means[lead].drop(BEST).items()]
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
            rows.append([dataset, channel, share, Prose(what_it_sees(channel)), gain])
    caption = (
        "The channels that the saved model relies on, in %. The share scales a channel. Its share of the "
        "gain is how much of the right answers' lead, on test rows, is its doing. With several "
        "folds, that is measured on the folds' own models."
    )
    return Table("Channels", caption, ["dataset", "channel", "share", "sees", "share of the gain"], rows, 4)

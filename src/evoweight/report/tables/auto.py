"""What `auto` found: how well `best` scores beside its baselines, and which channels it relies on."""

import re

import pandas as pd

from evoweight.evaluation.results import AUTO, BEST
from evoweight.report.stored import Stored
from evoweight.report.tables.cells import Maths, Table, number
from evoweight.support.errors import listed

_PART = r"([\d.]+) (\S+): ([^|]*?)(?: \| |$)"
_KERNELS = {"gaussian": "Gaussian kernel", "": "linear kernel"}


def headlines(scores: pd.DataFrame) -> dict[str, str]:
    """One sentence for each data set that has a `best`."""
    sentences = {}
    for dataset, rows in scores[scores.features == AUTO].groupby("dataset", sort=False):
        means = 100 * rows.groupby("method", sort=False)[["macro_f1", "accuracy"]].mean()
        if BEST in means.index:
            folds, (f1, accuracy) = rows.fold.nunique(), means.loc[BEST]
            where = f"over {folds} test folds" if folds > 1 else "on the test rows"
            sentence = f"{dataset}: best has a macro-F1 of {f1:.1f}% {where} (accuracy {accuracy:.1f}%)"
            others = [f"{name} {value:.1f}%" for name, value in means.macro_f1.drop(BEST).items()]
            sentences[dataset] = f"{sentence}, beside {listed(others)}." if others else f"{sentence}."
    return sentences


def channels(stored: Stored) -> Table:
    formulas, rows = stored["formulas"], []
    for dataset, folds in formulas[(formulas.features == AUTO) & (formulas.method == BEST)].groupby(
        "dataset", sort=False
    ):
        found = [part for formula in folds.formula for part in re.findall(_PART, formula)]
        parts = pd.DataFrame(found, columns=["share", "channel", "formula"]).astype({"share": float})
        shares = parts.groupby(["channel", "formula"]).share.sum().sort_values(ascending=False, kind="stable")
        rows += [
            [dataset, channel, number(100 * share / len(folds), 0), _KERNELS.get(formula) or Maths(formula)]
            for (channel, formula), share in shares.items()
        ]
    caption = (
        "The channels that best relies on, and their shares in %, averaged over folds. A turned channel "
        "ignores flips and quarter turns. RES1 and RES2 say how a word's descriptors differ from its usual "
        "mean and spread; root is the signed square root, byword scales each word to unit length, and whole "
        "pools the cells."
    )
    return Table("Channels", caption, ["dataset", "channel", "share", "formula"], rows, 4)

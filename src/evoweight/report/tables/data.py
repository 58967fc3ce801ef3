"""Table 4 of Escalante et al., and the scores of each class."""

import numpy as np
import pandas as pd

from evoweight.evaluation.outcome import Outcome
from evoweight.report.contents import METHOD, SIZES
from evoweight.report.stored import SET, Stored, method_name
from evoweight.report.tables.cells import Table, number


def datasets(stored: Stored) -> Table:
    rows = [
        [*row[SET], *(str(size or "") for size in row[SIZES])] for _, row in stored["features"].iterrows()
    ]
    caption = "Training and test samples are those of the first fold."
    return Table("Data sets", caption, [*SET, *SIZES], rows, 2)


def matrix_of(rows: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    classes = outcome.arranged({*rows.truth, *rows.predicted})
    counts = rows.pivot(index="truth", columns="predicted", values="samples")
    return counts.reindex(index=classes, columns=classes).fillna(0).astype(int)


def classes(stored: Stored) -> Table:
    rows = []
    for (*names, method, preset), pairs in stored["confusions"].groupby(METHOD, sort=False):
        counts = matrix_of(pairs, stored.outcomes[names[0]])
        sums = zip(counts.index, np.diag(counts), counts.sum(axis=1), counts.sum(axis=0), strict=True)
        for at, (label, hits, actual, claimed) in enumerate(sums, 1):
            shares = (number(100 * hits / total) if total else "" for total in (claimed, actual))
            rows.append([*names, method_name(method, preset), str(at), label, str(actual), *shares])
    caption = "Test samples of all folds, numbered as in the confusion matrix. Precision and recall, %."
    return Table(
        "Classes", caption, [*SET, "method", "no.", "class", "samples", "precision", "recall"], rows, 5
    )

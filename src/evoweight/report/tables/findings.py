"""What differs between the classes, and the rule."""

import numpy as np

from evoweight.report.finding_texts import LETTERS, changes
from evoweight.report.stored import Stored
from evoweight.report.tables.cells import Maths, Prose, Table, significant


def differences(stored: Stored) -> Table:
    rows = []
    for _, row in stored["differences"].iterrows():
        change, low, high = changes(row)
        told = "x " * (row.comparison == "ratio") + change + f" ({low} to {high})" * bool(low)
        typical = (significant(value, abs(row.own - row.others)) for value in (row.own, row.others))
        p = "" if np.isnan(row.low) else "< 0.001" if row.p < 0.001 else f"{row.p:.2g}"
        names = row.dataset, row["class"] or f"a rise by {row.against}", Prose(row.measurement), row.unit
        rows.append([*names, *typical, told, p, "yes" if row.confirmed else "no", Prose(row.twins)])
    caption = (
        "Each class against the mean of the others. The measurements were chosen on training rows, and the "
        "figures are of test rows. Under cross-validation, the first folds chose and the others tested. A "
        "ratio (x) is one of geometric means. In brackets, 95% intervals that take each group, or else each "
        "sample, as one observation. p has Holm's correction for all of a data set's rows. Twins vary with "
        "the measurement, and tell the same story."
    )
    if (stored["differences"]["class"] == "").any():
        caption += " For a trend, the typical values are those at the lowest and at the highest label."
    header = [
        "dataset",
        "class",
        "measurement",
        "unit",
        "typical",
        "in the others",
        "change",
        "p",
        "confirmed",
        "twins",
    ]
    return Table("What differs", caption, header, rows, 4)


def rule_formulas(stored: Stored) -> Table:
    rows = [
        [str(dataset), letter, Maths(formula)]
        for dataset, of in stored["rule_indices"].groupby("dataset", sort=False)
        for letter, formula in zip(LETTERS, of.formula, strict=False)
    ]
    caption = (
        "The indices of the saved rule, the most useful first. A sample gets the class whose usual indices "
        "its own resemble most. A number is read off a curve of each index."
    )
    return Table("The rule", caption, ["dataset", "index", "formula"], rows, 2)


def rule_classes(stored: Stored) -> Table:
    rows, used = [], [letter for letter in LETTERS if stored["rule_points"][letter].notna().any()]
    for dataset, points in stored["rule_points"].groupby("dataset", sort=False):
        outcome = stored.outcomes[str(dataset)]
        for label in outcome.arranged(points.label) if outcome.has_classes else ():
            quartiles = points[points.label == label][used].quantile([0.5, 0.25, 0.75]).T.to_numpy()
            texts = ([significant(value, of[2] - of[1]) for value in of] for of in quartiles)
            rows.append(
                [str(dataset), label, *("{} ({} to {})".format(*of) if of[0] else "" for of in texts)]
            )
    caption = "The median and the middle half of each index, among the samples in the rule's figure."
    return Table("The rule's indices by class", caption, ["dataset", "class", *used], rows, 2)

"""The findings on one data set, as the rows of stored tables without their column `dataset`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evoweight.data.splits import Rows
from evoweight.evaluation.outcome import Outcome
from evoweight.findings.differences import Difference
from evoweight.findings.likeness import class_distances, flat_map
from evoweight.findings.rule_borders import borders
from evoweight.methods.method import Classifier
from evoweight.methods.rule import FittedRule
from evoweight.weighting.indices import indices_in, panels

Tables = dict[str, list[list[Any]]]

_MOST_INDICES = 4


def of_differences(differences: list[Difference]) -> Tables:
    return {
        "differences": [
            [
                label,
                against,
                quantity.name,
                quantity.unit,
                "ratio" if quantity.is_amount else "difference",
                *figures,
                int(is_confirmed),
                twins,
            ]
            for label, against, quantity, *figures, is_confirmed, twins in differences
        ]
    }


def of_rule(classifier: Classifier, cells: np.ndarray, labels: np.ndarray, outcome: Outcome) -> Tables:
    """`cells` and `labels` are those of the rows to plot."""
    rule = classifier.of_samples_alone()
    assert isinstance(rule, FittedRule)
    formulas, indices = indices_in(rule.text), rule.indices(cells)
    are_amounts = np.array([not rule.quantities.amounts.isdisjoint(each.nodes) for each in formulas], bool)

    def natural(values: np.ndarray, are_logarithms: Any) -> list[list[float]]:
        return np.exp(values.clip(max=700), where=are_logarithms, out=values.copy()).tolist()

    def border_points() -> Iterator[list[Any]]:
        for number, (panel, line) in enumerate(borders(rule, getattr(classifier, "finish", None), indices)):
            pair = list(panels(len(formulas))[panel])
            yield from ([panel, number, *point] for point in natural(line, are_amounts[pair]))

    gaps = [np.nan] * (_MOST_INDICES - len(formulas))
    points = sorted(
        [label, *row, *gaps]
        for label, row in zip(labels.tolist(), natural(indices, are_amounts), strict=True)
    )
    return {
        "rule_indices": [
            [str(each), int(is_amount)] for each, is_amount in zip(formulas, are_amounts, strict=True)
        ],
        "rule_points": points if formulas else [],
        "rule_borders": list(border_points()) if outcome.has_classes else [],
    }


def of_likeness(coordinates: np.ndarray, rows: Rows, outcome: Outcome) -> Tables:
    """A point ends with its group, in whose place the report puts a site if there is one."""
    samples, labels, groups = (
        rows.samples,
        rows.labels,
        [""] * len(rows.labels) if rows.groups is None else rows.groups,
    )
    places, classes = flat_map(coordinates).astype(float).tolist(), outcome.arranged(labels.tolist())
    has_tree = outcome.has_classes and len(classes) > 2
    return {
        "sample_map": [
            [str(name), str(label), *place, str(group)]
            for name, label, place, group in zip(samples, labels, places, groups, strict=True)
        ],
        "class_distances": list(map(list, class_distances(coordinates, labels, classes))) if has_tree else [],
    }


def of_doubts(rows: Rows, doubts: np.ndarray, answers: np.ndarray) -> Tables:
    """A row that no model has left out is not ranked."""
    order = [at for at in np.argsort(-doubts, kind="stable") if np.isfinite(doubts[at])]
    told = [answer if isinstance(answer, str) else f"{answer:.4g}" for answer in answers.tolist()]
    return {
        "suspect_labels": [
            [rank, str(rows.samples[at]), str(rows.labels[at]), told[at], float(doubts[at])]
            for rank, at in enumerate(order, 1)
        ]
    }

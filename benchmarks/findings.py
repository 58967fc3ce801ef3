"""Whether the findings name a planted difference, invent none, and whether the rule beats plain models."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import Folders, Row, verdict
from benchmarks.planned import measured, planned
from evoweight.data.generated_cells import Planted, cells
from evoweight.data.splits import Splits
from evoweight.descriptors.measurements import Measurements
from evoweight.encoders.features import Features
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.findings.differences import differences
from evoweight.methods.method import ROWS, Classifier, Training
from evoweight.methods.rule import Rule
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.settings import RuleSettings

_NUCLEUS, _CELL = "the darkest (centre|parts)", "(the central body|the dark (centre|parts))"
NAMED: dict[Planted, str] = {
    "ratio": rf'"?(area|length|width) of {_NUCLEUS}("? / "?| over )\1 of {_CELL}"?',
    "intensity": rf'"?brightness of {_NUCLEUS}"?',
    "texture": rf'"?(graininess of|spread of brightness in) {_NUCLEUS}"?',
}
"""What counts as naming each difference, which is planted in the nucleus."""
_SEEDS, _SHUFFLES, _LINEAR_TERMS = range(200, 210), 100, 5


def generated(kind: Planted, seed: int) -> tuple[np.ndarray, Splits]:
    """The cells' measurements. Half of the donors train."""
    labels, donors, images = zip(*cells(kind, seed), strict=True)
    sides = {
        side: [at for at, donor in enumerate(donors) if (donor % 4 < 2) == (side == "train")]
        for side in ("train", "test")
    }
    splits = Splits(list(map(str, range(len(labels)))), list(labels), list(map(str, donors)), {"0": sides})
    return np.array([Measurements().extract(image).whole for image in images]), splits


def rule_of(source: Measurements, values: np.ndarray, splits: Splits, seed: int = 0) -> Classifier:
    _, labels, groups = splits.rows("0", "train")
    training = Training({ROWS: Features(values[splits.folds["0"]["train"]])}, labels, groups)
    found = evolve(training, RuleSettings(source=source), seed, 1, Journal())
    return Rule(source=source).fit(
        replace(training, formulas={ROWS: found.details | {"formula": found.formula}})
    )


def planted(_: Folders) -> Iterator[Row]:
    for kind, pattern in NAMED.items():
        named = 0
        for values, splits in (generated(kind, seed) for seed in _SEEDS):
            confirmed = [
                each for each in differences(Measurements(), values, splits, Classes()) if each.is_confirmed
            ]
            first_index = str(rule_of(Measurements(), values, splits).formula).partition(";")[0]
            named += bool(
                confirmed
                and re.fullmatch(pattern, confirmed[0].quantity.name)
                and re.search(pattern, first_index)
            )
        yield Row(
            f"seeds in which the rule and the first sentence name a planted {kind}",
            f"{named} of {len(_SEEDS)}",
            "",
            "",
            "9",
            verdict(named >= 9),
        )


def false_differences(folders: Folders) -> Iterator[Row]:
    """Where a label belongs to a donor, the donors' labels are shuffled."""
    sets = {"generated cells": (Measurements(), *generated("ratio", 0))}
    for name in ("blood_cells", "crc_nuclei", "glas"):
        sets[name] = (*measured(folders, dataset := planned(folders, name)), dataset.splits)
    for name, (source, values, splits) in sets.items():
        units = np.unique(
            splits.groups if name == "generated cells" else splits.samples,
            return_index=True,
            return_inverse=True,
        )
        claims = 0
        for rng in map(np.random.default_rng, range(_SHUFFLES)):
            labels = rng.permutation(np.array(splits.labels)[units[1]])[units[2]].tolist()
            claims += any(
                each.is_confirmed
                for each in differences(source, values, replace(splits, labels=labels), Classes())
            )
        yield Row(
            f"shuffles of {name} in which a difference is claimed",
            f"{claims} of {_SHUFFLES}",
            "",
            "",
            "at most 5%",
            verdict(claims <= 0.05 * _SHUFFLES),
        )


def rules(folders: Folders) -> Iterator[Row]:
    scores = []
    for name in ("blood_cells", "crc_nuclei", "rbc_fields", "plankton"):
        source, values = measured(folders, dataset := planned(folders, name))
        (train, test), labels = dataset.splits.folds["0"].values(), np.array(dataset.splits.labels)
        rule, standard = (
            rule_of(source, values, dataset.splits),
            StandardScaler().fit(values[train]).transform(values),
        )
        tree = DecisionTreeClassifier(max_depth=3, class_weight="balanced", random_state=0).fit(
            values[train], labels[train]
        )
        chosen = _chosen_greedily(standard[train], labels[train])
        linear = LogisticRegression(class_weight="balanced", max_iter=1000).fit(
            standard[train][:, chosen], labels[train]
        )
        answers = (
            rule.classes[rule.scores({ROWS: Features(values[test])}).argmax(axis=1)],
            tree.predict(values[test]),
            linear.predict(standard[test][:, chosen]),
        )
        scores.append([100 * f1_score(labels[test], each, average="macro") for each in answers])
        names = len(set(re.findall('"[^"]+"', str(rule.formula))))
        yield Row(
            f"{name}: macro-F1 of a rule of {names} measurements", *_beside(scores[-1]), str(rule.formula)
        )
    ours, *theirs = means = np.mean(scores, axis=0)
    yield Row(
        "the rule's mean macro-F1",
        *_beside(means),
        f"{ours - max(theirs):+.1f}",
        "+3",
        verdict(ours - max(theirs) >= 3),
    )


def _beside(scores: list[float]) -> tuple[str, str]:
    return f"{scores[0]:.1f}", f"a tree of depth 3: {scores[1]:.1f}; a linear model of five: {scores[2]:.1f}"


def _chosen_greedily(values: np.ndarray, labels: np.ndarray) -> list[int]:
    """By the log-loss of a linear discriminant, in which all classes count alike."""
    classes, numbers, sizes = np.unique(labels, return_inverse=True, return_counts=True)

    def loss(columns: list[int]) -> float:
        model = LinearDiscriminantAnalysis("lsqr", 1e-3, np.full(len(classes), 1 / len(classes))).fit(
            values[:, columns], numbers
        )
        return log_loss(numbers, model.predict_proba(values[:, columns]), sample_weight=1 / sizes[numbers])

    chosen: list[int] = []
    for _ in range(_LINEAR_TERMS):
        chosen = min(
            ([*chosen, at] for at in np.flatnonzero(values.std(axis=0)) if at not in chosen), key=loss
        )
    return chosen

"""Intervals, thresholds and rare cells on generated data, where the truth is known."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
from scipy import ndimage, sparse
from sklearn.metrics import roc_auc_score

from benchmarks.common import Folders, Row, verdict
from evoweight import AutoClassifier, AutoRegressor
from evoweight.evaluation.outcomes.number import Number
from evoweight.evaluation.outcomes.ordered import Ordered
from evoweight.evaluation.scores import Scores
from evoweight.report.outcome_report import report_of

_TRIALS, _TRAINING_ROWS, _TEST_ROWS, _GROUP_SIZE, _CELLS = 40, 200, 2000, 5, 30
_DESIGNS = list(product(("counts", "a table"), (1, _GROUP_SIZE)))


def _rows(
    rng: np.random.Generator, kind: str, count: int, group_size: int
) -> tuple[Any, np.ndarray, np.ndarray]:
    """Half of all variance, in the causes and in the noise, is shared within a group."""
    groups = np.arange(count) // group_size

    def draw(*shape: int) -> np.ndarray:
        return (rng.normal(size=(count, *shape))[groups] + rng.normal(size=(count, *shape))) / 2**0.5

    causes = draw(8)
    numbers = causes[:, 0] + np.sin(1.5 * causes[:, 1]) + 0.5 * causes[:, 2] + 0.6 * draw()
    rates = np.exp(1 + causes @ np.random.default_rng(0).normal(0, 0.3, (8, 60)))
    return sparse.csr_array(rng.poisson(rates)) if kind == "counts" else causes, numbers, groups


def _mean_of_trials(kind: str, group_size: int, trial: Callable[..., float]) -> tuple[str, float]:
    rngs = (np.random.default_rng([1, seed]) for seed in range(_TRIALS))
    shares = [
        trial(*(_rows(rng, kind, count, group_size) for count in (_TRAINING_ROWS, _TEST_ROWS)))
        for rng in rngs
    ]
    return kind + f" in groups of {group_size}" * (group_size > 1), float(np.mean(shares))


def intervals(_: Folders) -> Iterator[Row]:
    def covered(train: tuple, test: tuple) -> float:
        low, high = AutoRegressor().fit(*train).predict_interval(test[0]).T
        return np.mean((low <= test[1]) & (test[1] <= high))

    for design, share in (_mean_of_trials(*each, covered) for each in _DESIGNS):
        what = f"90% intervals that hold the new value, for {design}"
        yield Row(what, f"{share:.1%}", "", "", "87 to 93%", verdict(0.87 <= share <= 0.93))


def thresholds(_: Folders) -> Iterator[Row]:
    def found(train: tuple, test: tuple) -> float:
        model = AutoClassifier(positive=[True], sensitivity=0.95).fit(train[0], train[1] > 0.5, train[2])
        return model.predict_positive(test[0])[test[1] > 0.5].mean()

    for design, share in (_mean_of_trials(*each, found) for each in _DESIGNS):
        what = f"the sensitivity of a threshold that is set for 95%, for {design}"
        yield Row(what, f"{share:.1%}", "", "", "93%", verdict(share >= 0.93))


def _scores(rng: np.random.Generator, outcome: Number | Ordered, count: int, group_size: int) -> Scores:
    groups = np.arange(count) // group_size
    truth, noise = (rng.normal(size=count)[groups] + rng.normal(size=count) for _ in range(2))
    predicted, names = 0.8 * truth + 0.5 * noise, np.arange(count).astype(str)
    if not outcome.is_ordered:
        return Scores(
            predicted[:, None],
            np.array(["value"]),
            names,
            groups.astype(str),
            truth.astype(str),
            {},
            outcome=outcome,
        )
    grades, scores = np.digitize(truth, [-1, 0, 1]).astype(str), np.eye(4)[np.digitize(predicted, [-1, 0, 1])]
    return Scores(scores, np.array(list("0123")), names, groups.astype(str), grades, {}, outcome=outcome)


def coverage(_: Folders) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for outcome, (count, size) in product(
        (Number(), Ordered(order=tuple("0123"))), ((30, 1), (200, 1), (100, 10))
    ):
        truth = _scores(rng, outcome, 400_000, 1).measures
        names = ["kappa"] if outcome.is_ordered else list(truth)
        estimates = [report_of(outcome).estimates([[_scores(rng, outcome, count, size)]]) for _ in range(500)]
        for name in names:
            share = np.mean([trial[name].low <= truth[name] <= trial[name].high for trial in estimates])
            what = f"95% intervals of {name} that cover, for {count} samples in {count // size} groups"
            yield Row(what, f"{share:.1%}", "", "", "92 to 98%", verdict(0.92 <= share <= 0.98))


def _cell(rng: np.random.Generator, oddity: str) -> np.ndarray:
    y, x = np.mgrid[:24, :24] - 11.5 + rng.normal(size=(2, 1, 1))
    stretch, angle = (
        rng.uniform(*((1.8, 2.2) if oddity == "longer" else (1, 1.25))) ** 0.5,
        rng.uniform(0, np.pi),
    )
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    inside = 1 / (1 + np.exp(np.hypot(along / stretch, across * stretch) - rng.normal(7, 0.8)))
    pixels = 0.8 - inside * rng.uniform(*((0.5, 0.65) if oddity == "darker" else (0.3, 0.45)))
    pixels += ndimage.gaussian_filter(rng.normal(0, 0.12, x.shape), 1) + rng.normal(0, 0.02, x.shape)
    pixels -= (
        (oddity == "spotted")
        * 0.35
        * np.exp(-((x - rng.normal(0, 2)) ** 2 + (y - rng.normal(0, 2)) ** 2) / 5)
    )
    return (255 * pixels.clip(0, 1)).astype(np.uint8)


def rare_cells(_: Folders) -> Iterator[Row]:
    def bags(
        rng: np.random.Generator, count: int, oddity: str
    ) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        groups = np.arange(count * _CELLS) // _CELLS
        cells = [_cell(rng, oddity if at % (2 * _CELLS) == _CELLS else "") for at in range(len(groups))]
        return cells, groups % 2, groups

    for oddity in ("longer", "spotted", "darker"):
        model = AutoClassifier(unit="group", n_jobs=-1).fit(
            *bags(rng := np.random.default_rng(7), 40, oddity)
        )
        cells, labels, groups = bags(rng, 80, oddity)
        auc = roc_auc_score(labels, model.predict_proba(cells, groups=groups)[:, 1])
        yield Row(
            f"bags in which 1 cell of 30 is {oddity}: AUC", f"{auc:.3f}", "", "", "0.95", verdict(auc >= 0.95)
        )

"""How often the 95% intervals hold the truth, and how often the permutation test errs, in simulation."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.common import Folders, Row, verdict
from evoweight.evaluation.bootstrap import paired_gain
from evoweight.evaluation.intervals import Estimate, by_class, overall
from evoweight.evaluation.metrics import macro_f1
from evoweight.evaluation.permutation import permutation_p
from evoweight.evaluation.scores import Scores


class Design(NamedTuple):
    groups: int
    each: int
    skill: float
    shares: tuple[float, ...] = (0.5, 0.3, 0.2)
    """Of the classes. The second is the one whose own intervals are counted."""
    is_one_class: bool = False
    """Each group has one label, and the classes have exactly their shares, as after a stratified split."""
    folds: int = 1
    copied: int = 0
    """So many samples have a copy, which shares their group. Each other sample is a group of its own."""
    failing: float = 0
    """This share of the groups gets a quarter of the skill, as a site with another microscope might."""

    @property
    def is_small(self) -> bool:
        """Whether a class has under 10 test samples, or under 10 groups."""
        return round(min(self.shares) * self.groups * (1 if self.is_one_class else self.each)) < 10


_TWO, _RARE, _TWENTY = (0.5, 0.5), (0.95, 0.05), (0.05,) * 20
_ONE_RARE_OF_TEN = (0.11, 0.01, *[0.11] * 8)
DESIGNS = {
    "60 samples": Design(60, 1, 2),
    "200 samples": Design(200, 1, 2),
    "200 samples, 95% right": Design(200, 1, 3.8),
    "10 groups of 20": Design(10, 20, 2),
    "30 groups of 10": Design(30, 10, 2),
    "30 groups of 10, 95% right": Design(30, 10, 3.8),
    "40 groups of 10, each of one class": Design(40, 10, 2, (0.4, 0.3, 0.3), True),
    "20 + 20 samples": Design(40, 1, 1.5, _TWO, True),
    "100 + 100 samples, 95% right": Design(200, 1, 3.3, _TWO, True),
    "180 + 20 samples": Design(200, 1, 2.5, (0.9, 0.1), True),
    "200 samples, about one in ten rare": Design(200, 1, 2.5, (0.9, 0.1)),
    "95 + 5 samples": Design(100, 1, 3, _RARE, True),
    "20 classes of 15 samples": Design(300, 1, 3, _TWENTY, True),
    "20 classes of 5 samples": Design(100, 1, 3, _TWENTY, True),
    "9 classes of 55 samples and one of 5": Design(500, 1, 4, _ONE_RARE_OF_TEN, True),
    "12 + 12 groups of 10": Design(24, 10, 2, _TWO, True),
    "36 + 4 groups of 10": Design(40, 10, 2.5, (0.9, 0.1), True),
    "6 sites with 10 classes, one site in six failing": Design(6, 100, 8, (0.1,) * 10, failing=1 / 6),
    "200 samples and 10 copies": Design(200, 1, 2.5, copied=10),
    "5 folds, 150 samples": Design(150, 1, 2, is_one_class=True, folds=5),
    "5 folds, 180 + 20 samples": Design(200, 1, 2.5, (0.9, 0.1), True, 5),
    "5 folds, 95 + 5 samples": Design(100, 1, 3, _RARE, True, 5),
    "5 folds, 30 groups of 10": Design(30, 10, 2, folds=5),
    "5 folds, 15 + 15 groups of 10": Design(30, 10, 2, _TWO, True, 5),
}


def simulated(rng: np.random.Generator, design: Design) -> Scores:
    """The samples of a group share a bias and a difficulty."""
    groups, classes = design.groups, len(design.shares)
    group = np.repeat(np.arange(groups), design.each)
    if design.is_one_class:
        truth = np.searchsorted(np.cumsum(design.shares), (group + 0.5) / groups)
    else:
        truth = rng.choice(classes, len(group), p=design.shares)
    strength = design.skill * (1 + 0.3 * rng.normal(size=groups))[group, None]
    if design.failing:
        strength /= np.where(rng.random(groups) < design.failing, 4, 1)[group, None]
    scores = strength * np.eye(classes)[truth] + 0.5 * rng.normal(size=(groups, classes))[group]
    scores += rng.normal(size=scores.shape)
    names = group.astype(str) if design.each > 1 else np.full(groups, "")
    samples = np.arange(len(group))
    scored = Scores(
        scores, np.arange(classes), samples, samples.astype(str) if design.copied else names, truth, {}
    )
    with_copies = scored.rows(np.append(samples, samples[: design.copied]))
    return replace(with_copies, samples=np.arange(len(with_copies.truth)))


def _folds(scores: Scores, design: Design) -> list[Scores]:
    fold = scores.samples // design.each % design.folds
    return [scores.rows(fold == number) for number in range(design.folds)]


def coverages(runs: int, design: Design, reference: int = 200_000) -> dict[str, float]:
    """How often each interval holds the value of one test set of `reference` samples."""

    def estimates(design: Design) -> dict[str, Estimate]:
        scores = simulated(rng, design)
        of_a_class = {f"{name} of a class": value for name, value in by_class(scores)["1"].items()}
        return overall([[fold] for fold in _folds(scores, design)]) | of_a_class

    rng, hits = np.random.default_rng(0), defaultdict(list)
    truths = estimates(design._replace(groups=reference // design.each, folds=1))
    for _ in range(runs):
        for name, estimate in estimates(design).items():
            if not np.isnan(estimate.low):
                hits[name].append(estimate.low <= truths[name].value <= estimate.high)
    return {name: float(np.mean(held)) for name, held in hits.items()}


def coverage_of_gains(runs: int, design: Design, reference: int = 200_000) -> float:
    """The rival sees the same scores with some noise, so that the two mostly agree."""

    def pair(design: Design) -> tuple[Scores, Scores]:
        ours = simulated(rng, design)
        return replace(ours, scores=ours.scores + 0.6 * rng.normal(size=ours.scores.shape)), ours

    rng = np.random.default_rng(0)
    large = pair(design._replace(groups=reference // design.each))
    (truth,), held = np.diff([macro_f1(scores.truth, scores.predicted) for scores in large]), 0
    for _ in range(runs):
        folds = zip(*(_folds(scores, design) for scores in pair(design)), strict=True)
        gain = paired_gain([([rival], [ours]) for rival, ours in folds])
        held += gain.low <= truth <= gain.high
    return held / runs


def coverage(_: Folders) -> Iterator[Row]:
    for what, design in DESIGNS.items():
        shares = coverages(1000, design)
        low, high = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
        span = f"{shares[low]:.1%} ({low}) to {shares[high]:.1%} ({high})"
        yield Row(f"coverage, {what}", span, "", "", *_target(design, shares[low], shares[high]))


def gain_coverage(_: Folders) -> Iterator[Row]:
    for what, design in DESIGNS.items():
        share = coverage_of_gains(400, design)
        yield Row(f"coverage of a difference, {what}", f"{share:.1%}", "", "", *_target(design, share, share))


def _target(design: Design, low: float, high: float) -> tuple[str, str]:
    if design.is_small:
        return "at least 92%", verdict(low >= 0.92)
    return "92 to 98%", verdict(0.92 <= low <= high <= 0.98)


def cross_validated_noise(
    rng: np.random.Generator, groups: int, each: int, mixed: float, folds: int, columns: int, nearest: bool
) -> list[Scores]:
    """Real fits to labels that mean nothing: by the nearest neighbour, or else by the classes' means.

    `mixed` is the chance that a sample lacks its group's label. With one fold, half of the groups train.
    """
    group = np.repeat(np.arange(groups), each)
    truth = (group % 2) ^ (rng.random(len(group)) < mixed)
    rows = rng.normal(size=(groups, columns))[group] + 0.5 * rng.normal(size=(len(group), columns))
    names, scored = group.astype(str) if each > 1 else np.full(groups, ""), []
    for fold in range(folds):
        test = group // 2 % max(folds, 2) == fold
        known = [rows[~test & (truth == label)] for label in (0, 1)]
        known = known if nearest else [members.mean(axis=0, keepdims=True) for members in known]
        nearness = [(2 * rows[test] @ points.T - (points**2).sum(axis=1)).max(axis=1) for points in known]
        texts = np.arange(2), np.flatnonzero(test), names[test], truth[test]
        scored.append(Scores(np.column_stack(nearness), *texts, {}))
    return scored


def permutation_size(_: Folders) -> Iterator[Row]:
    for what, *design in (
        ("one split, 100 samples", 100, 1, 0, 1),
        ("one split, 40 groups", 40, 5, 0, 1),
        ("one split, 40 groups, some mixed", 40, 5, 0.1, 1),
        ("2 folds, 100 samples", 100, 1, 0, 2),
        ("5 folds, 100 samples", 100, 1, 0, 5),
        ("5 folds, 30 groups", 30, 5, 0, 5),
        ("5 folds, 30 groups, some mixed", 30, 5, 0.1, 5),
    ):
        rng = np.random.default_rng(0)
        learners = [(columns, nearest) for columns in (1, 50) for nearest in (False, True)]
        sizes = [
            np.mean(
                [permutation_p(cross_validated_noise(rng, *design, *learner), 99) <= 0.05 for _ in range(400)]
            )
            for learner in learners
        ]
        span = f"{min(sizes):.1%} to {max(sizes):.1%}"
        # Two standard errors of 400 runs are allowed for.
        yield Row(f"p <= 0.05 on noise, {what}", span, "", "", "5%", verdict(max(sizes) <= 0.072))

"""Rules that join members' class scores."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from evoweight.methods.members.settings import RECIPES, Recipe

_MARGINS = {"svm", "rs-svm", "e1", "e2", "e3", "e4"}
_LEAST_PROBABILITY = 1e-6


class MemberScores(NamedTuple):
    held: np.ndarray
    """The training rows' scores, with NaN where one was not held out. They alone set the standardisation."""
    new: np.ndarray


def fuse(method: str | Recipe, members: Mapping[str, MemberScores]) -> MemberScores:
    if isinstance(method, str):
        return fuse(RECIPES[method], members) if method in RECIPES else members[method]
    parts = [fuse(name, members) for name in method.members]
    scores = np.array([np.vstack(part) for part in parts])
    unknown = np.isnan(scores).any(axis=(0, 2))
    scores[:, unknown] = 0
    if method.rule in ("mean", "product"):
        is_margin = np.array([name in _MARGINS for name in method.members])[:, None, None]
        chances = np.where(is_margin, scipy.special.expit(2 * scores), scores)
        logs = np.log(np.maximum(chances, _LEAST_PROBABILITY))
        joined = chances.mean(axis=0) if method.rule == "mean" else logs.sum(axis=0)
    else:
        joined = _by_rule(method.rule, _standardised(scores, parts))
    joined[unknown] = np.nan
    return MemberScores(*np.split(joined, [len(parts[0].held)]))


def _standardised(scores: np.ndarray, parts: Sequence[MemberScores]) -> np.ndarray:
    """One mean and one standard deviation a member. A member that tells nothing apart adds 0."""
    held = [part.held[~np.isnan(part.held)] for part in parts]
    means = np.array([values.mean() for values in held])
    scales = np.array([1 / spread if (spread := values.std()) > 1e-9 else 0 for values in held])
    return (scores - means[:, None, None]) * scales[:, None, None]


def _by_rule(rule: str, scores: np.ndarray) -> np.ndarray:
    if rule not in ("vote", "borda"):
        return getattr(np, rule)(scores, axis=0)
    if rule == "vote":
        first = scores == scores.max(axis=2, keepdims=True)
        points = (first / first.sum(axis=2, keepdims=True)).sum(axis=0)
    else:
        # A class gets a point for each one below it, and half a point for each other one that it ties with.
        points = (scipy.stats.rankdata(scores, axis=2) - 1).sum(axis=0)
    # The sum rule breaks ties.
    return points + 0.01 * scipy.special.expit(scores.mean(axis=0))

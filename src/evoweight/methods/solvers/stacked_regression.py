"""Ridge regressions and trees on a table's columns, stacked as in Breiman's method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import optimize

from evoweight.data.folds import lenient_folds
from evoweight.encoders.features import Features
from evoweight.methods.members.columns import ColumnCoding
from evoweight.methods.members.forest import flattened, summed_votes
from evoweight.methods.members.settings import Sizes
from evoweight.methods.method import ROWS, Channels, Classifier, State, Training, only
from evoweight.methods.solvers.feature_maps import AsGiven
from evoweight.methods.solvers.gaussian_maps import GaussianMap
from evoweight.methods.solvers.summed_model import SummedRidge
from evoweight.methods.solvers.summed_ridge import fit_summed_ridge
from evoweight.support.threads import thread_map
from evoweight.weighting.mixture import WIDEST_GAUSSIAN

_FOLDS, _LEAST_LEAF, _LEARNING_RATE = 5, 3, 0.05
# Columns are scaled so that 1 is four standard deviations.
_FARTHEST = 2


@dataclass(frozen=True)
class Stack(Classifier):
    classes: np.ndarray
    coding: ColumnCoding
    members: dict[str, State]
    """Each with its `share`, and with a `ridge` regression, or with a `forest` and its `start`."""
    held: Any = None

    def coding_of(self, channel: str) -> ColumnCoding:
        return self.coding

    def scores(self, channels: Channels) -> np.ndarray:
        rows = _rows(self.coding, only(channels).values)
        return np.sum(
            [of["share"] * _answers(of, rows, self.classes) for of in self.members.values()], axis=0
        )

    def mapped(self, channels: Channels) -> Iterator[np.ndarray]:
        yield _rows(self.coding, only(channels).values)

    def held_out(self, training: Training) -> np.ndarray:
        return self.held

    def state(self) -> State:
        return {"stack": {"coding": vars(self.coding), "members": self.members}}

    @classmethod
    def restored(cls, state: State, classes: np.ndarray) -> Self:
        return cls(classes, ColumnCoding(**state["coding"]), state["members"])


def fit_stack(names: Sequence[str], sizes: Sizes, training: Training) -> Stack:
    cells = only(training.channels).values
    coding = ColumnCoding.learn_shareable(cells, training.groups)
    coded = replace(training, channels={ROWS: Features(_rows(coding, cells))}, threads=1)
    members, held = zip(
        *thread_map(lambda name: _fitted(name, sizes, coded), names, training.threads), strict=True
    )
    errors = np.hstack(held) - training.targets.restored(training.targets.values)
    shares = _shares(errors[np.isfinite(errors).all(axis=1)])
    kept = {
        name: of | {"share": share} for name, of, share in zip(names, members, shares, strict=True) if share
    }
    return Stack(training.columns, coding, kept, np.hstack(held)[:, shares > 0] @ shares[shares > 0, None])


def _rows(coding: ColumnCoding, cells: np.ndarray) -> np.ndarray:
    return (coding(cells) - 0.5).clip(-_FARTHEST, _FARTHEST).astype(np.float32)


def _shares(errors: np.ndarray) -> np.ndarray:
    """They sum to 1, and give the least square error. Any multiple of such a solution has the same shares."""
    scaled = errors / (np.linalg.norm(errors) or 1)
    shares = optimize.nnls(
        np.vstack([scaled, np.ones(scaled.shape[1])]), np.append(np.zeros(len(scaled)), 1)
    )[0]
    return shares / shares.sum()


def _fitted(name: str, sizes: Sizes, training: Training) -> tuple[State, np.ndarray]:
    """A member, and its answers for held-out rows."""
    rows, targets = only(training.channels).values, training.targets
    if name in ("linear", "gaussian"):
        is_curved = name == "gaussian" and rows.shape[1] <= WIDEST_GAUSSIAN
        maps: list[Any] = [AsGiven(), *[GaussianMap(may_root=False)] * is_curved]
        ridge = fit_summed_ridge([(ROWS, mapping, 1 / len(maps)) for mapping in maps], training)
        return {"ridge": ridge.state()}, ridge.held
    numbers = targets.restored(targets.values)[:, 0]
    held = np.full((len(rows), 1), numbers.mean())
    for train, left_out in lenient_folds(targets.classes, training.groups, _FOLDS, sizes.seed):
        trees = _trees(name, rows[train], numbers[train], max(1, sizes.trees // 3), sizes.seed)
        held[left_out] = _answers(trees, rows[left_out], training.columns)
    return _trees(name, rows, numbers, sizes.trees, sizes.seed), held


def _trees(name: str, rows: np.ndarray, numbers: np.ndarray, count: int, seed: int) -> State:
    """They are grown on standardised numbers, as scikit-learn takes tiny differences for none."""
    from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor  # Slow to import.

    mean, spread = numbers.mean(), numbers.std() or 1
    common = {"min_samples_leaf": _LEAST_LEAF, "random_state": seed}
    if name == "forest":
        model, weight = (
            ExtraTreesRegressor(count, max_features=max(0.3, min(1.0, 20 / rows.shape[1])), **common),
            1 / count,
        )
    else:
        sizes = {
            "n_estimators": int(np.clip(len(rows) // 3, 150, 500)),
            "max_depth": 3 if len(rows) < 2000 else 5,
        }
        draws = {
            "subsample": 0.6 if len(rows) > 10 else 1,
            "max_features": max(0.1, min(0.5, 10 / rows.shape[1])),
        }
        model, weight = (
            GradientBoostingRegressor(learning_rate=_LEARNING_RATE, **sizes, **draws, **common),
            _LEARNING_RATE,
        )
    trees = [
        each.tree_
        for each in np.ravel(np.array(list(model.fit(rows, (numbers - mean) / spread).estimators_), object))
    ]
    return {"forest": flattened(trees, [spread * weight * tree.value[:, 0] for tree in trees]), "start": mean}


def _answers(member: State, rows: np.ndarray, classes: np.ndarray) -> np.ndarray:
    if "ridge" in member:
        return SummedRidge.restored(member["ridge"], classes).scores({ROWS: Features(rows)})
    return member["start"] + summed_votes(member["forest"], rows, 1)

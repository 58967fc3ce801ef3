"""Our default ensemble: the mean probability of four unlike models. See docs/ensembles.md."""

import warnings

import numpy as np
from scipy import special
from scipy.interpolate import BSpline
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from evoweight.methods.aggregates import block_means
from evoweight.methods.members.columns import ColumnCoding
from evoweight.methods.members.forest import flattened, summed_votes
from evoweight.methods.members.gaussian_process import GaussianProcess, RandomFeatureProcess
from evoweight.methods.members.member import Member, State, blocks_of, standardiser
from evoweight.methods.members.settings import Sizes

_MOST_QUANTILES = 100
_SPLINES = BSpline([-1, -0.5, 0, 0.5, 1, 1.5, 2], np.eye(4), 2)
_FARTHEST_SCORE = 6
_LEARNING_RATE = 0.05


class Blend(Member):
    """Extra trees, gradient boosting, a Gaussian process and an additive logistic model.

    It is saved by default, so neither it nor its coding of the columns keeps a training row.
    """

    # Its held-out scores calibrate the model and set the bar for unfamiliar rows, which both need many.
    held_folds = 2

    @staticmethod
    def coding_of(cells: np.ndarray, groups: np.ndarray | None) -> ColumnCoding:
        return ColumnCoding.learn_shareable(cells, groups)

    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        seed, (mean, spread) = int(rng.integers(2**31)), standardiser(X)
        forest = ExtraTreesClassifier(self.sizes.trees, min_samples_leaf=2, random_state=seed).fit(X, classes)
        trees = [tree.tree_ for tree in forest.estimators_]
        process = RandomFeatureProcess("gpc", Sizes(seed=seed)).fit(_standardised(X, mean, spread), classes)
        quantiles = block_means(X, _MOST_QUANTILES)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            additive = LogisticRegression(max_iter=300).fit(_splines(X, quantiles), classes)
        return {
            "forest": flattened(trees, [tree.value[:, 0] / len(trees) for tree in trees]),
            "boosting": _boosting(X, classes, seed),
            "mean": mean,
            "spread": spread,
            "process": process.state_,
            "quantiles": quantiles,
            "additive": np.vstack([additive.coef_.T, additive.intercept_]),
        }

    def _scores(self, X: np.ndarray) -> np.ndarray:
        state, class_count = self.state_, len(self.classes_)
        boosting, additive = state["boosting"], state["additive"]
        # The models of 0.1.0 and 0.2.0 hold the exact process.
        kind = GaussianProcess if "rows" in state["process"] else RandomFeatureProcess
        process = kind("gpc", Sizes()).restored(state["process"], class_count)
        chances = process.class_scores(_standardised(X, state["mean"], state["spread"])) + 1e-300
        effects = [_splines(block, state["quantiles"]) @ additive[:-1] for block in blocks_of(X, X.shape[1])]
        models = [
            summed_votes(state["forest"], X, class_count),
            _chances(boosting["start"] + summed_votes(boosting["forest"], X, len(boosting["start"]))),
            chances / chances.sum(axis=1, keepdims=True),
            _chances(np.vstack(effects) + additive[-1]),
        ]
        return np.mean(models, axis=0)


def _boosting(X: np.ndarray, classes: np.ndarray, seed: int) -> State:
    """More rows earn more and deeper trees, as far as the number of classes leaves time for them."""
    outputs = 1 if classes.max() == 1 else int(classes.max()) + 1
    model = GradientBoostingClassifier(
        n_estimators=max(100, min(len(X) // 6, 500, 1500 // outputs)),
        learning_rate=_LEARNING_RATE,
        max_depth=3 if len(X) < 2000 else 5,
        subsample=0.6 if len(X) > 10 else 1,
        max_features="sqrt",
        min_samples_leaf=5,
        random_state=seed,
    ).fit(X, classes)
    trees = [tree.tree_ for tree in model.estimators_.ravel()]
    votes = (
        _LEARNING_RATE * t.value[:, 0] * (np.arange(outputs) == at % outputs) for at, t in enumerate(trees)
    )
    forest = flattened(trees, votes)
    start = model.decision_function(X[:1]).ravel() - summed_votes(forest, X[:1], outputs)[0]
    return {"forest": forest, "start": start}


def _chances(logits: np.ndarray) -> np.ndarray:
    """Two classes come as one column: the second's log odds."""
    return special.softmax(np.pad(logits, ((0, 0), (int(logits.shape[1] == 1), 0))), axis=1)


def _standardised(X: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.clip((X - mean) / spread, -_FARTHEST_SCORE, _FARTHEST_SCORE)


def _splines(X: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Four smooth bumps over each column's rank. Tied values share their middle rank."""
    levels = np.linspace(0, 1, len(quantiles))
    ranks = np.column_stack(
        [
            np.interp(column, steps, levels) - np.interp(-column, -steps[::-1], -levels[::-1])
            for column, steps in zip(X.T, quantiles.T, strict=True)
        ]
    )
    ranks = np.select([quantiles[0] >= X, quantiles[-1] <= X], [0, 1], ranks / 2)
    return _SPLINES(ranks).reshape(len(X), -1)

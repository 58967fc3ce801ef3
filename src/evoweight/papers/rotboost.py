"""RotBoost in random subspaces: boosted trees on columns rotated, three at a time, by NPE."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from evoweight.methods.members.forest import flattened, summed_votes
from evoweight.methods.members.member import Member, State, blocks_of, subspaces
from evoweight.papers.npe import npe

_GROUP, _BOOTSTRAP, _MOST_DRAWS = 3, 0.75, 10


def _rotated(X: np.ndarray, columns: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    """Rotate without BLAS. Its rounding varies with the number of rows, and could cross a threshold."""
    parts = (X[:, columns[:, place], None] * loadings[:, place] for place in range(_GROUP))
    return np.sum(list(parts), axis=0).reshape(len(X), -1)


def _rotation(X: np.ndarray, subspace: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Columns and loadings of each group. A short last group is filled up with zeros."""
    shuffled, count = rng.permutation(subspace), -(-len(subspace) // _GROUP)
    columns, loadings = np.zeros((count, _GROUP), np.int64), np.zeros((count, _GROUP, _GROUP))
    for group in range(count):
        chosen = shuffled[group * _GROUP : (group + 1) * _GROUP]
        drawn = rng.integers(len(X), size=int(np.ceil(_BOOTSTRAP * len(X))))
        columns[group, : len(chosen)] = chosen
        loadings[group, : len(chosen), : len(chosen)] = npe(X[np.ix_(drawn, chosen)])
    return columns, loadings


def _boosted(X: np.ndarray, classes: np.ndarray, rounds: int, rng: np.random.Generator) -> Iterator[Any]:
    """AdaBoost by resampling: each round's tree and its weight."""
    weights = uniform = np.full(len(X), 1 / len(X))
    for _ in range(rounds):
        for _ in range(_MOST_DRAWS):
            tree = DecisionTreeClassifier(random_state=int(rng.integers(2**31)))
            tree.fit(X, classes, rng.multinomial(len(X), weights).astype(float), check_input=False)
            wrong = tree.tree_.predict(X).argmax(axis=1) != classes
            if (error := weights @ wrong) < 0.5:
                break
            weights = uniform
        # Where no draw does better than one half, the last tree still gets a small say.
        error = min(max(error, 1e-10), 0.49)
        alpha = np.log((1 - error) / error) / 2
        weights = weights * np.exp(np.where(wrong, alpha, -alpha))
        weights /= weights.sum()
        yield tree.tree_, alpha


class SubspaceRotBoost(Member):
    """A class scores its share of the trees' weights, averaged over rotations and subspaces."""

    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        chosen = np.repeat(subspaces(X.shape[1], self.sizes, rng), self.sizes.rotations, axis=0)
        rotations = [_rotation(X, subspace, rng) for subspace in chosen]
        trees, votes, offsets = list[Any](), list[np.ndarray](), list[int]()
        with config_context(skip_parameter_validation=True):
            for number, rotation in enumerate(rotations):
                rotated = np.asfortranarray(_rotated(X, *rotation), np.float32)
                grown, alphas = zip(*_boosted(rotated, classes, self.sizes.tree_rounds, rng), strict=True)
                trees += grown
                shares = np.array(alphas) / sum(alphas) / len(rotations)
                votes += [share * tree.value[:, 0] for tree, share in zip(grown, shares, strict=True)]
                offsets += [number * rotated.shape[1]] * len(grown)
        columns, loadings = map(np.concatenate, zip(*rotations, strict=True))
        return {"columns": columns, "loadings": loadings, "forest": flattened(trees, votes, offsets)}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        columns, loadings, forest = (self.state_[name] for name in ("columns", "loadings", "forest"))
        rotated = (_rotated(block, columns, loadings) for block in blocks_of(X, columns.size))
        return np.vstack([summed_votes(forest, block, len(self.classes_)) for block in rotated])

"""Untuned SVMs in random subspaces."""

import numpy as np

from evoweight.methods.members.member import Member, State, kernel_rows, mean_square_distance, subspaces
from evoweight.methods.members.svms import Kernel, margins, one_against_all


class SubspaceSvms(Member):
    """The mean margin of RBF machines at C = 10, with gamma from the spread of each subspace."""

    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        kept, columns = kernel_rows(classes, rng), subspaces(X.shape[1], self.sizes, rng)
        # Narrow tables have few distinct subspaces.
        columns, repeats = np.unique(columns, axis=0, return_counts=True)
        gammas, weights = [], []
        for part, times in zip((X[np.ix_(kept, chosen)] for chosen in columns), repeats, strict=True):
            gammas.append(1 / mean_square_distance(part))
            gram = Kernel(0, gammas[-1])(part, part)
            machines = one_against_all(gram, classes[kept], classes.max() + 1, 10)
            weights.append(machines * times / self.sizes.subspaces)
        return {"rows": X[kept], "columns": columns, "gammas": np.array(gammas), "weights": np.array(weights)}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        state = self.state_
        machines = zip(state["columns"], state["gammas"], state["weights"], strict=True)
        return np.sum(
            [margins(Kernel(0, gamma), X[:, at], state["rows"][:, at], w) for at, gamma, w in machines],
            axis=0,
        )

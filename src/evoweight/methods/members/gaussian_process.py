"""The Gaussian process classifier: one class against all, under one isotropic kernel."""

import numpy as np
from scipy import optimize, special

from evoweight.data.folds import stratified_subset
from evoweight.methods.members import gp_inference
from evoweight.methods.members.member import Member, State, blocks_of, kernel_rows, one_hot, square_distances
from evoweight.methods.solvers.gaussian_maps import random_frequencies, waves

_INFERENCE = {"laplace": gp_inference.laplace, "ep": gp_inference.expectation_propagation}
_MOST_TUNING_ROWS, _MOST_TUNING_CLASSES, _MOST_EVALUATIONS = 700, 8, 40


def covariance(distances: np.ndarray, log_length: float, log_signal: float) -> np.ndarray:
    return np.exp(2 * log_signal - distances * (np.exp(-2 * log_length) / 2))


def _signs(classes: np.ndarray) -> np.ndarray:
    """One row a binary problem. Two classes make one problem."""
    return (2 * one_hot(classes).T - 1)[int(classes.max() == 1) :]


class GaussianProcess(Member):
    """Length scale and signal maximise the evidence, summed over classes."""

    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        X, signs, scales = self._problem(X, classes, rng)
        kernel = covariance(square_distances(X, X), *scales)
        # The factors are left out of the state: they are large, and cheap to make again.
        posteriors = np.array([_INFERENCE[self.sizes.inference](kernel, of_class)[:2] for of_class in signs])
        return {"rows": X, "scales": scales, "weights": posteriors[:, 0], "roots": posteriors[:, 1]}

    def _problem(
        self, X: np.ndarray, classes: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows to train on, their signs, and the logarithms of the length scale and the signal."""
        kept = kernel_rows(classes, rng)
        X, signs = X[kept], _signs(classes[kept])
        some = stratified_subset(classes[kept], _MOST_TUNING_ROWS, rng)
        return X, signs, self._tuned(X[some], rng.permutation(signs)[:_MOST_TUNING_CLASSES, some])

    def _tuned(self, X: np.ndarray, signs: np.ndarray) -> np.ndarray:
        distances = square_distances(X, X)
        apart = distances[distances > 1e-10 * np.square(X).sum(axis=1).max()]
        start = np.log(np.median(apart)) / 2 if len(apart) else 0.0
        modes: dict[int, np.ndarray] = {}

        def loss(scales: np.ndarray) -> tuple[float, np.ndarray]:
            kernel, value, gradient = covariance(distances, *scales), 0.0, np.zeros(2)
            changes = (kernel * distances * np.exp(-2 * scales[0]), 2 * kernel)
            for number, of_class in enumerate(signs):
                posterior = _INFERENCE[self.sizes.inference](kernel, of_class, modes.get(number))
                modes[number] = posterior.weights
                value -= posterior.log_evidence
                gradient -= gp_inference.evidence_gradient(posterior, kernel, changes)
            return value / len(signs), gradient / len(signs)

        bounds = [(start - 3, start + 3), (-2, 4)]
        options = {"maxfun": _MOST_EVALUATIONS, "gtol": 0.2, "ftol": 1e-4}
        return optimize.minimize(
            loss, [start, 1], jac=True, method="L-BFGS-B", bounds=bounds, options=options
        ).x

    def _scores(self, X: np.ndarray) -> np.ndarray:
        rows, scales = self.state_["rows"], self.state_["scales"]
        kernel, columns = covariance(square_distances(rows, rows), *scales), []
        across = [covariance(square_distances(block, rows), *scales) for block in blocks_of(X, len(rows))]
        for weights, root in zip(self.state_["weights"], self.state_["roots"], strict=True):
            factor = gp_inference.factorise(kernel, root)
            mean, variance = np.hstack(
                [gp_inference.latent(weights, root, factor, part, np.exp(2 * scales[1])) for part in across]
            )
            columns.append(mean / np.sqrt(1 + variance))
        return _probit(np.column_stack(columns))


class RandomFeatureProcess(GaussianProcess):
    """The same process on random features of its kernel, so that it keeps no row. It scores by its mode."""

    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        X, signs, scales = self._problem(X, classes, rng)
        length, signal = np.exp(scales)
        frequencies = (random_frequencies(X.shape, classes.max() + 1) / length).astype(np.float32)
        features = signal * waves(X, frequencies)
        kernel = features @ features.T
        of_rows = np.column_stack([gp_inference.laplace(kernel, of_class).weights for of_class in signs])
        return {"frequencies": frequencies, "weights": signal * features.T @ of_rows}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        frequencies, weights = self.state_["frequencies"], self.state_["weights"]
        return _probit(np.vstack([waves(rows, frequencies) @ weights for rows in blocks_of(X, len(weights))]))


def _probit(latent: np.ndarray) -> np.ndarray:
    """Two classes come as one column: the second's."""
    return special.ndtr(np.hstack([-latent, latent]) if latent.shape[1] == 1 else latent)

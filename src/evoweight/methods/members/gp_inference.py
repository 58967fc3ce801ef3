"""Laplace's approximation and expectation propagation for a probit Gaussian process.

Both follow chapters 3 and 5 of Rasmussen and Williams. Labels are -1 and +1.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

_MOST_NEWTON_STEPS, _MOST_HALVINGS, _MOST_SWEEPS = 50, 10, 10


class Posterior(NamedTuple):
    weights: np.ndarray
    """The latent mean is the kernel times these."""
    root: np.ndarray
    """Square root of each row's precision."""
    factor: np.ndarray
    """Lower Cholesky factor of I + root K root."""
    log_evidence: float
    skew: np.ndarray | None = None
    """For Laplace, the log likelihood's third derivative over the precision."""


def factorise(kernel: np.ndarray, root: np.ndarray) -> np.ndarray:
    matrix = kernel * root
    matrix *= root[:, None]
    matrix[np.diag_indices(len(root))] += 1
    return linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)


def _hazard(z: np.ndarray) -> np.ndarray:
    """N(z) / Phi(z), safe in both tails."""
    return np.exp(-z * z / 2 - special.log_ndtr(z)) / np.sqrt(2 * np.pi)


def _weights(kernel: np.ndarray, root: np.ndarray, factor: np.ndarray, target: np.ndarray) -> np.ndarray:
    return target - root * linalg.cho_solve((factor, True), root * (kernel @ target), check_finite=False)


def laplace(kernel: np.ndarray, signs: np.ndarray, start: np.ndarray | None = None) -> Posterior:
    def objective(weights: np.ndarray) -> float:
        latent = kernel @ weights
        return float(special.log_ndtr(signs * latent).sum() - weights @ latent / 2)

    weights = max([np.zeros(len(signs)), *([] if start is None else [start])], key=objective)
    value, gain = objective(weights), np.inf
    for remaining in reversed(range(_MOST_NEWTON_STEPS)):
        z = signs * (kernel @ weights)
        q = _hazard(z)
        root = np.sqrt(q * (q + z))
        factor = factorise(kernel, root)
        if gain < 1e-6 or not remaining:
            break
        step = _weights(kernel, root, factor, signs * (root**2 * z + q)) - weights
        for _ in range(_MOST_HALVINGS):
            if (gain := objective(weights + step) - value) > 0:
                weights, value = weights + step, value + gain
                break
            step /= 2
    evidence = value - np.log(factor.diagonal()).sum()
    return Posterior(weights, root, factor, evidence, signs * (2 * q + z - 1 / (q + z)))


def expectation_propagation(
    kernel: np.ndarray, signs: np.ndarray, start: np.ndarray | None = None
) -> Posterior:
    """Its sites always start at zero, so `start` is not used."""
    tau, nu, mean = np.zeros((3, len(signs)))
    covariance, rng, before = np.array(kernel, order="F"), np.random.default_rng(0), -np.inf
    for _ in range(_MOST_SWEEPS):
        for i in rng.permutation(len(signs)):
            column = covariance[:, i].copy()
            variance = 1 / (1 / column[i] - tau[i])
            centre = variance * (mean[i] / column[i] - nu[i])
            z = signs[i] * centre / np.sqrt(1 + variance)
            q = _hazard(z)
            slope, curvature = signs[i] * q / np.sqrt(1 + variance), q * (z + q) / (1 + variance)
            tau_step = curvature / (1 - curvature * variance) - tau[i]
            nu_step = (slope + centre * curvature) / (1 - curvature * variance) - nu[i]
            shrink = tau_step / (1 + tau_step * column[i])
            linalg.blas.dger(-shrink, column, column, a=covariance, overwrite_a=True)
            mean += (nu_step - shrink * (mean[i] + column[i] * nu_step)) * column
            tau[i], nu[i] = max(tau[i] + tau_step, 0), nu[i] + nu_step
        root = np.sqrt(tau)
        factor = factorise(kernel, root)
        half = linalg.solve_triangular(factor, root[:, None] * kernel, lower=True, check_finite=False)
        covariance = np.array(kernel - half.T @ half, order="F")
        mean = covariance @ nu
        evidence = _ep_evidence(covariance.diagonal(), mean, tau, nu, signs) - np.log(factor.diagonal()).sum()
        if abs(evidence - before) < 1e-6:
            break
        before = evidence
    return Posterior(_weights(kernel, root, factor, nu), root, factor, evidence)


def _ep_evidence(
    variances: np.ndarray, mean: np.ndarray, tau: np.ndarray, nu: np.ndarray, signs: np.ndarray
) -> float:
    """The log evidence without the determinant, in a form that holds where a site's precision is 0."""
    precision, shift = 1 / variances - tau, mean / variances - nu
    terms = special.log_ndtr(signs * shift / precision / np.sqrt(1 + 1 / precision))
    terms += np.log1p(tau / precision) / 2 + nu * mean / 2
    terms += (shift * (tau / precision * shift - 2 * nu) - nu**2) * variances / 2
    return float(terms.sum())


def evidence_gradient(posterior: Posterior, kernel: np.ndarray, changes: Sequence[np.ndarray]) -> np.ndarray:
    """The gradient of the log evidence along each of these changes of the kernel."""
    weights, root, factor, _, skew = posterior
    lower = np.tril(linalg.lapack.dpotri(factor, lower=True)[0])
    explained = 1 - lower.diagonal()
    inverse = (lower + np.tril(lower, -1).T) * root * root[:, None]
    gradient = []
    for change in changes:
        moved = change @ weights
        # Laplace's mode moves with the kernel, and the determinant moves with the mode.
        implicit = 0 if skew is None else (explained * skew) @ (moved - kernel @ (inverse @ moved))
        gradient.append((weights @ moved - np.vdot(inverse, change) + implicit) / 2)
    return np.array(gradient)


def latent(
    weights: np.ndarray, root: np.ndarray, factor: np.ndarray, across: np.ndarray, prior_variance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Mean and variance at new rows, whose kernel with the training rows is `across`."""
    half = linalg.solve_triangular(factor, (across * root).T, lower=True, check_finite=False)
    return across @ weights, np.maximum(prior_variance - np.square(half).sum(axis=0), 0)

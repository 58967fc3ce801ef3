"""The shares of several kernels, and the ridge, that give the best held-out scores.

Kernel ridge regression has a closed form for what each row, or group, would score if it were left out. So the
log-loss of those scores, and its gradient, cost one inverse. Each kernel is fixed beforehand, and has seen no
label, so its held-out scores have guided no earlier choice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, special

_MOST_STEPS = 30
_RIDGES, _SHARPNESSES = (0.01, 100), (0.1, 100)
# The standard deviation of a share's logarithm, before any row is seen. With few rows, shares stay alike.
_DOUBT = 1.5
_LEAST_SHARE = 0.02
# The chance that a label is noise. Without it, all shares that separate the rows would be equally good.
_NOISE = 0.02


class Choice(NamedTuple):
    shares: np.ndarray
    ridge: float
    sharpness: float
    """Times the scores, it gives the logarithms of probabilities."""
    held: np.ndarray
    coefficients: np.ndarray
    """Of each row, for the sum of the kernels by their shares, plus 1 for the bias."""


@dataclass(frozen=True)
class Targets:
    classes: np.ndarray
    groups: Sequence[np.ndarray] = ()
    """The rows of each group that has several."""

    @classmethod
    def of(cls, classes: np.ndarray, groups: np.ndarray | None) -> "Targets":
        names, sizes = np.unique([] if groups is None else groups, return_counts=True)
        return cls(classes, [np.flatnonzero(groups == name) for name in names[sizes > 1]])

    @property
    def values(self) -> np.ndarray:
        return np.eye(self.classes.max() + 1)[self.classes]

    @property
    def weights(self) -> np.ndarray:
        """Every class weighs the same, as in macro-F1. Their mean is 1."""
        sizes = np.bincount(self.classes)
        return len(self.classes) / (len(sizes) * sizes[self.classes])


def choose(kernels: Sequence[np.ndarray], usual: np.ndarray, targets: Targets) -> Choice:
    """The kernels are centred, with a mean diagonal of 1. The search starts from the `usual` shares."""
    count, start = len(kernels), np.log(usual)

    def parts(point: np.ndarray) -> tuple[np.ndarray, float, float]:
        return special.softmax(start + point[:count]), *np.exp(point[count:])

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        shares, ridge, sharpness = parts(point)
        loss, by_entry, by_sharpness = LeftOut(kernels, shares, ridge, targets).loss(sharpness)
        by_share = np.array([np.einsum("ij,ij->i", by_entry, own).sum(dtype=float) for own in kernels])
        by_ridge = np.diag(by_entry) @ (ridge / targets.weights)
        drift = point[:count] / _DOUBT
        gradient = [*shares * (by_share - shares @ by_share) + drift / _DOUBT, by_ridge, by_sharpness]
        return (loss + drift @ drift / 2) / scale, np.array(gradient) / scale

    scale = len(targets.classes) / 10
    bounds = [(None, None)] * count + [tuple(np.log(limits)) for limits in (_RIDGES, _SHARPNESSES)]
    point = np.append(np.zeros(count), np.log([0.1, 8]))
    options = {"maxfun": _MOST_STEPS, "ftol": 1e-4}
    found = optimize.minimize(objective, point, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    shares, ridge, sharpness = parts(found.x)
    shares[shares < min(_LEAST_SHARE, shares.max())] = 0
    final = LeftOut(kernels, shares := shares / shares.sum(), ridge, targets)
    return Choice(shares, float(ridge), float(sharpness), final.held, final.coefficients)


class LeftOut:
    def __init__(
        self, kernels: Sequence[np.ndarray], shares: np.ndarray, ridge: float, targets: Targets
    ) -> None:
        summed = sum(np.float32(share) * own for share, own in zip(shares, kernels, strict=True) if share)
        system = np.add(summed, 1, dtype=np.float64)
        system[np.diag_indices(len(system))] += ridge / targets.weights
        lower = linalg.lapack.dpotri(
            linalg.cholesky(system.T, overwrite_a=True, check_finite=False), overwrite_c=True
        )[0].T
        self._inverse, self._targets = lower + np.tril(lower, -1).T, targets
        self.coefficients = self._inverse @ targets.values
        self._residuals = self._over_blocks(self.coefficients)
        self.held = targets.values - self._residuals

    def loss(self, sharpness: float) -> tuple[float, np.ndarray, float]:
        """With its derivatives by each entry of the system, and by the logarithm of the sharpness."""
        labelled, weights = self._targets.values, self._targets.weights[:, None]
        truth = (1 - _NOISE) * labelled + _NOISE / labelled.shape[1]
        logs = special.log_softmax(sharpness * self.held, axis=1)
        by_held = sharpness * weights * (np.exp(logs) - truth)
        pulls, inverse = self._over_blocks(by_held), self._inverse.astype(np.float32)
        blocks = np.einsum("ij,ij->i", pulls, self._residuals)[:, None].astype(np.float32) * inverse
        for rows in self._targets.groups:
            blocks[rows] = pulls[rows] @ (self._residuals[rows].T @ inverse[rows])
        by_entry = (self._inverse @ pulls @ self.coefficients.T).astype(np.float32) - inverse @ blocks
        return -(weights * truth * logs).sum(), by_entry, (by_held * self.held).sum()

    def _over_blocks(self, values: np.ndarray) -> np.ndarray:
        """Each row or group, divided by its own block of the inverse."""
        divided = values / np.diag(self._inverse)[:, None]
        for rows in self._targets.groups:
            divided[rows] = np.linalg.solve(self._inverse[np.ix_(rows, rows)], values[rows])
        return divided

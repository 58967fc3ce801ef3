"""DL1, DL2 and DL3: sigmoid networks trained as DeepLearnToolbox trains them."""

from itertools import pairwise

import numpy as np
from numba.typed import List
from scipy import special

from evoweight.methods.members.member import Member, State, one_hot
from evoweight.support.compiled import kernel

_HIDDEN = {"dl1": (100,), "dl2": (100, 100), "dl3": (500, 500)}
_BATCH = 25
_MOMENTUM = np.float32(0.5)
# The rate is 1 at this width, and less above it: at 1, the outputs of a 500-unit net saturate for good.
_UNITS_AT_RATE_ONE = 100
# Past this a unit is flat in float32, and its gradient would soon be a slow denormal number.
_STEEPEST = np.float32(20)
_LAYERS = "ListType(f4[:, ::1])"


@kernel("void(f4[::1], f4[::1], f4[::1])")
def _descend(weights: np.ndarray, velocity: np.ndarray, gradient: np.ndarray) -> None:
    for i in range(len(weights)):
        speed = _MOMENTUM * velocity[i] + gradient[i]
        velocity[i] = speed
        weights[i] -= speed


@kernel(f"void(f4[:, ::1], f4[:, ::1], i8[::1], f4, {_LAYERS}, {_LAYERS})")
def epoch(
    X: np.ndarray, targets: np.ndarray, order: np.ndarray, rate: float, layers: List, velocities: List
) -> None:
    """Descend on half the squared error, with momentum. A layer's last row is its bias."""
    one = np.float32(1)
    for start in range(0, len(order), _BATCH):
        rows = order[start : start + _BATCH]
        # Samples are columns, which BLAS multiplies faster in so small a batch.
        units = [np.ascontiguousarray(X[rows].T)]
        for layer in layers:
            sums = layer[:-1].T @ units[-1]
            for i in range(len(sums)):
                for j in range(sums.shape[1]):
                    sums[i, j] = one / (
                        one + np.exp(-min(max(sums[i, j] + layer[-1, i], -_STEEPEST), _STEEPEST))
                    )
            units.append(sums)
        errors = (units[-1] - targets[rows].T) * (np.float32(rate) / np.float32(len(rows)))
        for depth in range(len(layers) - 1, -1, -1):
            layer, velocity = layers[depth], velocities[depth]
            deltas = errors * units[depth + 1] * (one - units[depth + 1])
            if depth:
                errors = layer[:-1] @ deltas
            _descend(layer[:-1].ravel(), velocity[:-1].ravel(), (units[depth] @ deltas.T).ravel())
            _descend(layer[-1], velocity[-1], deltas.sum(axis=1))


class SigmoidNet(Member):
    """Every class has a logistic output of its own."""

    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        # Only the first layer's bias differs for centred columns, but without centring wide inputs saturate.
        mean = X.mean(axis=0)
        rows, targets = np.ascontiguousarray(X - mean, np.float32), one_hot(classes).astype(np.float32)
        layers, velocities = List(), List()
        for fan_in, fan_out in pairwise([X.shape[1], *_HIDDEN[self.name], targets.shape[1]]):
            limit = 4 * np.sqrt(6 / (fan_in + fan_out))
            layers.append(rng.uniform(-limit, limit, (fan_in + 1, fan_out)).astype(np.float32))
            velocities.append(np.zeros((fan_in + 1, fan_out), np.float32))
        rate = min(1, _UNITS_AT_RATE_ONE / max(_HIDDEN[self.name]))
        for _ in range(self.sizes.epochs):
            epoch(rows, targets, rng.permutation(len(rows)), rate, layers, velocities)
        return {"mean": mean, "layers": list(layers)}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        units = X - self.state_["mean"]
        for layer in self.state_["layers"]:
            units = special.expit(units @ layer[:-1] + layer[-1])
        return units

"""The shares of several kernels that give the best scores to rows that are left out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from evoweight.evaluation.targets import Targets
from evoweight.methods.solvers.leave_out import LeftOut
from evoweight.weighting.mixture import Mixture


class Prior(NamedTuple):
    """What the shares are thought to be before any row is seen. With few rows, they stay near that."""

    of_channels: Mapping[str, float] = {}
    """By default, all are alike."""
    deviation: float = 1.5
    """The standard deviation of a share's logarithm."""

    @classmethod
    def of(cls, mixture: Mixture, deviation: float) -> "Prior":
        channels = {part.channel for part in mixture}
        return cls({name: sum(p.share for p in mixture if p.channel == name) for name in channels}, deviation)

    def shares(self, mixture: Mixture) -> np.ndarray:
        """A channel's parts divide its share evenly."""
        channels, least = [part.channel for part in mixture], min(self.of_channels.values(), default=1)
        shares = np.array([self.of_channels.get(name, least) / channels.count(name) for name in channels])
        return shares / shares.sum()


def tuned_shares(
    kernels: Sequence[np.ndarray],
    start: np.ndarray,
    usual: np.ndarray,
    deviation: float,
    ridge: float,
    targets: Targets,
    steps: int,
) -> np.ndarray:
    """The kernels are centred, with a mean diagonal of 1. Shares leave `usual` only if rows insist."""
    rows = len(targets.classes)

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        shares, drift = special.softmax(np.log(usual) + point), (point - point.mean()) / deviation
        loss, gradient = loss_and_gradient(kernels, shares, ridge, targets)
        return 10 * (loss + drift @ drift / (2 * rows)), 10 * (gradient + drift / (deviation * rows))

    options = {"maxfun": steps, "maxls": 3, "ftol": 1e-4}
    optimum = optimize.minimize(
        objective, np.log(start / usual), jac=True, method="L-BFGS-B", options=options
    )
    return special.softmax(np.log(usual) + optimum.x)


def loss_and_gradient(
    kernels: Sequence[np.ndarray], shares: np.ndarray, ridge: float, targets: Targets
) -> tuple[float, np.ndarray]:
    """The gradient is by the shares' logarithms, while their sum stays 1."""
    summed = sum(np.float32(share) * kernel for share, kernel in zip(shares, kernels, strict=True))
    left_out = LeftOut(np.asarray(summed), ridge, targets)
    by_entry = left_out.gradient(targets.slopes(left_out.held))
    by_share = np.array([np.vecdot(by_entry, kernel).sum(dtype=float) for kernel in kernels])
    loss = targets.mean(targets.losses(left_out.held))
    return loss, shares * (by_share - shares @ by_share)

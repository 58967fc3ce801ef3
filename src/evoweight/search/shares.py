"""The shares of several kernels that give the best scores to rows that are left out."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from evoweight.methods.solvers.leave_out import LeftOut
from evoweight.search.measures import Measure
from evoweight.weighting.mixture import Mixture

# The standard deviation of a share's logarithm, before any row is seen. With few rows, shares stay alike.
_PRIOR_DEVIATION = 1.5


def usual_shares(mixture: Mixture) -> np.ndarray:
    """Shares that are the same for every channel, and within it for every part."""
    channels = [part.channel for part in mixture]
    return 1 / len(set(channels)) / np.array(list(map(channels.count, channels)))


def tuned_shares(
    kernels: Sequence[np.ndarray],
    start: np.ndarray,
    usual: np.ndarray,
    ridge: float,
    measure: Measure,
    steps: int,
) -> np.ndarray:
    """The kernels are centred, with a mean diagonal of 1. Shares leave `usual` only if rows insist."""
    rows = len(measure.targets.classes)

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        shares, drift = special.softmax(np.log(usual) + point), (point - point.mean()) / _PRIOR_DEVIATION
        loss, gradient = loss_and_gradient(kernels, shares, ridge, measure)
        return 10 * (loss + drift @ drift / (2 * rows)), 10 * (gradient + drift / (_PRIOR_DEVIATION * rows))

    options = {"maxfun": steps, "maxls": 3, "ftol": 1e-4}
    optimum = optimize.minimize(
        objective, np.log(start / usual), jac=True, method="L-BFGS-B", options=options
    )
    return special.softmax(np.log(usual) + optimum.x)


def loss_and_gradient(
    kernels: Sequence[np.ndarray], shares: np.ndarray, ridge: float, measure: Measure
) -> tuple[float, np.ndarray]:
    """The gradient is by the shares' logarithms, while their sum stays 1."""
    summed = sum(np.float32(share) * kernel for share, kernel in zip(shares, kernels, strict=True))
    left_out = LeftOut(np.asarray(summed), ridge, measure.targets)
    by_entry = left_out.gradient(measure.slopes(left_out.held))
    by_share = np.array([np.einsum("ij,ij->i", by_entry, kernel).sum(dtype=float) for kernel in kernels])
    loss = measure.targets.mean(measure.losses(left_out.held))
    return loss, shares * (by_share - shares @ by_share)

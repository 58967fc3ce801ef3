"""Coordinate descent on the dual of the squared-hinge SVM, for several one-vs-rest problems at a time.

With `beta = y * alpha` and `ridge = 1 / (2 C)`, each problem minimises
`beta' (rest + ridge I) beta / 2 + (along' beta)^2 / 2 - y' beta` where `y * beta >= 0`.
The second term would dwarf the first and stall the descent. The method of multipliers stands in for it with a
weak penalty, and reaches the same optimum.
"""

import numpy as np

from evoweight.support.compiled import inlined, kernel

_PENALTY_SHARE = 0.1
_RELAXATION = 1.2


@inlined
def _shuffle(order: np.ndarray, state: np.uint64) -> np.uint64:
    for i in range(len(order) - 1, 0, -1):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        j = (state >> np.uint64(32)) * np.uint64(i + 1) >> np.uint64(32)
        order[i], order[j] = order[j], order[i]
    return state


@inlined
def _add_row(products: np.ndarray, label: int, factor: float, rest: np.ndarray, i: int) -> None:
    single = np.float32(factor)
    for j in range(len(rest)):
        products[label, j] += single * rest[i, j]


@kernel("i8(f4[:, ::1], f8[::1], f8[:, ::1], i8[::1], f8, f8, i8, f8[:, ::1], f8[::1])")
def descend(
    rest: np.ndarray,
    along: np.ndarray,
    signs: np.ndarray,
    train: np.ndarray,
    ridge: float,
    tolerance: float,
    most_epochs: int,
    beta: np.ndarray,
    bias: np.ndarray,
) -> int:
    """Improve `beta` (rows, classes) and `bias` in place; return the epochs used, or -1 if they ran out.

    `signs` is +1 or -1, and `beta` is 0 outside `train`. It stops when an epoch's largest violation of the
    optimality conditions, in units of the margin, is under `tolerance`.
    """
    # `rest` times `beta` is kept up to date, so a coefficient costs nothing while it stays 0, as most do.
    products = np.zeros((len(bias), len(rest)), np.float32)
    curvature = ridge + np.array([rest[i, i] for i in train]).mean()
    penalty = min(1.0, _PENALTY_SHARE * curvature / (along[train] ** 2).mean())
    total, order, state = np.zeros(len(bias)), train.copy(), np.uint64(len(train))
    for i in train:
        for label in range(len(bias)):
            if beta[i, label]:
                total[label] += along[i] * beta[i, label]
                _add_row(products, label, beta[i, label], rest, i)
    for epoch in range(most_epochs):
        state, worst = _shuffle(order, state), np.zeros(len(bias))
        for i in order:
            diagonal = rest[i, i] + ridge + penalty * along[i] ** 2
            for label in range(len(bias)):
                product, old = products[label, i], beta[i, label]
                score = product + along[i] * ((1 - penalty) * bias[label] + penalty * total[label])
                new = old + (signs[i, label] - ridge * old - score) * _RELAXATION / diagonal
                new = new if new * signs[i, label] > 0 else 0.0
                if new != old:
                    beta[i, label] = new
                    total[label] += along[i] * (new - old)
                    worst[label] = max(worst[label], ((new - old) * diagonal) ** 2)
                    _add_row(products, label, new - old, rest, i)
        shift = penalty * (total - bias)
        bias += shift
        if (worst + shift**2).max() < tolerance**2:
            return epoch + 1
    return -1

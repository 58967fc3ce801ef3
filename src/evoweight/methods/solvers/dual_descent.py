"""Coordinate descent on the dual of the squared-hinge SVM, for 16 one-vs-rest problems at a time.

With `beta = y * alpha` and `ridge = 1 / (2 C)`, each problem minimises
`beta' (rest + ridge I) beta / 2 + (along' beta)^2 / 2 - y' beta` where `y * beta >= 0`.
The second term would dwarf the first and stall the descent. The method of multipliers stands in for it with a
weak penalty, and reaches the same optimum.
"""

import numpy as np

from evoweight.support.compiled import inlined, kernel
from evoweight.support.simd import (
    VECTOR_SIZE,
    load,
    spread,
    spread_from,
    store,
    to_double,
    to_single,
    where_greater,
)

_TILE = 8
_PENALTY_SHARE = 0.1
_RELAXATION = 1.2


@inlined
def _tile_products(
    rest: np.ndarray, rows: np.ndarray, columns: np.ndarray, beta: np.ndarray, out: np.ndarray
) -> None:
    """`out = rest[rows][:, columns] @ beta[columns]` for 8 rows, with all sums in registers."""
    r0, r1, r2, r3 = rest[rows[0]], rest[rows[1]], rest[rows[2]], rest[rows[3]]
    r4, r5, r6, r7 = rest[rows[4]], rest[rows[5]], rest[rows[6]], rest[rows[7]]
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = spread(np.float32(0))
    for k in range(len(columns)):
        j = columns[k]
        b = load(beta, j * VECTOR_SIZE)
        s0, s1 = s0 + spread_from(r0, j) * b, s1 + spread_from(r1, j) * b
        s2, s3 = s2 + spread_from(r2, j) * b, s3 + spread_from(r3, j) * b
        s4, s5 = s4 + spread_from(r4, j) * b, s5 + spread_from(r5, j) * b
        s6, s7 = s6 + spread_from(r6, j) * b, s7 + spread_from(r7, j) * b
    store(out, 0 * VECTOR_SIZE, s0)
    store(out, 1 * VECTOR_SIZE, s1)
    store(out, 2 * VECTOR_SIZE, s2)
    store(out, 3 * VECTOR_SIZE, s3)
    store(out, 4 * VECTOR_SIZE, s4)
    store(out, 5 * VECTOR_SIZE, s5)
    store(out, 6 * VECTOR_SIZE, s6)
    store(out, 7 * VECTOR_SIZE, s7)


@inlined
def _aligned_rows(rows: int) -> np.ndarray:
    """Float32 zeros whose rows each fill one cache line."""
    flat = np.zeros((rows + 1) * VECTOR_SIZE, np.float32)
    skip = -(np.int64(flat.ctypes.data) // 4) % VECTOR_SIZE
    return flat[skip : skip + rows * VECTOR_SIZE].reshape(rows, VECTOR_SIZE)


@inlined
def _shuffle(order: np.ndarray, state: np.uint64) -> np.uint64:
    for i in range(len(order) - 1, 0, -1):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        j = (state >> np.uint64(32)) * np.uint64(i + 1) >> np.uint64(32)
        order[i], order[j] = order[j], order[i]
    return state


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
    """Improve `beta` (rows, 16) and `bias` (16,) in place; return the epochs used, or -1 if they ran out.

    `signs` is +1 or -1, and 0 in unused columns. `beta` is 0 outside `train`. It stops when an epoch's
    largest violation of the optimality conditions, in units of the margin, is under `tolerance`.
    """
    single = _aligned_rows(len(beta))
    products, changes = _aligned_rows(_TILE), _aligned_rows(_TILE)
    zero, worst_by_class = spread(0.0), np.empty(VECTOR_SIZE)
    curvature = ridge + np.array([rest[i, i] for i in train]).mean()
    penalty = min(1.0, _PENALTY_SHARE * curvature / (along[train] ** 2).mean())
    diagonal, step = np.empty((2, len(beta)))
    total = zero
    for i in train:
        diagonal[i] = rest[i, i] + ridge + penalty * along[i] ** 2
        step[i] = _RELAXATION / diagonal[i]
        store(single, i * VECTOR_SIZE, to_single(load(beta, i * VECTOR_SIZE)))
        total = total + spread_from(along, i) * load(beta, i * VECTOR_SIZE)
    order, tile, state = train.copy(), np.empty(_TILE, np.int64), np.uint64(len(train))
    level = load(bias, 0)
    for epoch in range(most_epochs):
        state = _shuffle(order, state)
        anchor, worst = spread(1 - penalty) * level, zero
        for start in range(0, len(order), _TILE):
            for t in range(_TILE):
                tile[t] = order[min(start + t, len(order) - 1)]
            _tile_products(rest, tile, train, single, products)
            for t in range(min(_TILE, len(order) - start)):
                i = tile[t]
                product = load(products, t * VECTOR_SIZE)
                for earlier in range(t):
                    product = product + spread_from(rest, i * len(rest) + tile[earlier]) * load(
                        changes, earlier * VECTOR_SIZE
                    )
                old, sign, length = (
                    load(beta, i * VECTOR_SIZE),
                    load(signs, i * VECTOR_SIZE),
                    spread_from(along, i),
                )
                score = to_double(product) + length * (anchor + spread(penalty) * total)
                new = old + (sign - spread(ridge) * old - score) * spread_from(step, i)
                new = where_greater(new * sign, zero, new, zero)
                change = new - old
                store(beta, i * VECTOR_SIZE, new)
                store(single, i * VECTOR_SIZE, to_single(new))
                store(changes, t * VECTOR_SIZE, to_single(change))
                total = total + length * change
                violation = change * spread_from(diagonal, i)
                worst = where_greater(violation * violation, worst, violation * violation, worst)
        shift = anchor + spread(penalty) * total - level
        level = level + shift
        store(bias, 0, level)
        store(worst_by_class, 0, worst + shift * shift)
        if worst_by_class.max() < tolerance**2:
            return epoch + 1
    return -1


@kernel("f8[:, ::1](f4[:, ::1], f8[::1], i8[::1], i8[::1], f8[:, ::1], f8[::1])")
def decision_values(
    rest: np.ndarray,
    along: np.ndarray,
    train: np.ndarray,
    rows: np.ndarray,
    beta: np.ndarray,
    bias: np.ndarray,
) -> np.ndarray:
    single, products, tile = _aligned_rows(len(beta)), _aligned_rows(_TILE), np.empty(_TILE, np.int64)
    for i in train:
        store(single, i * VECTOR_SIZE, to_single(load(beta, i * VECTOR_SIZE)))
    scores = np.empty((len(rows), VECTOR_SIZE))
    for start in range(0, len(rows), _TILE):
        for t in range(_TILE):
            tile[t] = rows[min(start + t, len(rows) - 1)]
        _tile_products(rest, tile, train, single, products)
        for t in range(min(_TILE, len(rows) - start)):
            score = to_double(load(products, t * VECTOR_SIZE)) + spread_from(along, tile[t]) * load(bias, 0)
            store(scores, (start + t) * VECTOR_SIZE, score)
    return scores

"""What a model may keep of its training rows: means of several, from which no single row can be read."""

import numpy as np

from evoweight.methods.solvers.linear_model import square_lengths
from evoweight.support.threads import one_blas_thread

LEAST_ROWS = 3
"""Whatever a model keeps stands for at least this many rows."""
# Rows are copies if their square distance is under this share of the rows' variance.
_COPY_DISTANCE = 1e-3
_LEAST_BITS = 40


def are_several(chosen: np.ndarray, groups: np.ndarray | None) -> bool:
    """Whether the rows of this mask are enough to hide each other, and are not all of one group."""
    if np.count_nonzero(chosen) < LEAST_ROWS:
        return False
    return groups is None or bool((groups[chosen] != groups[chosen][0]).any())


def square_distances_among(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=0, dtype=float)
    with one_blas_thread():
        lengths = square_lengths(centred)
        return np.maximum(lengths[:, None] + lengths - 2 * (centred @ centred.T), 0)


def centres_of(
    rows: np.ndarray, groups: np.ndarray | None, distances: np.ndarray | None = None
) -> np.ndarray:
    """Means of three near rows, of which none is a copy of another, and not all are of one group.

    No row enters two centres, or the rows could be solved for. Rows that find no partners are left out, and
    if all are, the one centre is the origin. `distances` spares computing `square_distances_among(rows)`.
    """
    distances = square_distances_among(rows) if distances is None else distances
    is_copy = distances <= _COPY_DISTANCE * distances.mean() / 2
    groups = np.arange(len(rows)) if groups is None else np.unique(groups, return_inverse=True)[1]
    is_free, triples = np.ones(len(rows), bool), []
    # Outlying rows choose first, or only far partners would be left for them.
    for first in np.argsort(-distances.sum(axis=1), kind="stable"):
        if not is_free[first]:
            continue
        triple, allowed = [first], is_free & (groups != groups[first])
        while len(triple) < LEAST_ROWS and (allowed := allowed & ~is_copy[triple[-1]]).any():
            other_group = allowed & (groups != groups[triple[-1]])
            candidates = np.flatnonzero(other_group if other_group.any() else allowed)
            triple.append(candidates[distances[first, candidates].argmin()])
        if len(triple) == LEAST_ROWS:
            is_free[triple] = False
            triples.append(triple)
    if not triples:
        return np.zeros((1, rows.shape[1]))
    # Unequal weights would tell which of the rows has which value, where a column has few values.
    return rows[np.array(triples)].mean(axis=1)


def random_means(rows: np.ndarray) -> np.ndarray:
    """Means of three random rows. No row enters two, and they vary in the directions in which the rows do."""
    order = np.random.default_rng(0).permutation(len(rows))[len(rows) % LEAST_ROWS :]
    return rows[order.reshape(-1, LEAST_ROWS)].mean(axis=1)


def block_means(rows: np.ndarray, most: int) -> np.ndarray:
    """Quantiles that are no row's values: each column is sorted, cut into equal blocks, and each is averaged.

    Copies count once. With too few rows for two blocks, the one block is repeated.
    """
    distinct = np.sort(rows[list({row.tobytes(): at for at, row in enumerate(rows)}.values())], axis=0)
    count = max(min(len(distinct) // LEAST_ROWS, most), 1)
    # The clipping undoes rounding, so that a block of tied values has exactly that value.
    means = [block.mean(axis=0).clip(block[0], block[-1]) for block in np.array_split(distinct, count)]
    return np.array(means if count > 1 else 2 * means)


def are_guessable(cells: np.ndarray) -> bool:
    """Whether a table allows so few different rows that all could be tried against a row's digest."""
    return sum(map(_bits_to_guess, cells.T)) < _LEAST_BITS


def _bits_to_guess(column: np.ndarray) -> float:
    """It errs low, as it counts only the steps within the middle half of the values."""
    try:
        values = column.astype(float)
    except (TypeError, ValueError):
        values = np.unique(column.astype(str), return_inverse=True)[1]
    values = values[np.isfinite(values)]
    if not len(steps := np.diff(np.unique(values))):
        return 0
    low, high = np.quantile(values, [0.25, 0.75])
    return float(np.log2(high - low + steps.min()) - np.log2(steps.min()))

"""Finds the samples that are copies of each other, also when saved again, rescaled, brightened or flipped."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from evoweight.data.media import sketches
from evoweight.data.media.kinds import Finding

_MOST_OF_THE_LARGE = {"images": 0.03, "audio": 0.12}
_MOST_OF_ALL, _MOST_OF_ALL_IF_STRICT = 0.3, 0.06
"""The shares of a sketch's signs that may differ in a copy. Unrelated samples differ in half of them."""
_ORDERS, _NEIGHBOURS = 32, 2
_SERIES_NEIGHBOUR, _SERIES_FARTHEST = 10, 0.1
_SHARE_IF_AS_LONG, _SHARE_IF_RESAMPLED = 0.02, 0.2
"""Of the distance to that neighbour. Resampling changes a series more than saving it again does."""
_BLOCK = 256


def copy_numbers(findings: Sequence[Finding], kind: str, is_strict: bool = False) -> np.ndarray:
    """A number for each sample, which it shares with its copies. Blank samples are copies of nothing.

    `is_strict` asks that a picture or a sound match its copy in its faint detail too.
    """
    rows = np.flatnonzero([bool(seen.sketch) for seen in findings])
    links = [links_of("" if seen.blank else seen.content or seen.digest for seen in findings)]
    sketched = [seen for seen in findings if seen.sketch]
    if len(rows) > 1 and kind == "series":
        links.append(rows[_near_series(sketched)])
    elif len(rows) > 1:
        links.append(
            rows[_near_pictures([seen.sketch for seen in sketched], _MOST_OF_THE_LARGE[kind], is_strict)]
        )
    return joined(len(findings), links)


def links_of(keys: Iterable[Hashable]) -> np.ndarray:
    """Pairs of rows, which link each row to the first with its key. An empty key links nothing."""
    firsts: dict[Hashable, int] = {}
    pairs = [(row, firsts.setdefault(key, row)) for row, key in enumerate(keys) if key != ""]
    return np.array(pairs, np.intp).reshape(-1, 2)


def joined(count: int, links: Sequence[np.ndarray]) -> np.ndarray:
    """For each row, the first row that a chain of links leads to."""
    pairs = np.vstack([np.empty((0, 2), np.intp), *links])
    graph = sparse.coo_array((np.ones(len(pairs), bool), pairs.T), (count, count))
    numbers = connected_components(graph, directed=False)[1]
    return np.unique(numbers, return_index=True)[1][numbers]


def _near_pictures(texts: Sequence[str], most_different: float, is_strict: bool) -> np.ndarray:
    """Sorted by a few of their bytes, copies often lie side by side. So only neighbours are compared."""
    (signs, marks), rng, pairs = sketches.picture_orientations(texts), np.random.default_rng(0), []
    words = [np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64) for bits in (signs, marks)]
    for _ in range(_ORDERS):
        keys = np.ascontiguousarray(signs[:, rng.choice(signs.shape[1], 4, replace=False)]).view(np.uint32)
        order = keys.ravel().argsort(kind="stable")
        in_order = words[0][order]
        for step in range(1, _NEIGHBOURS + 1):
            different = in_order[step:] ^ in_order[:-step]
            most = _MOST_OF_ALL_IF_STRICT if is_strict else _MOST_OF_ALL
            near = np.flatnonzero(_ones(different) <= most * sketches.SIDE**2)
            candidates = np.column_stack([order[near], order[near + step]])
            large = np.bitwise_or.reduce(words[1][candidates], axis=1)
            is_copy = _ones(different[near] & large) <= most_different * _ones(large)
            pairs.append(candidates[is_copy] % len(texts))
        pairs = [links_of(joined(len(texts), pairs).tolist())]
    return pairs[0]


def _ones(words: np.ndarray) -> np.ndarray:
    return np.bitwise_count(words).sum(axis=1, dtype=np.uint16)


def _near_series(findings: Sequence[Finding]) -> np.ndarray:
    """Different spectra may be nearly equal. So a copy must be far nearer than the tenth neighbour."""
    vectors, pairs = sketches.series_vectors([seen.sketch for seen in findings]), []
    lengths = np.array([seen.length for seen in findings])
    squares, neighbour = np.square(vectors).sum(axis=1), min(_SERIES_NEIGHBOUR, len(findings) - 1)
    for start in range(0, len(findings), _BLOCK):
        block = slice(start, start + _BLOCK)
        squared = squares[block, None] + squares - 2 * vectors[block] @ vectors.T
        usual = np.partition(squared, neighbour, axis=1)[:, [neighbour]]
        shares = np.where(lengths[block, None] == lengths, _SHARE_IF_AS_LONG, _SHARE_IF_RESAMPLED)
        is_near = squared <= np.clip(shares**2 * usual, 1e-12, _SERIES_FARTHEST**2)
        pairs.append(np.argwhere(is_near) + np.array([start, 0]))
    return np.vstack(pairs)

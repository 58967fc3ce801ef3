"""scikit-learn's decision trees as plain arrays, and their summed votes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from evoweight.methods.members.member import State
from evoweight.support.compiled import kernel


def flattened(
    trees: Sequence[Any], values: Iterable[np.ndarray], offsets: Sequence[int] | None = None
) -> State:
    """`trees` are `tree_` attributes, and `values` their nodes' votes. Their columns start at `offsets`."""
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])
    nodes, votes = [], []
    for tree, root, value, offset in zip(trees, roots, values, offsets or [0] * len(trees), strict=False):
        is_leaf = tree.children_left[:, None] < 0
        links = np.column_stack(
            [tree.feature + offset, tree.children_left + root, tree.children_right + root]
        )
        nodes.append(np.where(is_leaf, -1, links).astype(np.int32))
        votes.append(sparse.csr_array(value * is_leaf))
    joined = sparse.vstack(votes, format="csr")
    return {
        "roots": roots[:-1].astype(np.int32),
        "nodes": np.concatenate(nodes),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "vote_starts": joined.indptr,
        "vote_classes": joined.indices,
        "votes": joined.data,
    }


def summed_votes(forest: State, X: np.ndarray, class_count: int) -> np.ndarray:
    votes = sparse.csr_array(
        (forest["votes"], forest["vote_classes"], forest["vote_starts"]), (len(forest["nodes"]), class_count)
    )
    # scikit-learn's trees compare in float32.
    rows = np.ascontiguousarray(np.clip(X, -1e38, 1e38), np.float32)
    leaves = _leaves(
        rows, *(np.require(forest[name], requirements="W") for name in ("roots", "nodes", "thresholds"))
    )
    starts = np.arange(0, leaves.size + 1, leaves.shape[1])
    reached = sparse.csr_array((np.ones(leaves.size), leaves.ravel(), starts), (len(X), votes.shape[0]))
    return (reached @ votes).toarray()


@kernel("i4[:, ::1](f4[:, ::1], i4[::1], i4[:, ::1], f8[::1])")
def _leaves(rows: np.ndarray, roots: np.ndarray, nodes: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    leaves = np.empty((len(rows), len(roots)), np.int32)
    for tree in range(len(roots)):
        for i in range(len(rows)):
            at = roots[tree]
            while nodes[at, 0] >= 0:
                at = nodes[at, 1] if rows[i, nodes[at, 0]] <= thresholds[at] else nodes[at, 2]
            leaves[i, tree] = at
    return leaves

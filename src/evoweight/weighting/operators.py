"""The language's operators. Each is protected: outside its domain it gives a number, not NaN.

- `+`, `-`, `*`, `neg` (or a leading minus), `abs`, `square`, `min`, `max`, `cos` and `sin` are as usual
- `/`: a / 0 = a, so `TF / TF` is 1 where a term occurs and 0 elsewhere
- `^` (or `**`): 0 where a real power is undefined
- `sqrt`: 0 for negative values
- `log2` and `log`: of the absolute value, and 0 at 0
- `log1p`: sign(x) ln(1 + |x|)
- `sat`: x / (1 + |x|)
- `root`: sign(x) sqrt(|x|)
- `byword`: a word's residuals in a cell, scaled to unit length. Of a single value, it is the sign
- `frequent`: `frequent(x, k)` is x for the k terms with the highest total count in training rows, and else 0

The others mix the terms of one sample. Without a layout, all terms are words of a single cell. For a word in
a cell, they give:

- `whole`: its mean over all cells of all levels
- `row` and `column`: its mean over the cell's row or column, on that level
- `near`: its mean over the cells that share an edge with this one
- `mirror`: its value in the cell opposite, left to right
- `whiten`: the cell's vector of words, with the directions in which words vary together damped

`whiten` learns, without labels, the first k principal directions of log(1 + count) over the finest cells of
the training rows. With variances v, it scales direction j by sqrt((5 mean(v) + v[k+1]) / (5 mean(v) + v[j])).
k is the least of 64, half the words, and a twentieth of the cells seen.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evoweight.weighting.cooccurrence import whiten
from evoweight.weighting.pyramid import RELATIONS, mean_of_related

Array = np.ndarray


@dataclass(frozen=True)
class Operator:
    arity: int
    apply: Callable[..., Array]
    takes_scope: bool = False
    """Such an operator mixes a sample's terms, and gets the `Scope` as its last argument."""


def _divide(a: Array, b: Array) -> Array:
    return a / (b + (b == 0))


def _log2(x: Array) -> Array:
    return np.log2(np.abs(x) + (x == 0))


def _log(x: Array) -> Array:
    return np.log(np.abs(x) + (x == 0))


def _power(x: Array, exponent: Array) -> Array:
    # Zeros are common here, and the slow path of NumPy's `power`, so both branches avoid them.
    if exponent.size == 1 and exponent.item() % 1:
        return np.power(np.abs(x) + (x == 0), exponent) * (x > 0)
    undefined = ((x < 0) & (exponent != np.round(exponent))) | ((x == 0) & (exponent != 0))
    return np.power(np.where(undefined, 1, x), exponent) * ~undefined


def _across_cells(relation: str) -> Operator:
    return Operator(1, lambda x, scope: mean_of_related(relation, x, scope.layout), takes_scope=True)


def _whiten(x: Array, scope: Any) -> Array:
    return whiten(x, scope.statistics["shared_directions"])


def _by_word(x: Array) -> Array:
    lengths = np.sqrt(np.einsum("i...,i...->...", x, x)) if x.ndim == 4 else np.abs(x)
    return _divide(x, lengths)


def _frequent(x: Array, count: Array, scope: Any) -> Array:
    return np.where(scope.statistics["rank"].reshape(scope.counts.shape[1:]) <= count, x, 0)


OPERATORS: dict[str, Operator] = {
    "+": Operator(2, np.add),
    "-": Operator(2, np.subtract),
    "*": Operator(2, np.multiply),
    "/": Operator(2, _divide),
    "^": Operator(2, _power),
    "min": Operator(2, np.minimum),
    "max": Operator(2, np.maximum),
    "log2": Operator(1, _log2),
    "sqrt": Operator(1, lambda x: np.sqrt(np.maximum(x, 0))),
    "root": Operator(1, lambda x: np.copysign(np.sqrt(np.abs(x)), x)),
    "byword": Operator(1, _by_word),
    "square": Operator(1, np.square),
    "log": Operator(1, _log),
    "log1p": Operator(1, lambda x: np.copysign(np.log1p(np.abs(x)), x)),
    "sat": Operator(1, lambda x: x / (1 + np.abs(x))),
    "abs": Operator(1, np.abs),
    "neg": Operator(1, np.negative),
    "cos": Operator(1, np.cos),
    "sin": Operator(1, np.sin),
    "whiten": Operator(1, _whiten, takes_scope=True),
    "frequent": Operator(2, _frequent, takes_scope=True),
    "whole": Operator(1, lambda x: x.mean(axis=-2, keepdims=True)),
    **{relation: _across_cells(relation) for relation in RELATIONS},
}

INFIX_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
SIGN_PRECEDENCE = 3
PAPER_OPERATORS = ("+", "-", "*", "/", "log2", "sqrt", "square")

PROTECTION_NOTE = (
    "Operators are protected: a / 0 = a; log2 and log take |x| and give 0 at 0; log1p keeps the sign of x; "
    "sqrt and ^ give 0 where they are undefined."
)

"""Runs a formula of the paper's language over pairs of term and count, in one pass without the GIL.

Subtrees that vary only by term, or only by count, are computed on those short lists. The rest runs on a
block of pairs at a time, so that no intermediate leaves the processor's nearest cache.
"""

import numpy as np

from evoweight.support.compiled import kernel
from evoweight.weighting.formula import Formula, Node
from evoweight.weighting.operators import PAPER_OPERATORS
from evoweight.weighting.terminals import PAPER_TERMINALS

_PRODUCTS = {"TFIDF": "IDF", "TFRF": "RF"}
STATISTICS = ("IDF", *(name for name in PAPER_TERMINALS if name not in ("TF", *_PRODUCTS)))
"""The order of the rows of `statistics`."""

_CODES = {name: code for code, name in enumerate((*PAPER_OPERATORS, "TF", *STATISTICS))}
_ADD, _SUBTRACT, _MULTIPLY, _DIVIDE, _LOG2, _SQRT, _SQUARE, _TF = range(8)
_BY_TERM, _BY_COUNT, _BY_PAIR = 1, 2, 3
_Step = tuple[int, int, int, int]
_BLOCK = 512


def program_of(formula: Formula) -> np.ndarray:
    """Four rows: each step's code, two operands and what it varies by. Equal subtrees share a step."""
    steps: dict[_Step, int] = {}

    def leaf(name: Node) -> _Step:
        if name in _PRODUCTS:
            return combine("*", [leaf("TF"), leaf(_PRODUCTS[str(name)])])
        return _CODES[str(name)], 0, 0, _BY_COUNT if name == "TF" else _BY_TERM

    def combine(name: str, operands: list[_Step]) -> _Step:
        left, right = (steps.setdefault(step, len(steps)) for step in (operands[0], operands[-1]))
        return _CODES[name], left, right, operands[0][-1] | operands[-1][-1]

    last = formula.fold(leaf, combine)
    return np.array([*steps, last], np.int64).T.copy()


@kernel("void(i8, f8[::1], f8[::1], f8[::1])")
def _apply(code: int, a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    if code == _ADD:
        for k in range(len(out)):
            out[k] = a[k] + b[k]
    elif code == _SUBTRACT:
        for k in range(len(out)):
            out[k] = a[k] - b[k]
    elif code in (_MULTIPLY, _SQUARE):
        for k in range(len(out)):
            out[k] = a[k] * b[k]
    elif code == _DIVIDE:
        for k in range(len(out)):
            out[k] = a[k] / (b[k] + (b[k] == 0))
    elif code == _SQRT:
        for k in range(len(out)):
            out[k] = np.sqrt(0.0 if a[k] < 0 else a[k])
    else:
        for k in range(len(out)):
            out[k] = np.log2(abs(a[k])) if a[k] else 0.0


@kernel("void(i8[:, ::1], f8[:, ::1], f8[::1], u4[::1], u4[::1], f8[::1])")
def run(
    program: np.ndarray,
    statistics: np.ndarray,
    counts: np.ndarray,
    term_of_pair: np.ndarray,
    count_of_pair: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the formula's value for each pair. `counts` holds the distinct counts."""
    codes, left, right, varies = program
    short = [counts for _ in codes]
    needed = np.zeros(len(codes), np.bool_)
    needed[-1] = True
    for node, code in enumerate(codes):
        if code > _TF:
            short[node] = statistics[code - _TF - 1]
        elif varies[node] == _BY_PAIR:
            needed[left[node]] = needed[right[node]] = True
        elif code < _TF:
            short[node] = np.empty(len(short[left[node]]))
            _apply(code, short[left[node]], short[right[node]], short[node])
    blocks = np.empty((len(codes), _BLOCK))
    for start in range(0, len(out), _BLOCK):
        stop = min(start + _BLOCK, len(out))
        for node in range(len(codes)):
            if not needed[node]:
                continue
            block = out[start:stop] if node == len(codes) - 1 else blocks[node, : stop - start]
            if varies[node] == _BY_PAIR:
                _apply(codes[node], blocks[left[node]], blocks[right[node]], block)
            else:
                source = short[node]
                places = (term_of_pair if varies[node] == _BY_TERM else count_of_pair)[start:stop]
                for k in range(len(block)):
                    block[k] = source[places[k]]

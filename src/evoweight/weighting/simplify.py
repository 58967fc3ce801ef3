"""Shorter formulas with the same values. Algebra that protection or rounding would break is not used."""

import math

import numpy as np

from evoweight.weighting.formula import Formula, Node, arity
from evoweight.weighting.operators import OPERATORS

_Nodes = tuple[Node, ...]

_RIGHT_IDENTITY = {"+": 0.0, "-": 0.0, "*": 1.0, "/": 1.0, "^": 1.0}
_NEVER_NEGATIVE = {"abs", "sqrt", "square", "TF", "KIN", "LEN", "AREA"}
_IDEMPOTENT = {"whole", "abs"}
_INVOLUTIONS = {"neg", "mirror"}
_EVEN = {"abs", "square", "cos", "log", "log2"}


def simplified(formula: Formula) -> Formula:
    return Formula(formula.fold(lambda node: (node,), _rewritten))


def with_merged_powers(formula: Formula) -> Formula:
    """A root of a root becomes one power, of two digits. Unlike `simplified`, it changes values a little."""

    def as_root(nodes: _Nodes) -> tuple[_Nodes, float]:
        last = nodes[-1]
        is_power = nodes[0] == "^" and isinstance(last, float) and 0 < last < 1 and _is_whole(nodes[1:-1])
        return (
            (nodes[1:-1], float(last)) if is_power else (nodes[1:], 0.5) if nodes[0] == "sqrt" else (nodes, 1)
        )

    def combine(name: str, operands: list[_Nodes]) -> _Nodes:
        inner, outer_exponent = as_root(nodes := sum(operands, (name,)))
        base, exponent = as_root(inner)
        return (
            ("^", *base, float(f"{exponent * outer_exponent:.2g}"))
            if max(exponent, outer_exponent) < 1
            else nodes
        )

    return Formula(formula.fold(lambda node: (node,), combine))


def _is_whole(nodes: _Nodes) -> bool:
    return sum(map(arity, nodes)) == len(nodes) - 1


def _rewritten(name: str, operands: list[_Nodes]) -> _Nodes:
    first, last = operands[0], operands[-1]
    if all(isinstance(operand[0], float) for operand in operands) and not OPERATORS[name].takes_scope:
        with np.errstate(all="ignore"):
            value = OPERATORS[name].apply(*(np.full((1, 1, 1), operand[0]) for operand in operands)).item()
        if math.isfinite(value):
            return (value,)
    if name in _RIGHT_IDENTITY and last == (_RIGHT_IDENTITY[name],):
        return first
    if name in ("+", "*") and first == (_RIGHT_IDENTITY[name],):
        return last
    if (
        (name in ("min", "max") and first == last)
        or (name == "abs" and first[0] in _NEVER_NEGATIVE)
        or (name in _IDEMPOTENT and first[0] == name)
    ):
        return first
    if name in _INVOLUTIONS and first[0] == name:
        return first[1:]
    if name in _EVEN and first[0] in ("abs", "neg"):
        return _rewritten(name, [first[1:]])
    return sum(operands, (name,))

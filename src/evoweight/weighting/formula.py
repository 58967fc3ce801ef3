"""A formula as plain data: its nodes in prefix order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from evoweight.weighting.operators import INFIX_PRECEDENCE, OPERATORS, SIGN_PRECEDENCE

Node = str | float
Value = TypeVar("Value")

_ATOM_PRECEDENCE = 5


def arity(node: Node) -> int:
    return OPERATORS[node].arity if isinstance(node, str) and node in OPERATORS else 0


@dataclass(frozen=True)
class Formula:
    nodes: tuple[Node, ...]

    def __len__(self) -> int:
        return len(self.nodes)

    def __str__(self) -> str:
        return self.fold(_leaf_text, _operator_text)[0]

    @property
    def depth(self) -> int:
        """Nodes on the longest path; a lone terminal has depth 1."""
        return self.fold(lambda _: 1, lambda _, depths: 1 + max(depths))

    @property
    def shape(self) -> "Formula":
        """The formula with 0 for every constant."""
        return Formula(tuple(node if isinstance(node, str) else 0.0 for node in self.nodes))

    @property
    def factor(self) -> float:
        """The constant that it starts by multiplying with, or 1."""
        first = next(node for node in self.nodes if node != "*")
        return first if isinstance(first, float) and self.nodes[0] == "*" else 1.0

    @property
    def unscaled(self) -> "Formula":
        """The formula without its `factor`."""
        first = next(at for at, node in enumerate(self.nodes) if node != "*")
        if first == 0 or not isinstance(self.nodes[first], float):
            return self
        return Formula(self.nodes[: first - 1] + self.nodes[first + 1 :]).unscaled

    def fold(self, leaf: Callable[[Node], Value], combine: Callable[[str, list[Value]], Value]) -> Value:
        """Compute a value from the leaves up."""
        stack: list[Value] = []
        for node in reversed(self.nodes):
            operands = [stack.pop() for _ in range(arity(node))]
            stack.append(combine(str(node), operands) if operands else leaf(node))
        return stack.pop()


Weighting = tuple[Formula, ...]
"""Formulas whose outputs are joined side by side."""


def weighting_text(weighting: Iterable[Formula]) -> str:
    return "; ".join(map(str, weighting))


def nodes_of(weighting: Iterable[Formula]) -> list[Node]:
    return [node for formula in weighting for node in formula.nodes]


def size_of(weighting: Iterable[Formula]) -> int:
    return sum(map(len, weighting))


def _leaf_text(node: Node) -> tuple[str, int]:
    text = node if isinstance(node, str) else repr(float(node)).removesuffix(".0")
    return text, SIGN_PRECEDENCE if text.startswith("-") else _ATOM_PRECEDENCE


def _operator_text(name: str, operands: list[tuple[str, int]]) -> tuple[str, int]:
    if name not in INFIX_PRECEDENCE:
        return f"{name}({', '.join(text for text, _ in operands)})", _ATOM_PRECEDENCE
    precedence = INFIX_PRECEDENCE[name]
    (left, left_precedence), (right, right_precedence) = operands
    # Rounding makes a + (b + c) differ from a + b + c, so the tree's grouping is always kept.
    if left_precedence < precedence or (name == "^" and left_precedence == precedence):
        left = f"({left})"
    if right_precedence <= precedence:
        right = f"({right})"
    return (f"{left}^{right}" if name == "^" else f"{left} {name} {right}"), precedence

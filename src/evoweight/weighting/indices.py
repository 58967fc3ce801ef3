"""The formulas of a rule: products and ratios of amounts, or sums and differences of levels.

On the logarithms of the amounts, each is a weighted sum.
"""

from collections.abc import Container, Iterable, Mapping
from functools import reduce

from evoweight.weighting.formula import Formula, Node
from evoweight.weighting.parser import parse

Powers = dict[str, int]
"""By quoted name: the power of an amount, or the sign of a level."""

_OF_AMOUNTS, _OF_LEVELS = {"*": (1, 1), "/": (1, -1), "square": (2,)}, {"+": (1, 1), "-": (1, -1)}


def indices_in(rule: str) -> tuple[Formula, ...]:
    return parse(rule, has_names=True) if rule else ()


def quoted(name: str) -> str:
    return f'"{name}"'


def powers_of(index: Formula, amounts: Container[str]) -> Powers:
    """Empty if the formula adds amounts, or multiplies levels."""

    def combine(name: str, operands: list[Powers]) -> Powers:
        if not all(
            name in (_OF_AMOUNTS if each in amounts else _OF_LEVELS) for of in operands for each in of
        ):
            return {}
        powers: Powers = {}
        for factor, operand in zip((_OF_AMOUNTS | _OF_LEVELS)[name], operands, strict=True):
            powers |= {each: powers.get(each, 0) + factor * power for each, power in operand.items()}
        return {each: power for each, power in powers.items() if power} if all(operands) else {}

    return index.fold(lambda name: {str(name): 1}, combine)


def index_of(powers: Mapping[str, int], amounts: Container[str]) -> Formula:
    """One power at least is above 0. Those of amounts go up to 2, and those of levels are signs."""
    join, against = "*/" if next(iter(powers)) in amounts else "+-"

    def joined(sign: str, names: Iterable[str]) -> tuple[Node, ...]:
        terms: list[tuple[Node, ...]] = [(*["square"] * (abs(powers[name]) - 1), name) for name in names]
        return reduce(lambda left, right: (sign, *left, *right), terms)

    upper, lower = ([name for name in sorted(powers) if side * powers[name] > 0] for side in (1, -1))
    return Formula((against, *joined(join, upper), *joined(join, lower)) if lower else joined(join, upper))


def panels(count: int) -> list[tuple[int, int]]:
    """The indices along and up each plot of a rule. A lone index is plotted against itself."""
    return [(0, min(1, count - 1)), *[(0, 2)] * (count == 3), *[(2, 3)] * (count > 3)] if count else []

"""Formulas as LaTeX and as MathML. Large parts get no fraction bar or root sign, so that lines can break."""

from collections.abc import Callable
from typing import NamedTuple

from evoweight.weighting.formula import Node
from evoweight.weighting.mixture import GAUSSIAN, Part, part_of
from evoweight.weighting.parser import parse

LATEX = {
    "name": r"\mathrm{{{0}}}",
    "text": r"\mbox{{{0}}}",
    "number": "{0}",
    "scientific": r"{0} \cdot 10^{{{1}}}",
    "brackets": "({0})",
    "+": "{0} + {1}",
    "-": "{0} - {1}",
    "*": r"{0} \cdot {1}",
    "/": r"{0} \mathbin{{/}} {1}",
    "^": "{0}^{{{1}}}",
    "neg": "-{0}",
    "fraction": r"\frac{{{0}}}{{{1}}}",
    "root": r"\sqrt{{{0}}}",
    "abs": "|{0}|",
    "log2": r"\log_2({0})",
    "call": r"\mathrm{{{0}}}({1})",
    ",": "{0}, {1}",
}
_OPEN, _CLOSE = (f'<mo stretchy="false">{bracket}</mo>' for bracket in "()")
MATHML = {
    "name": '<mi mathvariant="normal">{0}</mi>',
    "text": "<mtext>{0}</mtext>",
    "number": "<mn>{0}</mn>",
    "scientific": "<mn>{0}</mn><mo>&sdot;</mo><msup><mn>10</mn><mn>{1}</mn></msup>",
    "brackets": f"{_OPEN}{{0}}{_CLOSE}",
    "+": "{0}<mo>+</mo>{1}",
    "-": "{0}<mo>&minus;</mo>{1}",
    "*": "{0}<mo>&sdot;</mo>{1}",
    "/": "{0}<mo>/</mo>{1}",
    "^": "<msup><mrow>{0}</mrow><mrow>{1}</mrow></msup>",
    "neg": '<mo form="prefix">&minus;</mo>{0}',
    "fraction": "<mfrac><mrow>{0}</mrow><mrow>{1}</mrow></mfrac>",
    "root": "<msqrt>{0}</msqrt>",
    "abs": '<mrow><mo stretchy="false">|</mo>{0}<mo stretchy="false">|</mo></mrow>',
    "log2": f"<msub><mi>log</mi><mn>2</mn></msub>{_OPEN}{{0}}{_CLOSE}",
    "call": f"<mi>{{0}}</mi>{_OPEN}{{1}}{_CLOSE}",
    ",": "{0}<mo>,</mo>{1}",
}

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_MOST_UNBROKEN_NODES = 9


class _Set(NamedTuple):
    text: str
    binds: int
    nodes: int = 1
    stacked: bool = False


def typeset(formula: str, notation: dict[str, str], escape: Callable[[str], str]) -> list[str]:
    """One text for each of the joined formulas. Constants keep all digits. `escape` is for quoted names."""

    def put(kind: str, *texts: str) -> str:
        return notation[kind].format(*texts)

    def within(part: _Set, binds: int) -> str:
        return part.text if part.binds >= binds else put("brackets", part.text)

    def leaf(node: Node) -> _Set:
        if isinstance(node, str):
            is_text = node.startswith('"')
            return (
                _Set(put("text", escape(node[1:-1])), _POWER) if is_text else _Set(put("name", node), _ATOM)
            )
        digits, _, exponent = repr(abs(float(node))).removesuffix(".0").partition("e")
        text = put("scientific", digits, str(int(exponent))) if exponent else put("number", digits)
        return _Set(put("neg", text), _SUM) if node < 0 else _Set(text, _PRODUCT if exponent else _ATOM)

    def combine(name: str, parts: list[_Set]) -> _Set:
        first, last, nodes = parts[0], parts[-1], 1 + sum(part.nodes for part in parts)
        is_small, stacked = nodes <= _MOST_UNBROKEN_NODES, any(part.stacked for part in parts)
        if name == "/" and is_small and not stacked:
            return _Set(put("fraction", first.text, last.text), _POWER, nodes, True)
        if name in ("+", "-"):
            text, binds = put(name, first.text, within(last, _PRODUCT)), _SUM
        elif name in ("*", "/"):
            text, binds = put(name, within(first, _PRODUCT), within(last, _POWER)), _PRODUCT
        elif name in ("^", "square"):
            exponent = last.text if name == "^" else put("number", "2")
            text, binds = put("^", within(first, _ATOM), exponent), _POWER
        elif name == "neg":
            text, binds = put(name, within(first, _PRODUCT)), _SUM
        elif name == "sqrt" and is_small:
            text, binds = put("root", first.text), _POWER
        elif name in ("abs", "log2"):
            text, binds = put(name, first.text), _POWER
        else:
            arguments = put(",", first.text, last.text) if parts[1:] else first.text
            text, binds = put("call", name, arguments), _POWER
        return _Set(text, binds, nodes, stacked)

    parts = [part_of(formula)] if formula.startswith(GAUSSIAN) else map(Part, parse(formula, has_names=True))
    texts = ((part.formula.fold(leaf, combine).text, part.gaussian) for part in parts)
    return [put("call", GAUSSIAN, text) if is_gaussian else text for text, is_gaussian in texts]

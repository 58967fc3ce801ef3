"""From text to formulas, with errors that point at the place."""

import math
import re
from typing import NamedTuple, NoReturn

from evoweight.support.errors import InputError, suggest
from evoweight.weighting.formula import Formula, Node, Weighting
from evoweight.weighting.operators import INFIX_PRECEDENCE, OPERATORS, SIGN_PRECEDENCE
from evoweight.weighting.terminals import ALL_RESIDUALS, PAPER_ALIASES, RESIDUALS, TERMINALS

MOST_CHARACTERS = 50_000
MOST_NESTING = 200
MOST_PARTS = 100

_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>[A-Za-z_]\w*)"
    r'|(?P<quoted>"[^"]+")|(?P<sign>\*\*|\S)'
)
_FUNCTIONS = [name for name in OPERATORS if name not in INFIX_PRECEDENCE]
_CONTEXT = 40


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


def parse(text: str, has_names: bool = False) -> Weighting:
    """One or more formulas, separated by semicolons. Those of a rule have names in quotes as terminals."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a formula may have {MOST_CHARACTERS} characters, and this one has {len(text)}")
    return _Parser(text, has_names).weighting()


class _Parser:
    def __init__(self, text: str, has_names: bool) -> None:
        self._text, self._has_names = text, has_names
        tokens = [
            _Token(str(match.lastgroup), "^" if match.group() == "**" else match.group(), match.start())
            for match in _TOKEN.finditer(text)
        ]
        self._tokens = [_Token("end", "", len(text)), *reversed(tokens)]

    def weighting(self) -> Weighting:
        formulas = [self._formula()]
        while self._take(";"):
            if len(formulas) == MOST_PARTS:
                self._fail(self._tokens[-1], f"the limit is {MOST_PARTS} parts")
            formulas.append(self._formula())
        if self._tokens[-1].kind != "end":
            self._fail(self._tokens[-1], f"expected an operator, not '{self._tokens[-1].text}'")
        return tuple(formulas)

    def _formula(self) -> Formula:
        first, nodes = self._tokens[-1], self._expression(0, 0)
        if ALL_RESIDUALS in nodes and not set(RESIDUALS).isdisjoint(nodes):
            self._fail(first, "RES has more values than RES1 or RES2, so one formula cannot hold both")
        return Formula(tuple(nodes))

    def _expression(self, above: int, nesting: int) -> list[Node]:
        """Everything that binds more tightly than the precedence `above`."""
        if nesting > MOST_NESTING:
            self._fail(self._tokens[-1], f"nested more than {MOST_NESTING} deep")
        names, nodes = [], self._operand(nesting + 1)
        while (precedence := INFIX_PRECEDENCE.get(self._tokens[-1].text, 0)) > above:
            names.append(name := self._tokens.pop().text)
            nodes += self._expression(precedence - (name == "^"), nesting + 1)
        return [*reversed(names), *nodes]

    def _operand(self, nesting: int) -> list[Node]:
        token = self._tokens.pop()
        if token.kind == "number":
            if not math.isfinite(float(token.text)):
                self._fail(token, f"{token.text} is too large")
            return [float(token.text)]
        if token.kind == "name":
            return self._call(token, nesting) if self._take("(") else [self._terminal(token)]
        if token.kind == "quoted" and self._has_names:
            return [token.text]
        if token.text == "-":
            nodes = self._expression(SIGN_PRECEDENCE, nesting)
            return [-nodes[0]] if isinstance(nodes[0], float) else ["neg", *nodes]
        if token.text != "(":
            self._fail(token, "expected a number, a terminal, a function or '('")
        nodes = self._expression(0, nesting)
        self._expect(")")
        return nodes

    def _call(self, token: _Token, nesting: int) -> list[Node]:
        if token.text not in _FUNCTIONS:
            self._fail(token, f"unknown function '{token.text}'. {suggest(token.text, _FUNCTIONS)}")
        nodes = [token.text, *self._expression(0, nesting)]
        for _ in range(OPERATORS[token.text].arity - 1):
            self._expect(",")
            nodes += self._expression(0, nesting)
        self._expect(")")
        return nodes

    def _terminal(self, token: _Token) -> str:
        name = PAPER_ALIASES.get(token.text, token.text)
        if name in _FUNCTIONS:
            self._expect("(")
        if name not in TERMINALS:
            self._fail(token, f"unknown terminal '{name}'. {suggest(name, TERMINALS)}")
        return name

    def _take(self, text: str) -> bool:
        is_next = self._tokens[-1].text == text
        if is_next:
            self._tokens.pop()
        return is_next

    def _expect(self, text: str) -> None:
        if not self._take(text):
            self._fail(self._tokens[-1], f"expected '{text}'")

    def _fail(self, token: _Token, problem: str) -> NoReturn:
        start = max(0, token.position - _CONTEXT)
        excerpt = re.sub(r"\s", " ", self._text[start : token.position + _CONTEXT])
        pointer = " " * (token.position - start) + "^"
        raise InputError(f"position {token.position + 1} of the formula: {problem}\n  {excerpt}\n  {pointer}")

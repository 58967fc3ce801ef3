"""Weka's ARFF files. SciPy's reader fails on texts, dates and quotes, and liac-arff on dates and channels."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evoweight.data.tables.text import text_of
from evoweight.support.errors import InputError

_LEAST_STEPS = 8
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w+)(.*)")
_CELL = re.compile(rf"\s*({_QUOTED}|[^,\t]*)\s*(?:,|\t|$)")
_NUMBERS = ("numeric", "real", "integer")

Row = tuple[int, list[str]]


class Attribute(NamedTuple):
    name: str
    kind: str
    """numeric, nominal, string, date or relational."""
    levels: frozenset[str]


def load(path: Path) -> tuple[list[Attribute], list[Row]]:
    """A missing value is an empty cell. That of a relational attribute has a line for each of its rows."""
    attributes, lines = _header(path)
    rows = []
    for number, line in lines:
        if line.startswith("{"):
            raise InputError(f"{path}: sparse ARFF is not read. Save it dense, or in svmlight's format.")
        if len(cells := cells_of(line)) != len(attributes):
            raise InputError(
                f"{path}, row {number}: it has {len(cells)} of {len(attributes)} values; is it cut short?"
            )
        for cell, attribute in zip(cells, attributes, strict=True):
            if cell and attribute.kind == "nominal" and cell not in attribute.levels:
                raise InputError(
                    f"{path}, row {number}: '{cell}' is not listed for '{attribute.name}'; is it cut short?"
                )
        rows.append((number, cells))
    return attributes, rows


def holds_series(path: Path) -> bool:
    """Its rows have several channels, or many attributes that are named by one word and a number."""
    attributes = _header(path)[0][:-1]
    stems = {(re.sub(r"\d+", "", name), kind) for name, kind, _ in attributes}
    return any(kind == "relational" for _, kind in stems) or (
        len(stems) == 1 and len(attributes) >= _LEAST_STEPS
    )


def as_rows(path: Path) -> tuple[list[Row], tuple[str, ...]]:
    """The header and the rows, and the names of the nominal attributes. A last one of those is the label."""
    attributes, rows = load(path)
    names = [attribute.name for attribute in attributes]
    if attributes[-1].kind == "nominal" and not {"label", "class", "target"} & {
        name.lower() for name in names
    }:
        names[-1] = "class"
    nominal = (name for name, attribute in zip(names, attributes, strict=True) if attribute.kind == "nominal")
    return list(enumerate([names, *(cells for _, cells in rows)])), tuple(nominal)


def cells_of(line: str) -> list[str]:
    if not re.search("['\"\t]", line):
        return ["" if cell == "?" else cell for cell in map(str.strip, line.split(","))]
    cells = [cell.strip() for cell in _CELL.findall(line)]
    return ["" if cell == "?" else _unquoted(cell) for cell in (cells if line.endswith(",") else cells[:-1])]


def _unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    return re.sub(
        r"\\(.)", lambda escaped: {"n": "\n", "t": "\t", "r": ""}.get(escaped[1], escaped[1]), text[1:-1]
    )


def _header(path: Path) -> tuple[list[Attribute], Iterator[tuple[int, str]]]:
    """The attributes, and the lines of data."""
    numbered = enumerate(map(str.strip, re.split(r"\r\n?|\n", text_of(path)[0])), 1)
    lines, attributes, is_inner = (
        ((n, line) for n, line in numbered if line and line[0] != "%"),
        list[Attribute](),
        False,
    )
    for _, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes, lines
        if line.lower().startswith("@end"):
            is_inner = False
        elif (declared := _ATTRIBUTE.match(line)) and not is_inner:
            kind = (
                "nominal"
                if declared[2] == "{"
                else "numeric"
                if declared[2].lower() in _NUMBERS
                else declared[2].lower()
            )
            levels = cells_of(declared[3].rpartition("}")[0].strip()) if kind == "nominal" else ()
            attributes.append(Attribute(_unquoted(declared[1]), kind, frozenset(levels)))
            is_inner = kind == "relational"
    raise InputError(f"{path}: cannot be read as ARFF; is it cut short? (it lacks '@attribute' or '@data')")

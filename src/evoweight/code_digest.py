"""A digest of the code that a stage runs. Snakemake does not notice changes to imported modules."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import xxhash

_SOURCE_ROOT = Path(__file__).parents[1]
# A job's recipe holds the settings of its own kind of feature. Those of the others must not rerun it.
_ALL_KINDS = "evoweight.descriptors.settings"


@cache
def code_digest(*modules: str) -> str:
    """Covers `modules` and all of this package that they import, without comments, docstrings and layout."""
    seen, pending = set(), list(modules)
    while pending:
        name = pending.pop()
        if name not in seen and name != _ALL_KINDS and _source(name):
            seen.add(name)
            pending += _parsed(name)[1]
    return xxhash.xxh3_128_hexdigest("".join(name + _parsed(name)[0] for name in sorted(seen)).encode())


@cache
def _source(module: str) -> Path | None:
    path = _SOURCE_ROOT / f"{module.replace('.', '/')}.py"
    return path if module.startswith("evoweight.") and path.is_file() else None


@cache
def _parsed(module: str) -> tuple[str, list[str]]:
    path = _source(module)
    assert path is not None
    tree, imported = ast.parse(path.read_bytes()), list[str]()
    for node in ast.walk(tree):
        imported += _imports(node)
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_docstring(statement)]
    # Unlike `ast.dump`, this text does not change with the version of Python.
    return ast.unparse(tree), imported


def _imports(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)

"""A digest of the code that a job runs. Snakemake does not notice changes to imported modules."""

import ast
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from importlib.util import resolve_name
from pathlib import Path

_OUR_ROOT = Path(__file__).parents[2]


@cache
def code_digest(*modules: str, root: Path = _OUR_ROOT) -> str:
    """Covers `modules` and all that they import from under `root`. Comments and layout do not count."""
    texts, pending = {}, list(modules)
    while pending:
        if (name := pending.pop()) not in texts:
            texts[name], imported = _parsed(name, root)
            pending += imported
    joined = "".join(name + text for name, text in sorted(texts.items()) if text)
    return blake2b(joined.encode(), digest_size=16).hexdigest()


@cache
def _parsed(module: str, root: Path) -> tuple[str, list[str]]:
    path = root / f"{module.replace('.', '/')}.py"
    if not path.is_file():
        path = path.with_suffix("") / "__init__.py"
        # Our packages only list their kinds, and a new kind must not rerun the others.
        if not path.is_file() or module.partition(".")[0] == "evoweight":
            return "", []
    imports: list[ast.Import | ast.ImportFrom] = []
    text = _text(ast.parse(path.read_bytes()), imports)
    package = ".".join(path.relative_to(root).parent.parts)
    return text, [name for node in imports for name in _imported(node, package)]


def _text(node: object, imports: list[ast.Import | ast.ImportFrom]) -> str:
    """Unlike `ast.dump` and `ast.unparse`, this is the same under every Python. It collects the imports."""
    if isinstance(node, ast.Constant):
        return f"{node.value!a} "
    if isinstance(node, ast.JoinedStr):
        # Some versions pad an f-string with empty texts.
        return f"f({_text([part for part in node.values if getattr(part, 'value', None) != ''], imports)})"
    if isinstance(node, list):
        return "".join(_text(item, imports) for item in node if not _is_docstring(item))
    if not isinstance(node, ast.AST):
        return f"{node} "
    if isinstance(node, ast.Import | ast.ImportFrom):
        imports.append(node)
    # Fields that a later version adds are empty in code that the earlier one can read.
    fields = (f"{name}={_text(value, imports)}" for name, value in ast.iter_fields(node) if value)
    return f"{type(node).__name__}({','.join(fields)})"


def _imported(node: ast.Import | ast.ImportFrom, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif package or not node.level:
        module = resolve_name("." * node.level + (node.module or ""), package)
        yield module
        yield from (f"{module}.{alias.name}" for alias in node.names)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)

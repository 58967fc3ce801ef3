"""A digest of the code that a job runs. Snakemake does not notice changes to imported modules."""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.util import resolve_name
from pathlib import Path

from platformdirs import user_cache_path

_OUR_ROOT, _OWN_SOURCE = Path(__file__).parents[2], Path(__file__).read_bytes()
_MEMOS = user_cache_path("evoweight") / "code-digests"


@cache
def code_digest(*modules: str, root: Path = _OUR_ROOT) -> str:
    """Covers `modules` and all that they import from under `root`. Comments and layout do not count."""
    digests, pending = {}, list(modules)
    while pending:
        if (name := pending.pop()) not in digests:
            digests[name], imported = _parsed(name, root)
            pending += imported
    joined = "".join(name + digest for name, digest in sorted(digests.items()) if digest)
    return blake2b(joined.encode(), digest_size=16).hexdigest()


@cache
def _parsed(module: str, root: Path) -> tuple[str, list[str]]:
    path = root / f"{module.replace('.', '/')}.py"
    if not path.is_file():
        path = path.with_suffix("") / "__init__.py"
        # Our packages only list their kinds, and a new kind must not rerun the others.
        if not path.is_file() or module.partition(".")[0] == "evoweight":
            return "", []
    source, package = path.read_bytes(), ".".join(path.relative_to(root).parent.parts)
    # Parsing every module anew would take a quarter of a dry run.
    memo = _MEMOS / blake2b(_OWN_SOURCE + package.encode() + source, digest_size=16).hexdigest()
    with suppress(OSError, ValueError):
        digest, *imported = json.loads(memo.read_bytes())
        return digest, imported
    imports: list[ast.Import | ast.ImportFrom] = []
    digest = blake2b(_text(ast.parse(source), imports).encode(), digest_size=16).hexdigest()
    imported = [name for node in imports for name in _imported(node, package)]
    with suppress(OSError):
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(json.dumps([digest, *imported]), encoding="ascii")
    return digest, imported


def _text(node: object, imports: list[ast.Import | ast.ImportFrom]) -> str:
    """Unlike `ast.dump` and `ast.unparse`, this is the same under every Python. It collects the imports."""
    if isinstance(node, ast.Constant):
        return f"{node.value!a} "
    if isinstance(node, ast.JoinedStr):
        # Some versions pad an f-string with empty digests.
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

import os
import subprocess
import sys
from pathlib import Path

import pytest

from evoweight.support.code_digest import code_digest

SOURCE = Path(__file__).parents[2] / "src"
CODE = """
def describe(image, *, sizes=(4, 6), scale: float = 0.5, **rest) -> "list[int]":
    with open(image) as file, lock:
        return [f"{size!r:>{width}} é {'x'}{scale=}" "tail" for size in sizes if size is not None], b"", ...

class Settings(Base, frozen=True):
    step: int = 0
    name = lambda self, first=False: -1j
"""
ALL_DIGESTS = """
import pathlib, runpy, sys
root = pathlib.Path(sys.argv[1])
digest = runpy.run_path(root / "evoweight/support/code_digest.py")["code_digest"]
names = (".".join(file.relative_to(root).with_suffix("").parts) for file in root.rglob("*.py"))
print(digest(*sorted(names), root=root), digest("example", root=pathlib.Path(sys.argv[2])))
"""


def digest_of(folder, **modules):
    folder.mkdir()
    for name, text in modules.items():
        (folder / f"{name}.py").write_text(text, encoding="utf-8")
    return code_digest("example", root=folder)


def test_the_digest_is_pinned_so_that_every_python_must_agree(tmp_path):
    assert digest_of(tmp_path / "a", example=CODE) == "9c118373880ae6257e3c18c1bcd5c325"


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("(4, 6)", "(4, 8)", True),
        ("= 0\n", "= False\n", True),
        ("= 0.5", "= 0.50", False),
        ("    step", '    "A docstring."\n    # A comment.\n    step', False),
    ],
)
def test_defaults_count_also_in_an_imported_module_and_comments_do_not(tmp_path, old, new, counts):
    first = digest_of(tmp_path / "a", example="import other", other=CODE)
    second = digest_of(tmp_path / "b", example="import other", other=CODE.replace(old, new))
    assert (first != second) == counts


@pytest.mark.skipif(
    "EVOWEIGHT_OTHER_PYTHON" not in os.environ, reason="EVOWEIGHT_OTHER_PYTHON names no Python"
)
def test_another_python_gives_all_our_code_the_same_digest(tmp_path):
    digest_of(tmp_path / "a", example=CODE)
    ours, theirs = (
        subprocess.check_output([python, "-c", ALL_DIGESTS, SOURCE, tmp_path / "a"])
        for python in (sys.executable, os.environ["EVOWEIGHT_OTHER_PYTHON"])
    )
    assert ours == theirs

"""The shell command that starts a job's Python."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path

import xxhash

from evoweight.support.threads import ONE_BLAS_THREAD
from evoweight.workflow import paths

_PACKAGE = Path(__file__).parents[1]


def python_command(is_in_conda: bool) -> str:
    """An environment gets evoweight through a link. The folder beside it holds another Python's libraries."""
    blas = " ".join(map("=".join, ONE_BLAS_THREAD.items()))
    if not is_in_conda:
        return f"{blas} {shlex.quote(sys.executable)}"
    folder = (paths.PACKAGE_LINKS / xxhash.xxh3_64_hexdigest(bytes(_PACKAGE))).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / _PACKAGE.name).symlink_to(_PACKAGE)
    return f"{blas} PYTHONPATH={shlex.quote(str(folder))} python"

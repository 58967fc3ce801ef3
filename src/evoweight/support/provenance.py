"""What every stored result says of its origin."""

import platform
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any
from uuid import uuid4

_LIBRARIES = ("evoweight", "numpy", "scipy", "scikit-learn", "numba", "deap", "pillow")
_EXTRAS = ("av", "torch", "transformers", "timm")


def new_provenance(stage: str) -> dict[str, Any]:
    """The id is never the same twice: another processor or library may give other numbers."""
    versions = _versions(*(name for name in _EXTRAS if name in sys.modules))
    return {"id": uuid4().hex, "stage": stage, "versions": versions}


@cache
def _versions(*extras: str) -> dict[str, str]:
    """In a conda environment, evoweight is on the path but not installed."""
    versions = {"python": platform.python_version()}
    for library in (*_LIBRARIES, *extras):
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions

"""What every stage shares: its job file, its log, its provenance and its exit status."""

import argparse
import contextlib
import gc
import json
import logging
import platform
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any
from uuid import uuid4

from evoweight.errors import BAD_INPUT_STATUS, DataWarning, InputError
from evoweight.provenance import content_digest, has_provenance, read_provenance
from evoweight.storage import write_text

_LIBRARIES = ("evoweight", "numpy", "scipy", "scikit-learn", "numba", "deap", "pillow")
_EXTRAS = ("av", "torch", "transformers", "timm")
_SECONDS_BETWEEN_PROGRESS = 15

log = logging.getLogger("evoweight")


@dataclass
class Job:
    recipe: dict[str, Any]
    threads: int
    benchmark: str = ""
    """Snakemake's record of time and memory, whose date it counts among those of the outputs."""
    warnings: list[str] = field(default_factory=list)

    @property
    def settings(self) -> dict[str, Any]:
        return self.recipe["settings"]

    def inputs(self, name: str) -> list[Path]:
        return [Path(file) for file in self.recipe["input"].get(name, [])]

    def input(self, name: str) -> Path:
        (file,) = self.inputs(name)
        return file

    def outputs(self, name: str) -> list[Path]:
        return [Path(file) for file in self.recipe["output"].get(name, [])]

    def output(self, name: str) -> Path:
        (file,) = self.outputs(name)
        return file

    def warn(self, message: object) -> None:
        if str(message) not in self.warnings:
            self.warnings.append(str(message))
            log.warning("warning: %s", message)

    def provenance(self) -> dict[str, Any]:
        """What made an output. Warnings travel with it, so that the report has those of every stage."""
        files = [file for name in self.recipe["input"] for file in self.inputs(name)]
        upstream = {file: read_provenance(file) for file in files if has_provenance(file)}
        identities = {str(f): upstream[f]["id"] if f in upstream else content_digest(f) for f in files}
        inherited = [warning for found in upstream.values() for warning in found["warnings"]]
        return {
            # Never the same twice: another processor or library may give other numbers for the same job.
            "id": uuid4().hex,
            "stage": self.recipe["stage"],
            "wildcards": self.recipe["wildcards"],
            "recipe": self.recipe["digest"],
            "code": self.recipe["code"],
            # Lists of samples are long, and the recipe's digest covers them.
            "settings": {k: v for k, v in self.settings.items() if k not in ("samples", "splits", "train")},
            "inputs": identities,
            "outputs": [str(file) for name in self.recipe["output"] for file in self.outputs(name)],
            "benchmark": self.benchmark,
            "versions": _versions(),
            "warnings": list(dict.fromkeys([*inherited, *self.warnings])),
        }


def _versions() -> dict[str, str]:
    """In a conda environment, evoweight is on the path but not installed."""
    found = {"python": platform.python_version()}
    for library in (*_LIBRARIES, *(name for name in _EXTRAS if name in sys.modules)):
        with contextlib.suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


class _Throttle(logging.Filter):
    """Lets warnings through, and now and then a line of progress."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def filter(self, record: logging.LogRecord) -> bool:
        due = time.monotonic() - self._last >= _SECONDS_BETWEEN_PROGRESS
        if due:
            self._last = time.monotonic()
        return due or record.levelno > logging.INFO


def run(stage: Callable[[Job], None]) -> None:
    parser = argparse.ArgumentParser(description="Run one job of the workflow.")
    parser.add_argument("job", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", type=Path, required=True)
    arguments = parser.parse_args()
    job = Job(
        json.loads(arguments.job.read_bytes()), arguments.threads, str(arguments.log.with_suffix(".tsv"))
    )
    console = logging.StreamHandler()
    console.addFilter(_Throttle())
    console.setFormatter(logging.Formatter(f"[{job.recipe['name']}] %(message)s"))
    log.handlers = [logging.FileHandler(arguments.log, "w", encoding="utf-8", errors="replace"), console]
    log.setLevel(logging.INFO)
    show_others = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *where: Any) -> None:
        job.warn(message) if category is DataWarning else show_others(message, category, *where)

    warnings.showwarning = show  # type: ignore[assignment]
    try:
        stage(job)
    except InputError as error:
        log.error("error: %s", error)
        write_text(Path(job.recipe["errors"], f"{uuid4().hex}.txt"), f"{error}\n(in {job.recipe['name']})")
        sys.exit(BAD_INPUT_STATUS)
    except Exception:
        log.exception("failed")
        sys.exit(1)
    # Python's exit would search every imported module for garbage once more.
    gc.freeze()

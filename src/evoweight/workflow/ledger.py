"""Which results are current, judged by what each file says of itself and not by Snakemake's records.

Those records are lost with `.snakemake/`, and file dates are scrambled by a copy.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

from snakemake.io import ancient

from evoweight.provenance import FREED, content_digest, has_provenance, read_provenance
from evoweight.storage import write_text
from evoweight.workflow import paths
from evoweight.workflow.recipes import Recipes


class Ledger:
    def __init__(
        self, recipes: Recipes, prefix: Callable[[], str], judging: bool, on_watch: Callable[[], None]
    ) -> None:
        """`prefix` gives what a `module` puts before our paths. A cluster's jobs are not `judging`."""
        self._recipes, self.prefix, self._judging = recipes, prefix, judging
        self._current: dict[str, dict[str, Any] | None] = {}
        self._marked, self._on_watch = False, on_watch

    def watch(self, pattern: str) -> Callable[[Any], str]:
        """An input for the rule that makes `pattern`: a file that is new only if the result is stale."""

        def marker(wildcards: Any) -> str:
            self._on_watch()
            given, file = dict(wildcards.items()), Path(self.prefix() + paths.MARKER)
            result = self.prefix() + pattern.format_map(given)
            stale = self._judging and not self.is_current(result, given)
            if (stale and not self._marked) or not file.exists():
                write_text(file, uuid4().hex)
                self._marked = True
            if stale and _date(result) >= _date(file):
                os.utime(result, ns=(_date(file) - 10**10,) * 2)
            return paths.MARKER if stale else ancient(paths.MARKER)

        return marker

    def is_current(self, path: str, wildcards: Mapping[str, str] | None = None) -> bool:
        """Made with today's settings and code, from inputs that are current too."""
        found = self._provenance_if_current(path)
        return found is not None and wildcards in (None, found["wildcards"])

    def forget(self) -> None:
        self._current = {}

    def _provenance_if_current(self, path: str) -> dict[str, Any] | None:
        if path not in self._current:
            self._current[path] = None
            try:
                stored = read_provenance(Path(path if Path(path).exists() else path + FREED))
                if stored["recipe"] == self._recipes.digest(stored["stage"], stored["wildcards"]) and all(
                    self._identity(file) == known for file, known in stored["inputs"].items()
                ):
                    _date_after([*stored["outputs"], stored["benchmark"]], stored["inputs"])
                    self._current[path] = stored
            except (OSError, LookupError, ValueError):
                pass  # Missing, damaged, or of a job that the config no longer has.
        return self._current[path]

    def _identity(self, path: str) -> str | None:
        if not has_provenance(Path(path)):
            return content_digest(Path(path))
        found = self._provenance_if_current(path)
        return found["id"] if found else None


def _date(path: str | Path) -> int:
    return Path(path).stat().st_mtime_ns if Path(path).exists() else 0


def _date_after(outputs: list[str], inputs: list[str]) -> None:
    """Keep Snakemake from redoing a current result just because a copy or a touch made its input newer."""
    newest = max(map(_date, inputs), default=0)
    for output in outputs:
        if 0 < _date(output) < newest:
            os.utime(output, ns=(newest, newest))

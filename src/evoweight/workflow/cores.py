"""How many threads each job gets."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evoweight.parallel import usable_threads

_CLUSTER_THREADS = 8


class Cores:
    """Shares `--cores` among the jobs of a rule.

    Snakemake believes `--cores` even on a smaller machine. There each job claims several of those cores for
    every real one that it uses, so that no more threads run than the machine has.
    """

    def __init__(self, given: int | None, local: bool) -> None:
        self._given = given if local else None
        self._real = usable_threads(self._given or 1)

    def shared_by(self, jobs: Sequence[Mapping[str, str]]) -> Callable[[Any], int]:
        """A rule's `threads`: an equal part of all cores, with the remainder going to the first jobs."""
        places = {frozenset(job.items()): place for place, job in enumerate(jobs)}
        each, remainder = divmod(self._real, max(1, len(jobs)))

        def threads(wildcards: Any) -> int:
            if self._given is None:
                return _CLUSTER_THREADS
            return self.claim(
                max(1, each + (places.get(frozenset(wildcards.items()), remainder) < remainder))
            )

        return threads

    def claim(self, threads: int) -> int:
        return threads if self._given is None else threads * self._given // self._real

    def real(self, claimed: int) -> int:
        """The inverse of `claim`."""
        return claimed if self._given is None else -(-claimed * self._real // self._given)

"""How many threads each job gets."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evoweight.parallel import usable_threads
from evoweight.workflow.costs import CostOf

_MOST_CLUSTER_THREADS = 8
_SECONDS_THAT_EARN_A_THREAD = 120


class Cores:
    """Shares `--cores` among the jobs of a rule. On a cluster, a job gets threads by how long it would take.

    Snakemake believes `--cores` even on a smaller machine. There each job claims several of those cores for
    every real one that it uses, so that no more threads run than the machine has.
    """

    def __init__(self, given: int | None, is_local: Callable[[], bool]) -> None:
        """`is_local` is asked late: Snakemake knows its executor only after it has read the rules."""
        self._given, self._is_local = given or 1, is_local
        self.usable = usable_threads(self._given)

    def shared_by(self, jobs: Sequence[Mapping[str, str]], cost_of: CostOf) -> Callable[[Any], int]:
        """A rule's `threads`: an equal part of all cores, with the remainder going to the first jobs."""
        places = {frozenset(job.items()): place for place, job in enumerate(jobs)}
        each, remainder = divmod(self.usable, max(1, len(jobs)))

        def threads(wildcards: Any) -> int:
            if not self._is_local():
                earned = cost_of(dict(wildcards.items())).seconds // _SECONDS_THAT_EARN_A_THREAD
                return int(min(1 + earned, _MOST_CLUSTER_THREADS))
            return self._claim(
                max(1, each + (places.get(frozenset(wildcards.items()), remainder) < remainder))
            )

        return threads

    def one(self, wildcards: Any) -> int:
        return self._claim(1) if self._is_local() else 1

    def real(self, claimed: int) -> int:
        """The threads that a job may use, for the cores that it has claimed."""
        return -(-claimed * self.usable // self._given) if self._is_local() else claimed

    def _claim(self, threads: int) -> int:
        return threads * self._given // self.usable

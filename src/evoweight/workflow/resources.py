"""The threads, memory and time that a job asks for. docs/cluster.md states the margins."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

from evoweight.support.cost import Cost
from evoweight.support.threads import usable_threads

if TYPE_CHECKING:
    from evoweight.workflow.job import Job

START_SECONDS, _START_MB = 0.3, 350
# On a cluster, two further Snakemakes wait beside each job.
_WAITING_MB = 250
_MEMORY_MARGIN, _TIME_MARGIN, _LEAST_MINUTES = 1.3, 8, 10
_MOST_CLUSTER_THREADS = 8
_SECONDS_THAT_EARN_A_THREAD = 60


def peak_mb(cost: Cost, threads: int) -> float:
    return _START_MB + cost.mb + threads * (cost.mb_a_thread + cost.decoding_mb)


def megabytes(cost: Cost, threads: int, attempt: int) -> int:
    """The memory to ask for. It is doubled at each retry, as the minutes are."""
    return ceil(_WAITING_MB + peak_mb(cost, threads) * _MEMORY_MARGIN) * 2 ** (attempt - 1)


def minutes(cost: Cost, threads: int, attempt: int) -> int:
    """This allows for threads that help by only half."""
    seconds = (START_SECONDS + cost.seconds) * _TIME_MARGIN / max(1, threads / 2)
    return (_LEAST_MINUTES + int(seconds // 60)) * 2 ** (attempt - 1)


class Cores:
    """Snakemake believes `--cores` even on a smaller machine.

    There each job claims several of those cores for every real one, so that no more threads run than it has.
    """

    def __init__(self, given: int, is_local: bool) -> None:
        self._given, self._is_local = given, is_local
        self._usable = usable_threads(self._given)

    def claims(self, jobs: Sequence["Job"]) -> dict[str, int]:
        """The cores that each job claims, by its log.

        These jobs can run side by side. Jobs of a stage share all cores equally. On a cluster, a job gets
        threads by how long it would take.
        """
        claims, sharing, served = {}, Counter(job.stage for job in jobs), Counter[str]()
        for job in jobs:
            each, remainder = divmod(self._usable, sharing[job.stage])
            share = max(1, each + (served[job.stage] < remainder))
            earned = min(1 + int(job.cost.seconds // _SECONDS_THAT_EARN_A_THREAD), _MOST_CLUSTER_THREADS)
            threads = 1 if job.cost.is_serial else share if self._is_local else earned
            claims[job.log] = threads * self._given // self._usable if self._is_local else threads
            served[job.stage] += 1
        return claims

    def real(self, claimed: int) -> int:
        """The threads that a job may use, for the cores that it has claimed."""
        return -(-claimed * self._usable // self._given) if self._is_local else claimed

"""The threads, memory and time that a job asks for. docs/cluster.md states the margins."""

from math import ceil, inf
from typing import NamedTuple

from evoweight.support.cost import Cost

START_SECONDS, _START_MB = 1.0, 350
# On a cluster, two further Snakemakes wait beside each job.
_WAITING_MB = 250
_MEMORY_MARGIN, _TIME_MARGIN, _LEAST_MINUTES = 1.3, 8, 10
_MOST_CLUSTER_THREADS = 8
_SECONDS_THAT_EARN_A_THREAD = 60


def peak_mb(cost: Cost, threads: int) -> float:
    return _START_MB + cost.mb + threads * (cost.mb_a_thread + cost.decoding_mb)


def megabytes(cost: Cost, threads: int, attempt: int = 1) -> int:
    """The memory to ask for. It is doubled at each retry, as the minutes are."""
    return ceil(_WAITING_MB + peak_mb(cost, threads) * _MEMORY_MARGIN) * 2 ** (attempt - 1)


def minutes(cost: Cost, threads: int, attempt: int = 1) -> int:
    """This allows for threads that help by only half."""
    seconds = (START_SECONDS + cost.seconds) * _TIME_MARGIN / max(1, threads / 2)
    return (_LEAST_MINUTES + int(seconds // 60)) * 2 ** (attempt - 1)


class Machine(NamedTuple):
    """Snakemake believes `--cores` even on a smaller machine, and knows nothing of the machine's memory.

    So a job claims as large a share of those cores as it takes of the real cores, or of the memory.
    """

    given_cores: int = 0
    """0 stands for a cluster."""
    real_cores: int = 0
    mb: float = inf

    def claim(self, cost: Cost, place: int, jobs: int) -> int:
        """The cores of a job that has this place among so many like it, which can run side by side.

        Such jobs share all cores equally. On a cluster, a job gets threads by how long it would take.
        """
        if not self.given_cores:
            earned = min(1 + int(cost.seconds // _SECONDS_THAT_EARN_A_THREAD), _MOST_CLUSTER_THREADS)
            return self._within(cost, earned, self.mb)
        each, remainder = divmod(self.real_cores, jobs)
        threads = self._within(cost, each + (place < remainder), self.mb)
        for_memory = ceil(self.given_cores * peak_mb(cost, threads) / self.mb)
        return min(max(threads * self.given_cores // self.real_cores, for_memory), self.given_cores)

    def threads(self, cost: Cost, claimed: int) -> int:
        """The threads that a job may start, for the cores that Snakemake has given it."""
        if not self.given_cores:
            return self._within(cost, claimed, self.mb)
        share = claimed / self.given_cores
        threads = self._within(cost, ceil(claimed * self.real_cores / self.given_cores), self.mb)
        return next((count for count in range(threads, 1, -1) if peak_mb(cost, count) <= share * self.mb), 1)

    @staticmethod
    def _within(cost: Cost, threads: int, mb: float) -> int:
        fitting = (count for count in range(threads, 1, -1) if megabytes(cost, count) <= mb)
        return 1 if cost.is_serial else next(fitting, 1)


def machine_of(cores: int, most_mb: float | None) -> Machine:
    """`cores` are 0 on a cluster. `most_mb` is the user's limit for all jobs together."""
    from evoweight.support.memory import usable_megabytes
    from evoweight.support.threads import usable_threads

    if not cores:
        return Machine(mb=most_mb or inf)
    return Machine(cores, usable_threads(cores), min(most_mb or inf, usable_megabytes()))

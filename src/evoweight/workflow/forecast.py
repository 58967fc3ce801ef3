"""How far a run is, by the cost of its jobs, and how long the rest will take."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from evoweight.workflow.job import Job
from evoweight.workflow.resources import START_SECONDS

# The estimates are trusted like this many seconds of jobs that went as they said.
_TRUST, _TRUST_IN_OTHER_STAGES = 30, 3
_MOST_OF_A_RUNNING_JOB = 0.9


class Outlook(NamedTuple):
    stage: str
    """The stage of the running job with the most to do."""
    share: float
    seconds_left: float | None


class Forecast:
    """The pace of finished jobs corrects the estimates of the others. A cluster has no `cores`."""

    def __init__(
        self, jobs: Mapping[int, Job], cores: int | None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._jobs, self._cores, self._clock, self._began = jobs, cores, clock, clock()
        self._costs = {number: START_SECONDS + job.cost.seconds for number, job in jobs.items()}
        self._waiting, self._spent, self._done = (defaultdict[str, float](float) for _ in range(3))
        for number, job in jobs.items():
            self._waiting[job.stage] += self._costs[number]
        self._total, self._share = sum(self._waiting.values()), 0.0
        self._running: dict[int, float] = {}

    def started(self, number: int) -> None:
        if number in self._jobs:
            if number not in self._running:
                self._waiting[self._jobs[number].stage] -= self._costs[number]
            self._running[number] = self._clock()

    def finished(self, number: int) -> None:
        if number in self._jobs:
            # On a cluster, the jobs of a group are not announced one by one.
            if number not in self._running:
                self.started(number)
            stage = self._jobs[number].stage
            self._spent[stage] += self._core_seconds(number)
            self._done[stage] += self._costs[number]
            del self._running[number]

    def outlook(self) -> Outlook:
        running = {number: self._costs[number] * (1 - self._share_of(number)) for number in self._running}
        left = [*self._waiting.items(), *((self._jobs[n].stage, cost) for n, cost in running.items())]
        self._share = max(self._share, 1 - sum(cost for _, cost in left) / (self._total or 1))
        stage = self._jobs[max(running, key=running.__getitem__)].stage if running else ""
        if self._cores:
            return Outlook(stage, self._share, sum(c * self._pace(own) for own, c in left) / self._cores)
        passed = self._clock() - self._began
        return Outlook(stage, self._share, passed * (1 / self._share - 1) if self._share > 0.05 else None)

    def _core_seconds(self, number: int) -> float:
        return (self._clock() - self._running[number]) * self._jobs[number].threads

    def _share_of(self, number: int) -> float:
        expected = self._costs[number] * self._pace(self._jobs[number].stage)
        # A cluster's job may be waiting in the queue.
        return min(self._core_seconds(number) / expected, _MOST_OF_A_RUNNING_JOB) if self._cores else 0

    def _pace(self, stage: str) -> float:
        """Seconds of a core for each that was estimated."""
        overall = (sum(self._spent.values()) + _TRUST) / (sum(self._done.values()) + _TRUST)
        return (self._spent[stage] + _TRUST_IN_OTHER_STAGES * overall) / (
            self._done[stage] + _TRUST_IN_OTHER_STAGES
        )

"""How far a run is, by the cost of its jobs, and how long the rest will take."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from evoweight.workflow.resources import START_SECONDS
from evoweight.workflow.run_folder import JobNews

# The estimates are trusted like this many seconds of jobs that went as they said.
_TRUST, _TRUST_IN_OTHER_STAGES = 30, 3
_MOST_OF_A_RUNNING_JOB = 0.9


class Outlook(NamedTuple):
    stage: str
    """The stage of the running job with the most to do."""
    share: float
    seconds_left: float | None


class Forecast:
    """The pace of finished jobs corrects the estimates of the others. A cluster has 0 `cores`."""

    def __init__(
        self, due: Iterable[JobNews], cores: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._cores, self._clock, self._began, self._share = cores, clock, clock(), 0.0
        self._unfinished, self._starts = {job.log: job for job in due}, dict[str, float]()
        self._spent, self._done = defaultdict[str, float](float), defaultdict[str, float](float)

    def note(self, job: JobNews) -> None:
        """It has started, or started again, or ended. A forced job was not expected."""
        self._unfinished[job.log] = job
        if job.status is None or job.log not in self._starts:
            self._starts[job.log] = self._clock()
        if job.status == 0:
            self._spent[job.stage] += self._core_seconds(job)
            self._done[job.stage] += _estimate(job)
            del self._unfinished[job.log], self._starts[job.log]

    def outlook(self) -> Outlook:
        jobs = self._unfinished
        left = {log: _estimate(job) * (1 - self._share_of(job)) for log, job in jobs.items()}
        total = sum(self._done.values()) + sum(map(_estimate, jobs.values()))
        self._share = max(self._share, 1 - sum(left.values()) / total if total else 0)
        stage = jobs[max(self._starts, key=left.__getitem__)].stage if self._starts else ""
        if self._cores:
            seconds = sum(left[log] * self._pace(job.stage) for log, job in jobs.items())
            return Outlook(stage, self._share, seconds / self._cores)
        passed = self._clock() - self._began
        return Outlook(stage, self._share, passed * (1 / self._share - 1) if self._share > 0.05 else None)

    def _core_seconds(self, job: JobNews) -> float:
        return (self._clock() - self._starts[job.log]) * job.threads

    def _share_of(self, job: JobNews) -> float:
        if job.log not in self._starts:
            return 0
        return min(self._core_seconds(job) / (_estimate(job) * self._pace(job.stage)), _MOST_OF_A_RUNNING_JOB)

    def _pace(self, stage: str) -> float:
        """Seconds of a core for each that was estimated."""
        overall = (sum(self._spent.values()) + _TRUST) / (sum(self._done.values()) + _TRUST)
        return (self._spent[stage] + _TRUST_IN_OTHER_STAGES * overall) / (
            self._done[stage] + _TRUST_IN_OTHER_STAGES
        )


def _estimate(job: JobNews) -> float:
    return START_SECONDS + job.seconds


def duration(seconds: float) -> str:
    if seconds > 7200:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"

"""All that the rules ask of the plan.

A cluster's node reads the rules again. It gets the answers that the run has noted, so it needs neither the
config nor the data, and imports nothing heavy.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from evoweight.support.cost import Cost
from evoweight.workflow.resources import Machine, megabytes, minutes
from evoweight.workflow.run_folder import RunFolder


class Outline(NamedTuple):
    """What must be known to define the rules."""

    targets: dict[str, list[str]]
    batches: dict[str, list[str]]
    """By the name of its rule, the scores that one job makes."""
    figures: list[Sequence[str]]
    """What each one shows."""
    formats: list[str]
    datasets: list[str]
    from_tables: bool
    tables: list[str]
    """Those that are sure to have rows."""


class Booking(NamedTuple):
    """What one job reads."""

    recipe: str
    inputs: list[str]
    is_due: bool


class Allotment(NamedTuple):
    cores: int
    cost: Cost
    machine: Machine

    def threads(self, cores: int, attempt: int) -> int:
        """Snakemake, or the user, may have given it other `cores` than it asked for."""
        return self.machine.threads(self.cost, cores)

    def mb(self, cores: int, attempt: int) -> int:
        return megabytes(self.cost, self.threads(cores, attempt), attempt)

    def minutes(self, cores: int, attempt: int) -> int:
        return minutes(self.cost, self.threads(cores, attempt), attempt)


class NotedBookings:
    """It answers as `Schedule` did."""

    def __init__(self, file: Path) -> None:
        # The last line is empty, or is being written.
        outline, *jobs = map(json.loads, file.read_bytes().split(b"\n")[:-1])
        self.outline = Outline(*outline)
        self._jobs = {output: job for outputs, *job in jobs for output in outputs}

    @classmethod
    def under(cls, root: Path) -> "NotedBookings | None":
        """None unless this process is a job of a run."""
        run = RunFolder.current()
        is_job = run and run != RunFolder.of(os.getpid()) and run.bookings(root).exists()
        return cls(run.bookings(root)) if run and is_job else None

    def booking(self, output: str) -> Booking:
        return Booking(*self._jobs[output][0])

    def allotment(self, output: str) -> Allotment:
        cores, cost, machine = self._jobs[output][1]
        return Allotment(cores, Cost(**cost), Machine(*machine))

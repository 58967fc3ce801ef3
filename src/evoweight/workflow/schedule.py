"""The plan's steps as Snakemake's jobs: which of them are due, and the recipe file that each one reads.

A recipe is named by its digest, so another config never changes one that a run is using. It is an input of
its job. If the job is due, the recipe is newer than the results, and Snakemake therefore runs the job.
"""

import json
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path

import xxhash

from evoweight.support import checksums
from evoweight.support.cost import Cost
from evoweight.support.errors import InputError, exit_on_bad_input
from evoweight.support.full_disk import exit_if_disk_is_full
from evoweight.support.storage import replacing
from evoweight.workflow import paths
from evoweight.workflow.bookings import Allotment, Booking
from evoweight.workflow.plan import Plan
from evoweight.workflow.resources import Machine
from evoweight.workflow.run_folder import JobNews, speaking
from evoweight.workflow.staleness import is_current, remembering_checksums
from evoweight.workflow.step import Step, plain

_PYTHONS_LIBRARIES = (f"{sys.prefix}/lib", f"{sys.base_prefix}/lib")


@dataclass(eq=False)
class Job:
    planned: Sequence[Step]
    """With their paths as the rules name them."""
    root: Path

    @cached_property
    def steps(self) -> list[Step]:
        return [step.under(self.root) for step in self.planned]

    @property
    def stage(self) -> str:
        return self.planned[0].stage

    @property
    def log(self) -> Path:
        if self.is_batch:
            return self.root / f"logs/score/{self.planned[0].batch}.log"
        return self.root / paths.log_of(self.stage, self.planned[0].output)

    @property
    def is_batch(self) -> bool:
        """Such a job has a rule to itself."""
        return self.stage == "score" and len(self.planned) > 1

    @cached_property
    def outputs(self) -> list[str]:
        return [str(file) for step in self.planned for file in step.output_files]

    @cached_property
    def inputs(self) -> list[str]:
        files = dict.fromkeys(str(file) for step in self.planned for file in step.input_files)
        return [file for file in files if file not in self.outputs]

    @cached_property
    def cost(self) -> Cost:
        return Cost.of_steps([step.cost for step in self.planned])

    @property
    def news(self) -> JobNews:
        return JobNews(self.planned[0].name, self.stage, str(self.log), self.cost.seconds)

    def write_recipe(self, is_due: bool) -> str:
        """Return its path as the rules name it."""
        digest = xxhash.xxh3_64_hexdigest("".join(step.recipe["recipe"] for step in self.steps).encode())
        # Snakemake lists a folder only once, so each recipe needs a folder that is new to it.
        file = self.root / (name := f"{paths.RECIPES}/{digest}/{self.stage}.json")
        results = [
            result for step in self.steps for result in step.output_files if is_due and result.exists()
        ]
        recipe = {
            "steps": self.steps,
            # A user's descriptor is found where the plan found it. Libraries come from the job's Python.
            "import_path": [folder for folder in sys.path if not folder.startswith(_PYTHONS_LIBRARIES)],
            # Snakemake passes over a newer input whose content it knows, even if the result is damaged.
            "replaces": checksums.stamp(*results),
        }
        content = json.dumps(plain(recipe)).encode()
        if not file.exists() or file.read_bytes() != content:
            with replacing(file, is_durable=False) as scratch:
                scratch.write_bytes(content)
        if is_due:
            os.utime(file)
            if file.stat().st_mtime <= (oldest := min((r.stat().st_mtime for r in results), default=0)):
                os.utime(file, (time.time(), oldest + 0.001))
        return name


class Schedule:
    def __init__(self, plan: Plan, root: Path, machine: Machine, notes: Path) -> None:
        """`notes` is the file from which a cluster's node reads what this has answered."""
        self.plan, self.root, self.machine, self._notes = plan, root, machine, notes
        batches = defaultdict(list)
        for step in plan.steps:
            batches[step.batch or step.output].append(step)
        jobs = [Job(steps, root) for steps in batches.values()]
        self._makers = {file: job for job in jobs for file in job.outputs}
        self.outline = plan.outline({job.planned[0].batch: job.outputs for job in jobs if job.is_batch})
        self.booked: dict[Job, Booking] = {}
        """The jobs that Snakemake has asked about, which are those that its targets need."""
        self._allotments: dict[Job, Allotment] = {}
        self.wanted = self.needed_for(self.outline.targets["all"])
        self._depth = cache(lambda job: max(map(self._depth, self._before(job)), default=0) + 1)
        self.judge()
        self._note(self.outline)

    def judge(self) -> None:
        """A job is due if one of its results is stale, or if a job before it is due."""
        with remembering_checksums() as read:
            self.is_due = cache(
                lambda job: (
                    any(map(self.is_due, self._before(job)))
                    or not all(is_current(step, read) for step in job.steps)
                )
            )
            self.due = list(filter(self.is_due, self.wanted))

    def needed_for(self, files: Iterable[str]) -> list[Job]:
        """The jobs that lead to these files, each after those that it needs."""
        ordered: dict[Job, None] = {}

        def visit(job: Job) -> None:
            if job not in ordered:
                for earlier in self._before(job):
                    visit(earlier)
                ordered[job] = None

        for file in files:
            visit(self._makers[file])
        return list(ordered)

    def maker(self, file: str) -> Job:
        if file not in self._makers:
            raise InputError(f"{file}: this study has no such result. See its config, and docs/outputs.md.")
        return self._makers[file]

    def booking(self, output: str) -> Booking:
        with speaking(), exit_on_bad_input(), exit_if_disk_is_full():
            if (job := self.maker(output)) not in self.booked:
                self.booked[job] = Booking(job.write_recipe(self.is_due(job)), job.inputs, self.is_due(job))
        return self.booked[job]

    def allotment(self, output: str) -> Allotment:
        if (job := self._makers[output]) not in self._allotments:
            alike = [other for other in self.booked if self._likeness(other) == self._likeness(job)]
            for place, other in enumerate(alike):
                cores = self.machine.claim(other.cost, place, len(alike))
                self._allotments[other] = Allotment(cores, other.cost, self.machine)
                self._note([other.outputs, self.booked[other], [cores, asdict(other.cost), self.machine]])
        return self._allotments[job]

    def _likeness(self, job: Job) -> tuple[str, int, bool]:
        """Jobs that agree in this can run side by side. One that is not due runs only if it is forced."""
        return job.stage, self._depth(job), self.is_due(job)

    def _before(self, job: Job) -> list[Job]:
        return list(dict.fromkeys(self._makers[file] for file in job.inputs if file in self._makers))

    @exit_if_disk_is_full()
    def _note(self, answer: object) -> None:
        with self._notes.open("a", encoding="utf-8") as file:
            print(json.dumps(answer), file=file)

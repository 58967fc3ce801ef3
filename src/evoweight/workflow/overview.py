"""The texts of the targets `estimate` and `progress`, from the jobs of the whole study."""

import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from evoweight.workflow.job import Job
from evoweight.workflow.resources import START_SECONDS, peak_mb

Jobs = Sequence[tuple[Job, bool]]
"""Each with whether it is still to do."""


def estimate(jobs: Jobs, cores: int) -> str:
    by_stage, rows = defaultdict(list), []
    for job in (job for job, to_do in jobs if to_do):
        by_stage[job.stage].append((START_SECONDS + job.cost.seconds, peak_mb(job.cost, 1), job.cost.disk_mb))
    for stage, costs in by_stage.items():
        times, peaks, sizes = zip(*costs, strict=True)
        rows.append(
            [stage, len(costs), duration(sum(times)), f"{max(peaks) / 1000:.1f} GB", f"{sum(sizes):.0f} MB"]
        )
    times, peaks, sizes = zip(
        (0, 0, 0), *(cost for costs in by_stage.values() for cost in costs), strict=True
    )
    memory = sum(sorted(peaks)[-cores:]) / 1000
    header = ["rule", "jobs to do", "core time", "memory a job", "disk"]
    return (
        f"{tabulate(rows, header, disable_numparse=True)}\n\n"
        f"About {duration(sum(times))} of core time, and {sum(sizes) / 1000:.1f} GB of disk.\n"
        f"On {cores} core(s): {duration(sum(times) / cores)} at best, within {memory:.1f} GB.\n"
        "Times may be off by a factor of 3."
    )


def progress(jobs: Jobs) -> str:
    names = ["dataset", "features", "fold", "method", "preset", "seed"]
    rows = [
        [*map(job.params["key"].get, names), _state(job) if to_do else "done"]
        for job, to_do in jobs
        if job.stage == "search_formula"
    ]
    return tabulate(rows, [*names, ""], disable_numparse=True)


def _state(search: Job) -> str:
    log, checkpoint = Path(search.log), search.output.with_suffix(".checkpoint")
    if not (checkpoint.exists() and log.exists()):
        return "waiting"
    last = (log.read_text(encoding="utf-8").splitlines() or ["starting"])[-1]
    return f"{last} (last step {duration(time.time() - checkpoint.stat().st_mtime)} ago)"


def duration(seconds: float) -> str:
    if seconds > 7200:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"

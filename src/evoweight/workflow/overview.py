"""The texts of the targets `estimate` and `progress`, from the jobs of the whole study."""

import time
from collections import defaultdict

from tabulate import tabulate

from evoweight.workflow.forecast import duration
from evoweight.workflow.resources import START_SECONDS, peak_mb
from evoweight.workflow.schedule import Job, Schedule


def estimate(schedule: Schedule) -> str:
    by_stage, rows, cores = defaultdict(list), [], schedule.machine.given_cores or 1
    for job in schedule.due:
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


def progress(schedule: Schedule) -> str:
    names = ["dataset", "features", "fold", "method", "preset", "seed"]
    rows = [
        [*map(job.steps[0].params["key"].get, names), _state(job) if schedule.is_due(job) else "done"]
        for job in schedule.wanted
        if job.stage == "search_formula"
    ]
    return tabulate(rows, [*names, ""], disable_numparse=True)


def _state(search: Job) -> str:
    log, checkpoint = search.log, search.steps[0].output.with_suffix(".checkpoint")
    if not (checkpoint.exists() and log.exists()):
        return "waiting"
    last = (log.read_text(encoding="utf-8").splitlines() or ["starting"])[-1]
    return f"{last} (last step {duration(time.time() - checkpoint.stat().st_mtime)} ago)"

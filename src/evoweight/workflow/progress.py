"""What a quiet run shows: its size, one bar or a few plain lines, and why a job has failed."""

import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from threading import Lock
from typing import Any

from evoweight.workflow import job_log, paths
from evoweight.workflow.forecast import Forecast, Outlook
from evoweight.workflow.job import Job
from evoweight.workflow.overview import duration

_DOING = {
    "split": "Splitting the samples",
    "sample_descriptors": "Describing samples",
    "learn_vocabulary": "Learning words",
    "count_shard": "Counting words",
    "gather_features": "Gathering features",
    "search_formula": "Searching formulas",
    "score": "Scoring",
    "save_model": "Saving models",
    "explain": "Explaining",
    "tabulate": "Making tables",
    "figures": "Drawing figures",
}
_PLAIN_STEPS, _MOST_SHOWN = 6, 5
_WARNING = "warning: "


class Progress:
    """Jobs are known by Snakemake's numbers. Their news comes from another thread."""

    def __init__(self) -> None:
        self.has_started = False
        self._jobs: Mapping[int, Job] = {}
        self._lock, self._display, self._forecast = Lock(), ExitStack(), Forecast({}, None)
        self._stage, self._next_step, self._is_plain = "Starting", 1, False
        self._finished, self._failed = list[Job](), dict[int, Job]()

    def start(self, jobs: Mapping[int, Job], cores: int | None, size: str, understood: str = "") -> None:
        self.has_started, self._jobs, self._forecast = True, jobs, Forecast(jobs, cores)
        if not any(job.outputs for job in jobs.values()):
            return
        alone = Forecast(jobs, cores or 1).outlook().seconds_left or 0
        where = f"on {cores} core(s)" if cores else "of core time"
        _say(f"{size}{len(jobs)} job(s): roughly {duration(max(1, alone))} {where}.\n{understood}".rstrip())
        self._is_plain = not sys.stderr.isatty()
        if not self._is_plain:
            from rich.console import Console
            from rich.live import Live

            live = Live(
                console=Console(stderr=True), get_renderable=self._bar, transient=True, refresh_per_second=2
            )
            self._display.enter_context(live)

    def stop(self) -> None:
        self._is_plain = False
        self._display.close()

    def started(self, number: int) -> None:
        with self._lock:
            self._forecast.started(number)
        if self._is_plain and (now := self._outlook()).share >= self._next_step / _PLAIN_STEPS:
            self._next_step = int(now.share * _PLAIN_STEPS) + 1
            if now.share < 0.95:
                _say(f"{now.stage}: {_state(now)}")

    def finished(self, number: int) -> None:
        with self._lock:
            self._forecast.finished(number)
        self._failed.pop(number, None)
        self._finished += [self._jobs[number]] if number in self._jobs else []

    def failed(self, number: int) -> None:
        if number in self._jobs:
            self._failed[number] = self._jobs[number]

    def close(self) -> bool:
        """Say what no summary has said. True if that was of a job that has failed."""
        self.stop()
        if not any(job.stage == "figures" for job in self._finished):
            lines = (line for job in self._finished for line in _log_of(job))
            _say_some(list(dict.fromkeys(line for line in lines if line.startswith(_WARNING))))
        _say_some(list(map(_failure, self._failed.values())))
        return bool(self._failed)

    def _outlook(self) -> Outlook:
        with self._lock:
            now = self._forecast.outlook()
        self._stage = _DOING.get(now.stage, self._stage)
        return now._replace(stage=self._stage)

    def _bar(self) -> Any:
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        now, line = self._outlook(), Table.grid(padding=(0, 2))
        line.add_row(
            now.stage.ljust(max(map(len, _DOING.values()))), ProgressBar(1, now.share, 24), _state(now)
        )
        return line


def _state(now: Outlook) -> str:
    left = "" if now.seconds_left is None else f", about {duration(max(1, now.seconds_left))} left"
    return f"{int(100 * now.share)}%{left}"


def _log_of(job: Job) -> list[str]:
    return job_log.lines_of(Path(job.log))


def _failure(job: Job) -> str:
    where = f"Its log: {Path(job.log).absolute()}"
    # Bad input has been named already.
    if paths.error_file(job.log).exists():
        return where
    return f"error: {job.name} failed: {(_log_of(job) or ['it left no message'])[-1]}\n{where}"


def _say_some(texts: list[str]) -> None:
    more = [f"... and {len(texts) - _MOST_SHOWN} more; see {Path('logs').absolute()}"]
    for text in texts[:_MOST_SHOWN] + more * (len(texts) > _MOST_SHOWN):
        _say(text)


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)

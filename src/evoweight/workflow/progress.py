"""What a quiet run shows: its size, one bar or a few plain lines, and why a job has failed."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from threading import Event, Thread
from typing import IO, Any, Self

from evoweight.workflow import paths
from evoweight.workflow.forecast import Forecast, Outlook, duration
from evoweight.workflow.run_folder import JobNews, RunFolder

_DOING = {
    "split": "Splitting the samples",
    "sample_descriptors": "Describing samples",
    "learn_vocabulary": "Learning words",
    "count_shard": "Counting words",
    "gather_features": "Gathering features",
    "search_formula": "Searching formulas",
    "pose_ridge": "Fitting to all rows",
    "ridge_pass": "Fitting to all rows",
    "score": "Scoring",
    "save_model": "Saving models",
    "score_tiles": "Scoring tiles",
    "draw_map": "Drawing maps",
    "explain": "Explaining",
    "answer_unlabelled": "Predicting",
    "tabulate": "Making tables",
    "figures": "Drawing figures",
}
_PLAIN_STEPS, _MOST_SHOWN, _SECONDS_BETWEEN_LOOKS = 6, 5, 0.25
_UNHEARD = "it was ended by a signal, as happens when memory runs out"


class Progress:
    """While it is entered, a thread follows what the run and its jobs write to the run's folder."""

    def __init__(self, run: RunFolder, screen: IO[str], is_shown: bool, on_start: Callable[[], None]) -> None:
        self._run, self._screen, self._is_shown, self._on_start = run, screen, is_shown, on_start
        self._folder = run.path.parents[len(paths.RUNS.parts)]
        self.has_started = self.has_spoken = False
        self._jobs, self._dates = dict[str, JobNews](), dict[Path, int]()
        self._forecast, self._stage, self._next_line = Forecast([], 0), "Starting", 1
        self._display, self._has_ended = ExitStack(), Event()
        self._live: Any = None
        self._thread = Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        self._messages = self._display.enter_context(self._run.messages.open(encoding="utf-8"))
        self._thread.start()
        return self

    def __exit__(self, *raised: object) -> None:
        self._has_ended.set()
        self._thread.join()
        with self._display:
            self._look()
        self._live = None
        if self._is_shown:
            # A summary has the warnings too.
            if not any(job.stage == "figures" and job.status == 0 for job in self._jobs.values()):
                self._say_some([f"warning: {text}" for job in self._jobs.values() for text in job.warnings])
            self._say_some(list(map(self._failure, self.failed)))

    @property
    def failed(self) -> list[JobNews]:
        return [job for job in self._jobs.values() if job.status != 0]

    def _follow(self) -> None:
        while not self._has_ended.wait(_SECONDS_BETWEEN_LOOKS):
            self._look()
            if self.has_started and self._is_shown:
                self._show(self._forecast.outlook())

    def _look(self) -> None:
        is_starting = not self.has_started and self._run.start.exists()
        if text := self._messages.read():
            self.has_spoken = True
            self._say(text.removesuffix("\n"))
        if is_starting:
            self._start(*json.loads(self._run.start.read_bytes()))
        for job in self._run.news(self._dates) if self.has_started else ():
            self._jobs[job.log] = job
            self._forecast.note(job)

    def _start(self, jobs: list[list[Any]], cores: int, size: str, understood: str) -> None:
        self.has_started, due = True, [JobNews(*job) for job in jobs]
        self._on_start()
        self._forecast = Forecast(due, cores)
        if self._is_shown and due:
            alone = duration(max(1, Forecast(due, cores or 1).outlook().seconds_left or 0))
            where = f"on {cores} core(s)" if cores else "of core time"
            self._say(f"{size}{len(due)} job(s): roughly {alone} {where}.\n{understood}".rstrip())
        if self._is_shown and self._screen.isatty():
            from rich.console import Console
            from rich.live import Live

            options: dict[str, Any] = {"auto_refresh": False, "transient": True, "redirect_stderr": False}
            self._live = self._display.enter_context(Live(console=Console(file=self._screen), **options))

    def _show(self, now: Outlook) -> None:
        self._stage = _DOING.get(now.stage, self._stage)
        left = "" if now.seconds_left is None else f", about {duration(max(1, now.seconds_left))} left"
        state = f"{int(100 * now.share)}%{left}"
        if self._live:
            from rich.progress_bar import ProgressBar
            from rich.table import Table

            line = Table.grid(padding=(0, 2))
            line.add_row(
                self._stage.ljust(max(map(len, _DOING.values()))), ProgressBar(1, now.share, 24), state
            )
            self._live.update(line, refresh=True)
        elif self._next_line / _PLAIN_STEPS <= now.share < 0.95:
            self._next_line = int(now.share * _PLAIN_STEPS) + 1
            self._say(f"{self._stage}: {state}")

    def _failure(self, job: JobNews) -> str:
        where = f"Its log: {self._folder / job.log}"
        # Bad input has been named already.
        return where if job.is_refusal else f"error: {job.name} failed: {job.error or _UNHEARD}\n{where}"

    def _say_some(self, texts: list[str]) -> None:
        texts = list(dict.fromkeys(texts))
        more = [f"... and {len(texts) - _MOST_SHOWN} more; see {self._folder / 'logs'}"]
        for text in texts[:_MOST_SHOWN] + more * (len(texts) > _MOST_SHOWN):
            self._say(text)

    def _say(self, text: str) -> None:
        if self._live:
            self._live.console.out(text, highlight=False)
        else:
            print(text, file=self._screen)

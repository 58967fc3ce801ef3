"""Runs one job: it reads the recipe, calls the stages, keeps the log, and gives the exit status."""

import argparse
import gc
import json
import logging
import sys
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from evoweight.support.errors import BAD_INPUT_STATUS, DamagedError, DataWarning, InputError
from evoweight.support.full_disk import full_disk_message, is_full_disk
from evoweight.support.threads import usable_threads
from evoweight.workflow import job_log, paths
from evoweight.workflow.results_folder import ResultsFolder
from evoweight.workflow.run_folder import JobNews, RunFolder, speaking
from evoweight.workflow.staleness import is_current
from evoweight.workflow.step import Step, log

_SECONDS_BETWEEN_PROGRESS = 15
_adapter = cache(TypeAdapter)


class _Throttle(logging.Filter):
    """Lets warnings through, and now and then a line of progress."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def filter(self, record: logging.LogRecord) -> bool:
        due = time.monotonic() - self._last >= _SECONDS_BETWEEN_PROGRESS
        if due:
            self._last = time.monotonic()
        return due or record.levelno > logging.INFO


def _keep_log(name: str, file: logging.Handler) -> None:
    console = logging.StreamHandler()
    console.addFilter(_Throttle())
    console.setFormatter(logging.Formatter(f"[{name}] %(message)s"))
    log.handlers, log.propagate = [file, console], False
    log.setLevel(logging.INFO)


def _run(step: Step, stage: Callable[..., None]) -> None:
    def show(message: Warning | str, category: type[Warning], file: str, line: int, *_: Any) -> None:
        if isinstance(message, DataWarning):
            return step.warn(message.notice)
        log.warning("%s", warnings.formatwarning(message, category, file, line).strip())

    warnings.showwarning = show  # type: ignore[assignment]
    # An earlier step may have given the same warning.
    warnings.simplefilter("always", DataWarning)
    types = get_type_hints(stage)
    stage(step, **{name: _adapter(types[name]).validate_python(v) for name, v in step.params.items()})


def _run_all(steps: Sequence[Step], stages: Mapping[str, Callable[..., None]]) -> None:
    """Of several steps, those that are current are passed over. If all are, the job was forced."""
    ResultsFolder(steps[0].root).make_way([step.output for step in steps if not step.record])
    is_forced = len(steps) == 1 or all(map(is_current, steps))
    for step in steps:
        if is_forced or not is_current(step):
            log.info("making %s", step.output)
            _run(step, stages[step.stage])


def _outcome(steps: Sequence[Step], stages: Sequence[str]) -> tuple[int, str]:
    """The exit status, and what has gone wrong."""
    try:
        with speaking():
            used = {step.stage for step in steps}.intersection(stages)
            _run_all(steps, {name: import_module(f"{__package__}.{name}").main for name in used})
    except InputError as error:
        if isinstance(error, DamagedError) and any(error.path in step.input_files for step in steps):
            # The plan took it for whole, since a failing disk changes no date.
            paths.VERIFIED.unlink(missing_ok=True)
            return BAD_INPUT_STATUS, f"{error}. The next run makes it again."
        return BAD_INPUT_STATUS, str(error)
    except KeyboardInterrupt:
        return 1, "it was interrupted"
    except Exception as error:
        if isinstance(error, OSError) and is_full_disk(error):
            return 1, full_disk_message(error.strerror)
        log.exception("failed")
        return 1, f"{type(error).__name__}: {error}"
    return 0, ""


def main() -> int:
    parser = argparse.ArgumentParser(description="Run one job of the workflow.")
    parser.add_argument("stages", nargs="+", help="the modules beside this one that the job's steps call")
    parser.add_argument("--recipe", type=Path, required=True, help="each step's params and files")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", type=Path, required=True)
    arguments = parser.parse_args()
    # Imports make many objects and no garbage.
    gc.set_threshold(200_000)
    recipe = json.loads(arguments.recipe.read_bytes())
    sys.path += [folder for folder in recipe["import_path"] if folder not in sys.path]
    steps, threads = _adapter(list[Step]).validate_python(recipe["steps"]), usable_threads(arguments.threads)
    for step in steps:
        step.threads = threads
    seconds = sum(step.cost.seconds for step in steps)
    news, run = (
        JobNews(steps[0].name, steps[0].stage, str(arguments.log), seconds, threads),
        RunFolder.current(),
    )
    if run:
        run.tell(news)
    # On a full disk, each line of the log would otherwise print a traceback.
    logging.raiseExceptions = False
    with job_log.log_file(arguments.log) as file:
        _keep_log(news.name, file)
        status, error = _outcome(steps, arguments.stages)
        if status:
            log.error("error: %s", error)
    if run:
        run.tell(
            news._replace(
                status=status, error=error, warnings=tuple(str(w) for s in steps for w in s.warnings)
            )
        )
    # Python's exit would search every imported module for garbage once more.
    gc.freeze()
    return status


sys.exit(main())

"""Runs one job: it reads the job's description, keeps its log, and sets its exit status."""

import argparse
import gc
import json
import logging
import sys
import time
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from evoweight.support.errors import BAD_INPUT_STATUS, DataWarning, InputError
from evoweight.support.threads import usable_threads
from evoweight.workflow import paths
from evoweight.workflow.job import Job, log

_SECONDS_BETWEEN_PROGRESS = 15


class _Throttle(logging.Filter):
    """Lets warnings through, and now and then a line of progress."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def filter(self, record: logging.LogRecord) -> bool:
        due = time.monotonic() - self._last >= _SECONDS_BETWEEN_PROGRESS
        if due:
            self._last = time.monotonic()
        return due or record.levelno > logging.INFO


def _keep_log(job: Job) -> None:
    console = logging.StreamHandler()
    console.addFilter(_Throttle())
    console.setFormatter(logging.Formatter(f"[{job.name}] %(message)s"))
    Path(job.log).parent.mkdir(parents=True, exist_ok=True)
    log.handlers = [logging.FileHandler(job.log, "w", encoding="utf-8", errors="replace"), console]
    log.setLevel(logging.INFO)
    show_others = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *where: Any) -> None:
        job.warn(message) if category is DataWarning else show_others(message, category, *where)

    warnings.showwarning = show  # type: ignore[assignment]


def main() -> int:
    parser = argparse.ArgumentParser(description="Run one job of the workflow.")
    parser.add_argument("stage")
    parser.add_argument("--log", required=True)
    arguments = parser.parse_args()
    frozen = json.loads(paths.job_file(arguments.log).read_bytes())
    job = TypeAdapter(Job).validate_python(frozen["job"])
    job.threads, sys.path = usable_threads(job.threads), sys.path + frozen["import_path"]
    _keep_log(job)
    try:
        stage = import_module(f"evoweight.workflow.stages.{arguments.stage}").main
        types = get_type_hints(stage)
        stage(job, **{name: TypeAdapter(types[name]).validate_python(v) for name, v in job.params.items()})
    except InputError as error:
        log.error("error: %s", error)
        paths.job_file(job.log).with_suffix(".error").write_text(
            f"{error}\n(in {job.name})", "utf-8", "replace"
        )
        return BAD_INPUT_STATUS
    except Exception:
        log.exception("failed")
        return 1
    # Python's exit would search every imported module for garbage once more.
    gc.freeze()
    return 0


sys.exit(main())

"""Runs one job, or job after job: it reads the description, keeps the log, and gives the exit status."""

import argparse
import gc
import json
import logging
import sys
import tempfile
import time
import warnings
from contextlib import nullcontext, suppress
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from evoweight.support.errors import BAD_INPUT_STATUS, DamagedError, DataWarning, InputError
from evoweight.support.full_disk import full_disk_message, is_full_disk
from evoweight.support.threads import usable_threads
from evoweight.workflow import job_log, paths
from evoweight.workflow.job import Job, log
from evoweight.workflow.own_files import keeping_ledger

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


def _keep_log(job: Job, file: logging.Handler) -> None:
    console = logging.StreamHandler()
    console.addFilter(_Throttle())
    console.setFormatter(logging.Formatter(f"[{job.name}] %(message)s"))
    log.handlers, log.propagate = [file] if job.is_quiet else [file, console], False
    log.setLevel(logging.INFO)

    def show(message: Warning | str, category: type[Warning], file: str, line: int, *_: Any) -> None:
        if category is DataWarning:
            return job.warn(message)
        log.warning("%s", warnings.formatwarning(message, category, file, line).strip())

    warnings.showwarning = show  # type: ignore[assignment]
    # An earlier job of this process may have given the same warning.
    warnings.simplefilter("always", DataWarning)


def _run(log_file: str) -> int:
    frozen = json.loads(paths.job_file(log_file).read_bytes())
    job = _adapter(Job).validate_python(frozen["job"])
    job.threads = usable_threads(job.threads)
    sys.path += [folder for folder in frozen["import_path"] if folder not in sys.path]
    with job_log.log_file(Path(job.log)) as file:
        _keep_log(job, file)
        try:
            stage = import_module(f"evoweight.workflow.stages.{job.stage}").main
            types = get_type_hints(stage)
            params = {name: _adapter(types[name]).validate_python(v) for name, v in job.params.items()}
            with keeping_ledger(job.output, job.output_files) if job.has_record else nullcontext():
                stage(job, **params)
        except InputError as error:
            advice = ""
            if isinstance(error, DamagedError) and error.path in job.input_files:
                # The plan took it for whole, since a failing disk changes no date.
                paths.VERIFIED.unlink(missing_ok=True)
                advice = ". The next run makes it again."
            log.error("error: %s", error)
            paths.error_file(job.log).write_text(f"{error}{advice}\n(in {job.name})", "utf-8", "replace")
            return BAD_INPUT_STATUS
        except KeyboardInterrupt:
            log.error("it was interrupted")
            raise
        except Exception as error:
            if isinstance(error, OSError) and is_full_disk(error):
                log.error("%s", full_disk_message(error.strerror))
            else:
                log.exception("failed")
            return 1
    return 0


def _serve(connection: Connection) -> int:
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            log_file, tempfile.tempdir = connection.recv()
            status = _run(log_file)
            # The job's caches are freed. What stays is of modules, and need not be searched again.
            gc.collect()
            gc.freeze()
            connection.send(status)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description="Run jobs of the workflow.")
    parser.add_argument("stage", nargs="?", help="only shown; the job's description names it")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--log", help="that of the one job")
    source.add_argument("--pipe", type=int, help="the descriptor over which jobs come")
    arguments = parser.parse_args()
    # On a full disk, each line of the log would otherwise print a traceback.
    logging.raiseExceptions = False
    status = _run(arguments.log) if arguments.log else _serve(Connection(arguments.pipe))
    # Python's exit would search every imported module for garbage once more.
    gc.freeze()
    return status


sys.exit(main())

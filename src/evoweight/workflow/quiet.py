"""Runs Snakemake in this process, with a logger plugin that shows progress in place of its own output."""

import logging
import sys
from collections.abc import Callable, Sequence
from contextlib import chdir, redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

from snakemake.cli import args_to_api, parse_args
from snakemake.exceptions import print_exception
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from evoweight.support.errors import BAD_INPUT_STATUS
from evoweight.workflow.closing import closing_lines
from evoweight.workflow.engine import LOGGER
from evoweight.workflow.progress import Progress

_NOTHING_TO_DO = "Nothing to be done"


class LogHandler(LogHandlerBase):
    """Snakemake keeps its own log file, and takes the screen whenever this does not."""

    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.progress = Progress() if self.writes_to_stream else None
        self._held: list[logging.LogRecord] = []
        self._logs = ""

    @property
    def writes_to_stream(self) -> bool:
        asked = self.common_settings
        return not (asked.dryrun or asked.verbose or asked.printshellcmds)

    def filter(self, record: logging.LogRecord) -> bool:
        return True

    def emit(self, record: logging.LogRecord) -> None:
        if not (progress := self.progress):
            return
        fields = vars(record)
        if (event := fields.get("event")) == LogEvent.JOB_INFO:
            progress.started(fields["jobid"])
        elif event == LogEvent.JOB_FINISHED:
            progress.finished(fields["job_id"])
        elif event == LogEvent.JOB_ERROR:
            progress.failed(fields["jobid"])
        if record.getMessage().startswith("Complete log"):
            self._logs = record.getMessage()
        elif record.levelno >= logging.ERROR or not (progress.has_started or event):
            self._held.append(record)

    def close(self) -> None:
        """A run that never started was refused, had nothing to do, or was asked for something else."""
        progress, self.progress = self.progress, None
        if not progress:
            return
        errors = [record for record in self._held if record.levelno >= logging.ERROR]
        shown = [] if progress.close() else errors
        if not (progress.has_started or errors):
            shown = [own for own in self._held if own.getMessage().startswith(_NOTHING_TO_DO)] or self._held
        for text in filter(None, (*map(self.format, shown), self._logs if errors else "")):
            print(text, file=sys.stderr)
        super().close()


def run(
    arguments: Sequence[str], is_verbose: bool = False, on_accepted: Callable[[], None] | None = None
) -> int:
    """The exit status. `on_accepted` is called when a real run makes a result, or finds all up to date."""

    def watch(record: logging.LogRecord) -> bool:
        makes_result = getattr(record, "event", None) == LogEvent.JOB_INFO and vars(record)["output"]
        is_accepted = makes_result or record.getMessage().startswith(_NOTHING_TO_DO)
        if on_accepted and is_accepted and not (parsed.dryrun or parsed.executor == "dryrun"):
            on_accepted()
        return True

    # On a full disk, each line of Snakemake's log would otherwise print a traceback.
    logging.raiseExceptions = False
    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_evoweight", sys.modules[__name__])
    try:
        parser, parsed = _parsed([*(() if is_verbose else ("--logger", "evoweight")), *arguments])
        logging.getLogger(LOGGER).addFilter(watch)
        with chdir(Path.cwd()):
            return 0 if args_to_api(parsed, parser) else 1
    except SystemExit as end:
        return end.code if end.code in (0, BAD_INPUT_STATUS) else 1
    except Exception as error:
        print_exception(error)
        return 1
    finally:
        logging.getLogger(LOGGER).removeFilter(watch)


def _parsed(arguments: list[str]) -> tuple[Any, Any]:
    """Snakemake names its profiles before any logger is there."""
    try:
        with redirect_stderr(said := StringIO()):
            return parse_args(arguments)
    finally:
        sys.stderr.writelines(
            line for line in said.getvalue().splitlines(True) if not line.startswith("Using ")
        )


if __name__ == "__main__":
    status = run(sys.argv[1:])
    print("" if status else closing_lines(Path(), since=0), end="")
    sys.exit(status)

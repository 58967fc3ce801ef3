"""Runs the command `snakemake`, and shows its progress in place of its own output."""

import os
import runpy
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from evoweight.support.errors import BAD_INPUT_STATUS
from evoweight.workflow.closing import closing_lines, summary
from evoweight.workflow.progress import Progress
from evoweight.workflow.run_folder import RunFolder

_ASKING_FOR_OUTPUT = {"--verbose", "--printshellcmds", "-p"}


def run(
    arguments: Sequence[str],
    folder: Path,
    is_verbose: bool = False,
    on_start: Callable[[], None] = lambda: None,
    is_plain: bool = False,
) -> int:
    """The exit status. `folder` is where Snakemake works, and `on_start` is called once it starts jobs.

    With `is_plain`, the arguments ask for all results and for nothing else.
    """
    is_verbose |= not _ASKING_FOR_OUTPUT.isdisjoint(arguments)
    run, started = RunFolder.of(os.getpid(), folder.absolute()), time.time()
    _unlock_after_kill(arguments, run)
    run.path.mkdir(parents=True, exist_ok=True)
    run.messages.touch()
    with (
        os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace") as screen,
        TemporaryFile() as output,
    ):
        try:
            with (
                Progress(run, screen, not is_verbose, on_start) as progress,
                nullcontext() if is_verbose else _errors_going_to(output),
            ):
                status = _snakemake(arguments)
        finally:
            shutil.rmtree(run.path, ignore_errors=True)
        is_explained = progress.failed or (status == BAD_INPUT_STATUS and progress.has_spoken)
        if is_plain and not status and not progress.has_started:
            print("Nothing to be done: all results are up to date.", file=screen)
        elif not (is_explained or (progress.has_started and not status)):
            # Snakemake has refused the run, or was asked for something else.
            output.seek(0)
            screen.write(output.read().decode(errors="replace"))
    print(summary(folder, started, is_brief=not is_verbose), end="", flush=True)
    return status


def _snakemake(arguments: Sequence[str]) -> int:
    """In this process, so that a signal reaches it."""
    theirs, sys.argv = sys.argv, ["snakemake", *arguments]
    try:
        with chdir(Path.cwd()):
            runpy.run_module("snakemake", run_name="__main__")
    except SystemExit as end:
        return int(end.code or 0) if end.code in (None, 0, BAD_INPUT_STATUS) else 1
    finally:
        sys.argv = theirs
    return 0


@contextmanager
def _errors_going_to(file: IO[bytes]) -> Iterator[None]:
    """This takes in the standard error of jobs too."""
    screen = os.dup(2)
    os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        sys.stderr.flush()
        os.dup2(screen, 2)
        os.close(screen)


def _unlock_after_kill(arguments: Sequence[str], ours: RunFolder) -> None:
    """Only a killed run leaves its folder, and it leaves Snakemake's lock too."""
    # In a container, this run may have the number of the killed one.
    runs = ours.others() + [ours] * ours.path.exists()
    if runs and not any(run.may_be_alive for run in ours.others()):
        command = [sys.executable, "-m", "snakemake", "--unlock", *arguments]
        if not subprocess.run(command, capture_output=True, check=False).returncode:
            for run in runs:
                shutil.rmtree(run.path, ignore_errors=True)


if __name__ == "__main__":
    status = run(sys.argv[1:], Path())
    print("" if status else closing_lines(Path(), since=0), end="")
    sys.exit(status)

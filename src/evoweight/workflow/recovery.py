"""Lets the same command go on after a run was killed."""

import atexit
import os
import shutil
import socket
from pathlib import Path
from typing import Any

_RUNS = Path(".snakemake/evoweight-runs")
_LOCKS = Path(".snakemake/locks")


def redo_incomplete(workflow: Any) -> None:
    """As with --rerun-incomplete. Snakemake has this setting only once it is building the DAG."""
    if workflow.dag_settings:
        workflow.dag_settings.force_incomplete = True


def lift_dead_lock() -> None:
    """Lift Snakemake's lock if every run that could hold it is dead."""
    runs = _other_runs()
    if runs and not any(map(_may_be_alive, runs)):
        shutil.rmtree(_LOCKS, ignore_errors=True)
        for run in runs:
            run.unlink(missing_ok=True)
    own = (_RUNS / f"{os.getpid()}@{socket.gethostname()}").absolute()
    own.parent.mkdir(parents=True, exist_ok=True)
    own.touch()
    atexit.register(own.unlink, missing_ok=True)
    if not any(_LOCKS.glob("*")):
        # After --unlock, a run that died on another host must not keep later locks from being lifted.
        for run in runs:
            if _host(run) != socket.gethostname():
                run.unlink(missing_ok=True)


def others_are_running() -> bool:
    return any(map(_may_be_alive, _other_runs()))


def _other_runs() -> list[Path]:
    return [run for run in _RUNS.glob("*@*") if run.name != f"{os.getpid()}@{socket.gethostname()}"]


def _host(run: Path) -> str:
    return run.name.partition("@")[2]


def _may_be_alive(run: Path) -> bool:
    if _host(run) != socket.gethostname():
        return True
    try:
        os.kill(int(run.name.partition("@")[0]), 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True

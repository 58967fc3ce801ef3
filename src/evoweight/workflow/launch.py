"""The start and the end of a run: the plan, and what is said after success or failure."""

import atexit
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from snakemake.utils import update_config

from evoweight.report.settings import Style
from evoweight.support.errors import InputError, MissingData, exit_on_bad_input
from evoweight.support.full_disk import exit_if_disk_is_full
from evoweight.workflow import paths
from evoweight.workflow.closing import summary
from evoweight.workflow.config import Config
from evoweight.workflow.plan import Plan
from evoweight.workflow.resources import Machine
from evoweight.workflow.results_folder import ResultsFolder
from evoweight.workflow.run_folder import RUN_VARIABLE, RunFolder, speaking, write_whole
from evoweight.workflow.schedule import Job, Schedule

_STARTED = time.time()
_SCHEDULES: dict[Path, Schedule] = {}
"""By the file of their notes. A module's rules are read once for each `use rule`."""


@exit_if_disk_is_full()
def schedule(
    config: Mapping[str, Any], configfiles: Sequence[Path], demo: Path, root: Path, machine: Machine
) -> Schedule:
    run = RunFolder.of(os.getpid())
    if not run.messages.exists():
        atexit.register(shutil.rmtree, run.path.absolute(), ignore_errors=True)
    run.path.mkdir(parents=True, exist_ok=True)
    os.environ[RUN_VARIABLE] = run.path.name
    notes = run.bookings(root).absolute()
    if not (notes in _SCHEDULES and notes.exists()):
        notes.write_bytes(b"")
        with speaking(), exit_on_bad_input():
            _SCHEDULES[notes] = Schedule(_plan(config, configfiles, demo), root, machine, notes)
            jobs = _SCHEDULES[notes].wanted
            outputs = (root / file for job in jobs for file in job.outputs)
            ResultsFolder(root).refuse_to_replace(outputs, (job.log for job in jobs))
    return _SCHEDULES[notes]


def _plan(config: Mapping[str, Any], configfiles: Sequence[Path], demo: Path) -> Plan:
    """The demo's settings apply only when the user has brought neither a config file nor data sets."""
    if not configfiles and not config.keys() & {"datasets", "maps"}:
        given, config = config, yaml.safe_load(demo.read_bytes())
        update_config(config, given)
    # A user's descriptor may lie here, or beside the config.
    sys.path += [str(Path.cwd()), *(str(Path(file).absolute().parent) for file in configfiles)]
    try:
        require_font((parsed := Config.parse(dict(config))).report)
        return Plan(parsed)
    except InputError as error:
        if isinstance(error.__cause__ or error, MissingData) and Path(paths.TABLES_RECORD).exists():
            print(f"To redraw without the data, add: --config tables={paths.TABLES}", file=sys.stderr)
        raise


def require_font(style: Style) -> None:
    """Check the font before any job starts. The default comes with Matplotlib, which is slow to import."""
    if style.font != Style().font:
        from evoweight.report.figures import fonts

        fonts.require_font(style.font)


@exit_if_disk_is_full()
def on_start(schedule: Schedule) -> None:
    """A target such as `progress` has no jobs of the study, and starts nothing."""
    if not schedule.booked:
        return
    run, study = RunFolder.of(os.getpid()), schedule.plan.study
    with speaking(), exit_on_bad_input():
        if run.messages.exists():
            run.refuse_company()
        else:
            print(study.understood, end="", file=sys.stderr)
        ResultsFolder(schedule.root).keep_edited_logs(job.log for job in schedule.booked)
    due = [job.news for job, booking in schedule.booked.items() if booking.is_due]
    write_whole(run.start, [due, schedule.machine.real_cores, study.size, study.understood])


def on_success() -> None:
    if not RunFolder.of(os.getpid()).messages.exists():
        print(summary(Path(), _STARTED, is_brief=False), end="", flush=True)


def on_error(schedule: Schedule, keeps_going: bool) -> None:
    """Repeat what jobs said of bad input, which Snakemake's own report has scrolled away."""
    refusals = {
        f"{news.error}\n(in {news.name})" for news in RunFolder.of(os.getpid()).news({}) if news.is_refusal
    }
    if keeps_going:
        _report_what_finished(schedule)
        on_success()
    if refusals:
        with speaking(), exit_on_bad_input():
            raise InputError("\nerror: ".join(sorted(refusals)))


def _report_what_finished(schedule: Schedule) -> None:
    """Make the report without the results that are missing. The next run then finds it stale."""
    schedule.judge()
    due = [job for job in schedule.due if job in schedule.booked]
    reporting = [job.planned[0] for job in due if job.planned[0].record]
    lacking = {step.output: step for job in due for step in job.planned if not step.record}
    missing = [lacking[f].params["key"] for step in reporting[:1] for f in step.input_files if f in lacking]
    for step in reporting if missing else ():
        inputs = {
            name: [file for file in files if file not in lacking] for name, files in step.inputs.items()
        }
        params = step.params | {"missing": missing} if step is reporting[0] else step.params
        job = Job([replace(step, inputs=inputs, params=params)], schedule.root)
        command = [sys.executable, "-m", "evoweight.workflow.stages", step.stage, "--log", str(job.log)]
        if subprocess.run([*command, "--recipe", job.write_recipe(is_due=True)], check=False).returncode:
            return

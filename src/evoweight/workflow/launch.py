"""The start and the end of a run: the plan, and what is said after success or failure."""

import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from snakemake.utils import update_config

from evoweight.report.settings import Style
from evoweight.support.errors import BAD_INPUT_STATUS, InputError
from evoweight.support.formats import REPORT
from evoweight.support.full_disk import exit_if_disk_is_full
from evoweight.workflow import paths
from evoweight.workflow.config import Config
from evoweight.workflow.job import Job
from evoweight.workflow.report_plan import ReportPlan
from evoweight.workflow.runs import Runs
from evoweight.workflow.searches import Searches
from evoweight.workflow.study import Study


class Plan(NamedTuple):
    study: Study
    searches: Searches
    runs: Runs
    reporting: ReportPlan


@exit_if_disk_is_full()
def plan(config: Mapping[str, Any], configfiles: Sequence[Path], demo: Path) -> Plan:
    """The demo's settings apply only when the user has brought neither a config file nor data sets."""
    if not configfiles and "datasets" not in config:
        given, config = config, yaml.safe_load(demo.read_bytes())
        update_config(config, given)
    # A user's descriptor may lie here, or beside the config.
    sys.path += [str(Path.cwd()), *(str(Path(file).absolute().parent) for file in configfiles)]
    try:
        require_font((parsed := Config.parse(dict(config))).report)
        study = Study(parsed)
        runs = Runs(study, searches := Searches(study))
        return Plan(study, searches, runs, ReportPlan(study, searches, runs))
    except InputError as error:
        if "no such folder or file" in str(error) and Path(paths.TABLES_RECORD).exists():
            print(f"To redraw without the data, add: --config tables={paths.TABLES}", file=sys.stderr)
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT_STATUS)


def require_font(style: Style) -> None:
    """Check the font before any job starts. The default comes with Matplotlib, which is slow to import."""
    if style.font != Style().font:
        from evoweight.report.figures import fonts

        fonts.require_font(style.font)


def print_summary(started: float, is_brief: bool) -> None:
    """Only if this run wrote it: one that stopped at an earlier target has left it stale."""
    summary = Path(paths.SUMMARY)
    if summary.exists() and summary.stat().st_mtime >= started:
        text = REPORT.read_json(Path(paths.PAGE_RECORD))["brief"] if is_brief else summary.read_text("utf-8")
        made = {"Tables": paths.TABLES, "Figures": paths.FIGURES, "Models": paths.MODELS, "Page": paths.PAGE}
        places = (f"{name}: {Path(path).resolve()}" for name, path in made.items() if Path(path).exists())
        print(f"\n{text}", *places, sep="\n", flush=True)


def report_what_finished(unfinished: Sequence[Job], make_way: Callable[[Job], None]) -> None:
    """Make the report without the results that are missing. The next run then finds it stale."""
    reporting = [job for stage in ("tabulate", "figures") for job in unfinished if job.stage == stage]
    lacking = {job.output: job for job in unfinished if job.outputs and job not in reporting}
    missing = [
        lacking[file].params["key"] for job in reporting[:1] for file in job.input_files if file in lacking
    ]
    for job in reporting if missing else ():
        inputs = {name: [file for file in files if file not in lacking] for name, files in job.inputs.items()}
        params = job.params | {"missing": missing} if job.stage == "tabulate" else job.params
        replace(job, inputs=inputs, params=params, recipe={}).freeze()
        for later in reporting[reporting.index(job) :]:
            make_way(later)
            for old in later.output_files:
                old.unlink(missing_ok=True)
        command = [sys.executable, "-m", "evoweight.workflow.stages", job.stage, "--log", job.log]
        if subprocess.run(command, check=False).returncode:
            # Too little has finished. That is no fault of the input, so it must not set the exit status.
            return paths.error_file(job.log).unlink(missing_ok=True)


def stop_on_input_errors() -> None:
    """Repeat what jobs said of bad input, which Snakemake's own report has scrolled away."""
    files = paths.run_folder().glob("*.error")
    if messages := sorted({file.read_text(encoding="utf-8") for file in files}):
        print(*(f"\nerror: {message}" for message in messages), sep="", file=sys.stderr)
        sys.exit(BAD_INPUT_STATUS)

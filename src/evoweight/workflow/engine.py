"""Every place that reaches into Snakemake, each with its reason. tests/workflow/test_engine.py covers them.

A cluster's job reads the rules twice more, so this module imports nothing heavy at its top.
"""

import asyncio
import atexit
import json
import logging
import math
import os
import re
import shlex
import shutil
import socket
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil
import snakemake.api  # noqa: F401  The modules below import each other, and load only after this one.
from snakemake.benchmark import benchmarked
from snakemake.dag import DAG
from snakemake.exceptions import WorkflowError
from snakemake.jobs import Job as SnakemakeJob
from snakemake.resources import GroupResources, Resources
from snakemake_interface_logger_plugins.common import LogEvent

from evoweight.support.cost import Cost
from evoweight.support.errors import BAD_INPUT_STATUS, InputError
from evoweight.support.full_disk import exit_if_disk_is_full
from evoweight.support.threads import ONE_BLAS_THREAD, usable_threads
from evoweight.workflow import paths, resources
from evoweight.workflow.workers import Workers

if TYPE_CHECKING:
    from evoweight.workflow.job import Job
    from evoweight.workflow.progress import Progress
    from evoweight.workflow.results_folder import ResultsFolder
    from evoweight.workflow.study import Study

LOGGER = "snakemake.logging"

_STAGE = re.compile(r"-m evoweight\.workflow\.stages (\w+)")
_OUR_COMMAND = re.compile(rf"{{params.python}} {_STAGE.pattern} --log {{log:q}}")
_STAGES_THAT_TAKE_OVER = ("sample_descriptors", "count_shard")
_LOCKS = Path(".snakemake/locks")


def engine_of(workflow: Any) -> "Engine":
    """There is one for each workflow, however often that uses our rules as a module."""
    if not hasattr(workflow, "evoweight"):
        workflow.evoweight = Engine(workflow)
    return workflow.evoweight


class Engine:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.is_queued_job = not workflow.is_main_process
        self._jobs: dict[str, Job] = {}
        self._asks: dict[tuple[str, ...], tuple[int, Cost]] = {}
        self._workers = Workers()
        handlers = (getattr(own, "progress", None) for own in workflow.logger_manager.get_log_handlers())
        self.progress: Progress | None = next(filter(None, handlers), None)
        """The display of a quiet run."""
        self._studies: dict[ResultsFolder, Study] = {}
        if not self.is_queued_job:
            _open_run_folder()
            logging.getLogger(LOGGER).addHandler(_Listener(self._on_event))
        self._judge_by_provenance()
        self._cap_groups()

    # What the rules use.

    def python(self, wildcards: Any, output: Any) -> str:
        """Snakemake does not track a param that takes `output`, so another Python reruns nothing."""
        deployment = {method.name for method in self._workflow.deployment_settings.deployment_method}
        in_conda = f"PYTHONPATH={shlex.quote(str(Path(__file__).parents[2]))} python"
        blas = " ".join(map("=".join, ONE_BLAS_THREAD.items()))
        return f"{blas} {in_conda if 'CONDA' in deployment else shlex.quote(sys.executable)}"

    def threads(self, wildcards: Any, rulename: str) -> int:
        return self._asks.get((rulename, *wildcards), (1,))[0]

    def mem_mb(self, wildcards: Any, rulename: str, threads: int, attempt: int) -> int:
        return resources.megabytes(self._asks.get((rulename, *wildcards), (1, Cost()))[1], threads, attempt)

    def runtime(self, wildcards: Any, rulename: str, threads: int, attempt: int) -> int:
        return resources.minutes(self._asks.get((rulename, *wildcards), (1, Cost()))[1], threads, attempt)

    @property
    def cores(self) -> int:
        return self._workflow.resource_settings.cores or 1

    @property
    def keeps_going(self) -> bool:
        return self._workflow.execution_settings.keep_going

    def guard(self, prefix: str, study: "Study") -> None:
        """Keep users' files under this prefix from being replaced."""
        if not self.is_queued_job:
            from evoweight.workflow.results_folder import ResultsFolder

            self._studies[ResultsFolder(Path(prefix))] = study

    def make_way(self, job: "Job") -> None:
        self._folder_of(job).make_way(job)

    def on_start(self, size: str, understood: str) -> None:
        """`size` starts the line that says how long the run will take. `understood` comes after it."""
        # Snakemake reads the config files again in each job, where one that is being edited would fail it.
        settings = self._workflow.config_settings
        settings.configfiles = [
            shutil.copy(file, paths.run_folder().absolute() / f"config-{number}{Path(file).suffix}")
            for number, file in enumerate(settings.configfiles)
        ]
        if self._workflow.local_exec:
            # The rate limiter wakes the scheduler once a second for every job that has ever finished, which
            # after a few hundred jobs takes a whole core. A default profile would lift a cluster's limit too.
            self._workflow.scheduler.job_rate_limiter = None
            # A job that is to run in an environment of its own keeps its shell.
            if not self._workflow.deployment_settings.deployment_method:
                atexit.register(self._workers.stop)
                for rule in self._workflow.rules:
                    if _OUR_COMMAND.fullmatch(rule.shellcmd or "") and not rule.shadow_depth:
                        rule.run_func = self._run_in_worker
        if self.progress:
            dag, is_local = self._workflow.dag, self._workflow.local_exec
            jobs = {dag.jobid(job): self._described(job) for job in dag.needrun_jobs() if _stage_of(job)}
            self.progress.start(jobs, usable_threads(self.cores) if is_local else None, size, understood)
        else:
            print(understood, end="", file=sys.stderr)

    def on_end(self) -> None:
        self._workers.stop()
        if self.progress:
            self.progress.stop()

    def jobs_for(self, files: list[str]) -> list[tuple["Job", bool]]:
        """The jobs that make these files, and whether each is still to do. Snakemake cannot be asked this."""
        workflow = self._workflow
        dag = DAG(workflow, workflow.rules, set(files), set(), ignore_incomplete=True)
        with ThreadPoolExecutor(1) as outside_the_event_loop:
            outside_the_event_loop.submit(asyncio.run, dag.init()).result()
        ordered = (job for level in dag.toposorted() for job in sorted(level, key=lambda job: job.log))
        return [(self._described(job), dag.needrun(job)) for job in ordered if _stage_of(job)]

    def unfinished(self) -> list["Job"]:
        return [self._described(job) for job in self._workflow.dag.needrun_jobs() if _stage_of(job)]

    def _run_in_worker(self, *arguments: Any) -> None:
        """Run a job in place of its shell command. Snakemake gives these arguments to every rule."""
        job_resources, (log,), record = arguments[5], arguments[6], arguments[13]
        with self._workers.lend() as worker:
            before = sum(worker.process.cpu_times()[:4])
            with benchmarked(worker.process.pid, record):
                status = worker.run(log, job_resources.get("tmpdir"))
            if status < 0:
                with Path(log).open("a", encoding="utf-8") as file:
                    print(f"it was ended by signal {-status}, as happens when memory runs out", file=file)
            if status:
                raise WorkflowError(f"the job ended with status {status}; see {log}")
            if record:
                record.cpu_time = sum(worker.process.cpu_times()[:4]) - before

    # Users' files.

    @exit_if_disk_is_full()
    def _on_event(self, event: dict[str, Any]) -> None:
        """Snakemake logs the run once it holds the lock, and each job before it deletes that job's files.

        `onstart` would not do: it is not called in a module, and would miss an edit made during the run.
        """
        is_real = not (self._workflow.dryrun or self._workflow.touch)
        try:
            if event["event"] == LogEvent.RUN_INFO:
                self._open_folders(is_real)
            elif is_real and (job := self._jobs.get(next(iter(event["log"]), ""))):
                self.make_way(job)
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(BAD_INPUT_STATUS)

    def _open_folders(self, is_real: bool) -> None:
        from evoweight.workflow.results_folder import sample_marks

        to_do = self.unfinished()
        for folder, study in self._studies.items():
            jobs = [job for job in to_do if self._folder_of(job) is folder]
            folder.refuse_to_replace(folder.foreign_files(jobs))
            if is_real:
                makes_report = any(job.stage == "tabulate" for job in jobs)
                worked_on = study.datasets if makes_report else {job.wildcards.get("dataset") for job in jobs}
                marks = {
                    key: sample_marks(study.datasets[key].survey) for key in study.datasets.keys() & worked_on
                }
                folder.keep_results_of_other_data(marks, makes_report)
                # A cluster's plugin need not log the jobs that it submits.
                folder.keep_foreign_files(jobs)

    def _folder_of(self, job: "Job") -> "ResultsFolder":
        file = job.output if job.outputs else Path(job.log)
        return max(
            self._studies, key=lambda folder: (file.is_relative_to(folder.root), len(folder.root.parts))
        )

    # What is run.

    def _judge_by_provenance(self) -> None:
        """Snakemake judges by file dates and `.snakemake/`. A copy loses both, and there is no hook for this.

        Its public ways fall short: `ancient` keeps a forced job from rerunning what follows, and setting the
        dates of results would change them in a dry run.
        """
        judge, oldest_date = DAG.update_needrun, SnakemakeJob.output_mintime.fget

        async def update_needrun(dag: Any, *arguments: Any, **options: Any) -> None:
            if not self.is_queued_job:
                dag.forcefiles.update(self._stale_files(dag))
            await judge(dag, *arguments, **options)
            if dag is self._workflow.dag:
                (self._take_over if self.is_queued_job else self._hand_out)(dag)

        async def output_mintime(job: Any) -> float | None:
            return math.inf if _stage_of(job) else await oldest_date(job)

        DAG.update_needrun, SnakemakeJob.output_mintime = update_needrun, property(output_mintime)

    def _cap_groups(self) -> None:
        """Snakemake caps each job at `--max-threads`, and then adds up the threads of a group's jobs."""
        uncapped, most = GroupResources.basic_layered, self._workflow.resource_settings.max_threads

        def capped(*arguments: Any, constraints: Any, **options: Any) -> Any:
            limits = Resources(dict(constraints.items()))
            limits["_cores"] = min(most, limits.get("_cores").value or most)
            return uncapped(*arguments, constraints=limits, **options)

        if most:
            GroupResources.basic_layered = capped

    def _stale_files(self, dag: Any) -> list[str]:
        from evoweight.workflow.staleness import stale

        ours = {self._described(job).log: job for job in dag.jobs if _stage_of(job) and job.output}
        return [file for job in stale(map(self._jobs.__getitem__, ours)) for file in ours[job.log].output]

    def _described(self, job: Any) -> "Job":
        """The job as its rule states it."""
        from evoweight.workflow.job import Job

        if (log := str(job.log[0])) not in self._jobs:
            params = {name: value for name, value in job.params.items() if name not in ("python", "cost")}
            files = (_by_name(job.input), _by_name(job.output))
            cost = job.params.get("cost", Cost())
            self._jobs[log] = Job(_stage_of(job), dict(job.wildcards_dict), params, *files, log, cost)
        return self._jobs[log]

    @exit_if_disk_is_full()
    def _hand_out(self, dag: Any) -> None:
        """Give each job that is to run its threads, and freeze its description."""
        cores = resources.Cores(self.cores, self._workflow.local_exec)
        to_do = set(dag.needrun_jobs())
        for level in dag.toposorted(to_do):
            ours = {
                job: self._described(job) for job in sorted(filter(_stage_of, level), key=lambda job: job.log)
            }
            claims = cores.claims(list(ours.values()))
            for job, described in ours.items():
                if (key := (job.rule.name, *job.wildcards)) not in self._asks:
                    self._asks[key] = claims[described.log], described.cost
                    described.threads, described.is_quiet = cores.real(job.threads), bool(self.progress)
                    if not self._workflow.dryrun:
                        described.freeze()
                        self._keep_earlier(described)

    def _keep_earlier(self, job: "Job") -> None:
        """Snakemake deletes a job's output before it starts. Unless forced, some jobs have a use for that."""
        from evoweight.workflow.staleness import UNUSABLE, current_provenance

        asked = self._workflow.dag_settings
        if job.stage in _STAGES_THAT_TAKE_OVER and not (
            asked.forceall or asked.forcerun or asked.forcetargets
        ):
            with suppress(*UNUSABLE):
                # Other code may have given it another format.
                if current_provenance(job.output)["code"] == job.recipe["code"]:
                    job.earlier.hardlink_to(job.output)

    def _take_over(self, dag: Any) -> None:
        """On a cluster's node, SLURM is asked again for the job's threads."""
        for job in filter(_stage_of, dag.needrun_jobs()):
            frozen = json.loads(paths.job_file(str(job.log[0])).read_bytes())["job"]
            self._asks[job.rule.name, *job.wildcards] = frozen["threads"], Cost(**frozen["cost"])


class _Listener(logging.Handler):
    """Unlike a logger plugin, it needs no flag, and Snakemake waits for it."""

    def __init__(self, on_event: Callable[[dict[str, Any]], None]) -> None:
        super().__init__()
        self._on_event = on_event

    def emit(self, record: logging.LogRecord) -> None:
        if getattr(record, "event", None) in (LogEvent.RUN_INFO, LogEvent.JOB_INFO):
            self._on_event(vars(record))


class Unplanned:
    """Stands for the plan in a queued job, whose description has all that the plan would say."""

    def __getattr__(self, name: str) -> Callable[..., dict[str, Any]]:
        return lambda wildcards=None: {}


def _stage_of(job: Any) -> str:
    named = _STAGE.search(job.rule.shellcmd or "")
    return named[1] if named else ""


def _by_name(files: Any) -> dict[str, list[Path]]:
    return {name: list(map(Path, [file] if isinstance(file, str) else file)) for name, file in files.items()}


def _open_run_folder() -> None:
    """It marks the run as alive. Snakemake keeps a killed run's lock, which is lifted if all are dead."""
    os.environ[paths.RUN_VARIABLE] = f"{os.getpid()}@{socket.gethostname()}"
    runs = _other_runs()
    if runs and not any(map(_may_be_alive, runs)):
        shutil.rmtree(_LOCKS, ignore_errors=True)
    is_unlocked = not any(_LOCKS.glob("*"))
    for run in runs:
        # After --unlock, a run that died on another host must not keep later locks from being lifted.
        if is_unlocked and not (_is_here(run) and _may_be_alive(run)):
            with suppress(FileNotFoundError):
                shutil.rmtree(run) if run.is_dir() else run.unlink()
    paths.run_folder().mkdir(parents=True, exist_ok=True)
    atexit.register(shutil.rmtree, paths.run_folder().absolute(), ignore_errors=True)


def others_are_running() -> bool:
    return any(map(_may_be_alive, _other_runs()))


def _other_runs() -> list[Path]:
    return [run for run in paths.RUNS.glob("*@*") if run != paths.run_folder()]


def _is_here(run: Path) -> bool:
    return run.name.partition("@")[2] == socket.gethostname()


def _may_be_alive(run: Path) -> bool:
    return not _is_here(run) or psutil.pid_exists(int(run.name.partition("@")[0]))

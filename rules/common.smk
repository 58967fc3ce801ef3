# A rule's params are the arguments of `main` in the stage that it names, under src/evoweight/workflow/stages/.
# They reach it through a file that is written when the run starts, and that the job finds by its log.
# Only `python` and `cost` are no arguments: the second decides the job's threads, memory and time.
import re
import time
from functools import cache
from operator import attrgetter
from pathlib import Path

from evoweight.report import contents
from evoweight.support.cost import Cost
from evoweight.workflow import paths
from evoweight.workflow.engine import Unplanned, engine_of, others_are_running

STARTED = time.time()
DEMO = Path(str(workflow.current_basedir)).parent / "config/config.yaml"

engine = engine_of(workflow)
RESOURCES = {"mem_mb": engine.mem_mb, "runtime": engine.runtime}


@cache
def plan():
    from evoweight.workflow import launch

    return launch.plan(config, workflow.overwrite_configfiles, DEMO)


study, searches, runs, reporting = [Unplanned()] * 4 if engine.is_queued_job else plan()


def field(planned, name):
    """One field, such as `survey.warnings`, of what the plan says of a job."""
    return planned if engine.is_queued_job else lambda wildcards: attrgetter(name)(planned(wildcards))


def setting(key):
    """The config's value, checked and with its defaults, as in `setting("report.dpi")`."""
    return {} if engine.is_queued_job else attrgetter(key)(study.config)


def short_jobs(wildcards):
    """The cluster's profile submits these a few at a time."""
    if wildcards.features != "auto" and re.fullmatch(r"fold-\w+/scores/[^/]+", wildcards.run):
        return "schemes"
    return "sums" if re.fullmatch(r"ensembles/[^/]+/(s-d|e\d)", wildcards.run) else None


def captioned(files, kind, dataset="", *names):
    """The first of the files goes into `snakemake --report`."""
    labels = {"what": " ".join(filter(None, (kind, *map(paths.safe_id, filter(None, names)))))}
    where = {"category": paths.safe_id(dataset or "Study"), "labels": labels}
    return [report(files[0], caption=str(contents.caption_file(kind)), **where), *files[1:]]


def figure_files():
    return {
        stem: captioned([f"{stem}.{suffix}" for suffix in setting("report.all_formats")], *subject)
        for stem, subject in reporting.figures().items()
    }


def table_files():
    return {
        name: captioned([f"{paths.TABLES}/{name}.{end}" for end in ("csv", "md", "tex")], "table", "", name)
        for name in contents.TYPESET
    }


def with_prefix(path):
    """That of a `module` statement."""
    return str(rules.split.output.splits).removesuffix(paths.SPLITS) + path


@cache
def overview_of(target):
    from evoweight.workflow import overview

    jobs = engine.jobs_for(list(map(with_prefix, [*reporting.pages(), *runs.models()])))
    return overview.progress(jobs) if target == "progress" else overview.estimate(jobs, engine.cores)


envvars:
    paths.RUN_VARIABLE,


wildcard_constraints:
    dataset=paths.ID,
    features=paths.ID,
    model=rf"best|{paths.ID}/{paths.ID}/{paths.ID}",
    preset=paths.ID,
    search=rf"{paths.ID}(/{paths.ID})?",
    fold=r"\d+|all",
    seed=r"\d+",
    shard=paths.SHARD,
    channel=rf"table|{paths.ID}/fold-\w+/(counts|reduced/{paths.ID})",
    run=r"(fold-\w+/scores|ensembles|transfers)/.+",


onstart:
    engine.on_start(study.size, study.understood)


onsuccess:
    from evoweight.workflow import launch

    engine.on_end()
    launch.print_summary(STARTED, is_brief=bool(engine.progress))


onerror:
    from evoweight.workflow import launch

    engine.on_end()
    if engine.keeps_going:
        launch.report_what_finished(engine.unfinished(), engine.make_way)
        launch.print_summary(STARTED, is_brief=bool(engine.progress))
    launch.stop_on_input_errors()

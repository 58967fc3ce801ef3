import time
from pathlib import Path

from evoweight.ensembles.settings import MEMBERS
from evoweight.report import contents
from evoweight.workflow import launch, overview, paths, recovery
from evoweight.workflow.cores import Cores
from evoweight.workflow.costs import Costs, resources
from evoweight.workflow.ensemble_plan import EnsemblePlan
from evoweight.workflow.ledger import Ledger
from evoweight.workflow.recipes import Recipes
from evoweight.workflow.report_plan import ReportPlan
from evoweight.workflow.study import files

STARTED = time.time()
ROOT = Path(str(workflow.current_basedir)).parent


def runs_locally():
    return workflow.is_main_process and workflow.local_exec


def module_prefix():
    return str(rules.split.output.splits).removesuffix(paths.SPLITS)


def tidy_settings(wildcards):
    return {"derived": module_prefix() + paths.DERIVED, "busy": recovery.others_are_running()}


def captioned(outputs, kind, *names):
    """The first of the files goes into `snakemake --report`."""
    labels = {"what": " ".join(filter(None, (kind, *names[1:])))}
    where = {"category": (names and names[0]) or "Study", "labels": labels}
    return [report(outputs[0], caption=str(contents.caption_file(kind)), **where), *outputs[1:]]


def figure_files(subject):
    names = (name and paths.safe_id(name) for name in subject[1:])
    return captioned(reporting.files_of(subject), subject.kind, *names)


def table_files(name):
    return captioned(
        [f"{paths.TABLES}/{name}.{suffix}" for suffix in ("csv", "md", "tex")], "table", "", name
    )


if workflow.is_main_process:
    recovery.lift_dead_lock()

study = launch.plan(config, workflow.overwrite_configfiles, demo=ROOT / "config/config.yaml")
ensembles, costs, recipes = EnsemblePlan(study), Costs(study), Recipes()
reporting = ReportPlan(study, ensembles)
ledger = Ledger(
    recipes, module_prefix, workflow.is_main_process, on_watch=lambda: recovery.redo_incomplete(workflow)
)
cores = Cores(workflow.resource_settings.cores, runs_locally)
deployment = {method.name for method in workflow.deployment_settings.deployment_method}
stage = launch.Launcher(recipes, cores, conda="CONDA" in deployment)


wildcard_constraints:
    dataset=paths.ID_PATTERN,
    features=paths.ID_PATTERN,
    source=paths.ID_PATTERN,
    source_features=paths.ID_PATTERN,
    method=paths.ID_PATTERN,
    preset=paths.ID_PATTERN,
    fold=r"\d+|all",
    seed=r"\d+",
    shard=r"\d+",


onstart:
    if workflow.local_exec:
        # Snakemake 9.27's rate limiter wakes the scheduler once a second for every job that has ever
        # finished, which after a few hundred jobs takes a whole core. Local jobs need no limit.
        workflow.scheduler.job_rate_limiter = None
    launch.forget_input_errors()


onsuccess:
    launch.print_summary(STARTED, module_prefix())


onerror:
    if workflow.execution_settings.keep_going and not study.config.tables:
        stage.report_what_finished(rules.tabulate, rules.draw, rules.publish, ledger)
    launch.stop_on_input_errors()

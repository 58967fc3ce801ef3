import time
from pathlib import Path

from evoweight.ensembles.settings import MEMBERS
from evoweight.workflow import launch, paths
from evoweight.workflow.cores import Cores
from evoweight.workflow.ensemble_plan import EnsemblePlan
from evoweight.workflow.study import files

STARTED = time.time()
ROOT = Path(str(workflow.current_basedir)).parent

study = launch.plan(config, workflow.overwrite_configfiles, demo=ROOT / "config/config.yaml")
ensembles = EnsemblePlan(study)
cores = Cores(workflow.resource_settings.cores, workflow.local_exec)
deployment = {method.name for method in workflow.deployment_settings.deployment_method}
stage = launch.Launcher(cores, conda="CONDA" in deployment)

if workflow.local_exec:
    # Snakemake 9.27's rate limiter wakes the scheduler once a second for every job that has ever finished,
    # which after a few hundred jobs takes a whole core. Local jobs need no limit.
    workflow.scheduling_settings.max_jobs_per_timespan = None


wildcard_constraints:
    dataset=paths.ID_PATTERN,
    features=paths.ID_PATTERN,
    method=paths.ID_PATTERN,
    preset=paths.ID_PATTERN,
    fold=r"\d+|all",
    seed=r"\d+",
    shard=r"\d+",


onstart:
    launch.forget_input_errors()


onsuccess:
    launch.print_summary(STARTED)


onerror:
    launch.stop_on_input_errors()

# Each job calls stages from src/evoweight/workflow/stages/. Its input `recipe` lists their params and files.
# The plan, in src/evoweight/workflow/plan.py, is looked up by the path of a job's output.
from functools import cache
from pathlib import Path

from evoweight.report import contents
from evoweight.workflow import bookings, paths, report_files, resources
from evoweight.workflow.interpreter import python_command

DEMO = Path(str(workflow.current_basedir)).parent / "config/config.yaml"


def python(wildcards, output):
    """Snakemake does not track a param that takes `output`, so another Python reruns nothing."""
    return python_command(any(way.name == "CONDA" for way in workflow.deployment_settings.deployment_method))


@cache
def schedule():
    # The prefix of a `module` statement.
    root = Path(str(rules.split.output.splits).removesuffix(paths.SPLITS))
    if noted := bookings.NotedBookings.under(root):
        return noted
    from evoweight.workflow import launch

    limit = workflow.global_resources.get("mem_mb")
    cores = 0 if workflow.remote_exec else workflow.resource_settings.cores or 0
    machine = resources.machine_of(cores, getattr(limit, "value", limit))
    return launch.schedule(config, workflow.configfiles, DEMO, root, machine)


def target(name):
    return lambda wildcards: schedule().outline.targets[name]


def inputs_of(pattern):
    """A recipe calls for its job only if a result is stale."""

    def inputs(wildcards):
        recipe, files, is_due = schedule().booking(pattern.format_map(wildcards))
        return {"recipe": recipe if is_due else ancient(recipe), "files": files}

    return inputs


def cores_of(pattern):
    return lambda wildcards: schedule().allotment(pattern.format_map(wildcards)).cores


def resources_of(pattern):
    """`used_threads` are fewer than the job's cores if memory is short, or if the machine has fewer."""

    def asked(measure):
        return lambda wildcards, threads, attempt: measure(
            schedule().allotment(pattern.format_map(wildcards)), threads, attempt
        )

    allotment = bookings.Allotment
    return {
        "used_threads": asked(allotment.threads),
        "mem_mb": asked(allotment.mb),
        "runtime": asked(allotment.minutes),
    }


def captioned(files, kind, dataset="", *names):
    """The first of the files goes into `snakemake --report`."""
    labels = {"what": " ".join(filter(None, (kind, *map(paths.safe_id, filter(None, names)))))}
    where = {"category": paths.safe_id(dataset or "Study"), "labels": labels}
    first = report(update(files[0]), caption=str(contents.caption_file(kind)), **where)
    return [first, *map(update, files[1:])]


def table_outputs():
    """A table that may have no rows is no output, since it is then not written."""
    outline = schedule().outline
    files = report_files.tables(outline.datasets)
    return [update(file) for name, file in files.items() if name.partition("/")[0] in outline.tables]


def report_outputs():
    outline = schedule().outline
    figures = (
        captioned(report_files.figure(contents.Subject(*of), outline.formats), *of) for of in outline.figures
    )
    typeset = [name for name in contents.TYPESET if name in outline.tables]
    tables = (captioned(report_files.typeset(name), "table", "", name) for name in typeset)
    shown = [file for files in (*figures, *tables, captioned([paths.PAGE], "page")) for file in files]
    return shown + [update(file) for file in report_files.texts(typeset) if file not in shown]


def overview_of(name):
    from evoweight.workflow import overview

    return {"estimate": overview.estimate, "progress": overview.progress}[name](schedule())


wildcard_constraints:
    dataset=paths.ID,
    features=paths.ID,
    fit=paths.ID,
    maps=paths.ID,
    image=paths.ID,
    model=rf"best|rule|{paths.ID}/{paths.ID}/{paths.ID}",
    fold=r"\d+|all",
    seed=r"\d+",
    shard=paths.SHARD,
    channel=rf"table|{paths.ID}/fold-\w+/(counts|reduced/{paths.ID})",
    run=r"(fold-\w+/scores|ensembles|transfers)/.+",


onstart:
    from evoweight.workflow import launch

    launch.on_start(schedule())


onsuccess:
    from evoweight.workflow import launch

    launch.on_success()


onerror:
    from evoweight.workflow import launch

    launch.on_error(schedule(), workflow.execution_settings.keep_going)

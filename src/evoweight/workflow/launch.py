"""Joins the study to Snakemake: the config to use, each job's command, and what is said at the end."""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import xxhash
import yaml
from snakemake.utils import update_config

from evoweight.errors import BAD_INPUT_STATUS, InputError
from evoweight.storage import write_text
from evoweight.workflow import paths
from evoweight.workflow.cores import Cores
from evoweight.workflow.ledger import Ledger
from evoweight.workflow.partial_report import Files, finished_part
from evoweight.workflow.recipes import Recipes, module_of, recipe_of
from evoweight.workflow.report_plan import check_stored_tables
from evoweight.workflow.study import Json, Study, Wildcards


def plan(config: Mapping[str, Any], configfiles: Any, demo: Path) -> Study:
    """The demo's settings apply only when the user has brought neither a config file nor data sets."""
    if not configfiles and "datasets" not in config:
        given, config = config, yaml.safe_load(demo.read_bytes())
        update_config(config, given)
    try:
        study = Study(config)
        if study.config.tables:
            check_stored_tables(study.config.tables)
        return study
    except InputError as error:
        if "no such folder or file" in str(error) and Path(paths.TABLES_RECORD).exists():
            print(f"To redraw without the data, add: --config tables={paths.TABLES}", file=sys.stderr)
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT_STATUS)


class Launcher:
    def __init__(self, recipes: Recipes, cores: Cores, conda: bool) -> None:
        self._recipes, self._cores = recipes, cores
        source = shlex.quote(str(Path(__file__).parents[2]))
        self._python = f"PYTHONPATH={source} python" if conda else shlex.quote(sys.executable)

    def __call__(self, stage: str, settings_of: Callable[[Wildcards], Json]) -> dict[str, Callable[..., str]]:
        """A rule's `params`: its command. Snakemake does not track it; the ledger decides what reruns."""
        self._recipes.settings_of[stage] = settings_of
        return self._params(lambda wildcards: self._recipes.recipe(stage, wildcards))

    def showing(self, text_of: Callable[[Wildcards], Json]) -> dict[str, Callable[..., str]]:
        return self._params(lambda wildcards: recipe_of("show", wildcards, text_of(wildcards)))

    def _params(self, recipe: Callable[[Wildcards], Json]) -> dict[str, Callable[..., str]]:
        jobs: dict[str, str] = {}

        def command(wildcards: Any, input: Any, output: Any, threads: int) -> str:
            if (key := repr(list(wildcards))) not in jobs:
                jobs[key] = _job_arguments(
                    recipe(dict(wildcards.items())), _named_files(input), _named_files(output)
                )
            # Stages spread work over threads of their own, on one BLAS thread each.
            blas = "OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1"
            return f"{blas} {self._python} -m {jobs[key]} --threads {self._cores.real(int(threads))}"

        return {"command": command}

    def report_what_finished(self, tabulate: Any, draw: Any, publish: Any, ledger: Ledger) -> None:
        """Takes the three rules. Their files then differ from the plan, so the next run makes them again."""
        ledger.forget()
        planned = self._recipes.recipe("tabulate", {})["settings"]
        settings, inputs = finished_part(planned, _named_files(tabulate.input), ledger.is_current)
        if not settings["unfinished"] or not any(inputs.values()):
            return
        for old in (*draw.output, *publish.output):
            Path(old).unlink(missing_ok=True)

        def usable(rule: Any) -> Files:
            return {
                name: [f for f in found if (ledger.is_current(f) if f.endswith(".h5") else Path(f).exists())]
                for name, found in _named_files(rule.input).items()
            }

        if (
            _run_now(tabulate, recipe_of("tabulate", {}, settings), inputs)
            and _run_now(draw, self._recipes.recipe("draw", {}), usable(draw))
            and _run_now(publish, self._recipes.recipe("publish", {}), usable(publish))
        ):
            print(f"\n{Path(publish.output.summary).read_text(encoding='utf-8')}")


def _run_now(rule: Any, recipe: Json, inputs: Files) -> bool:
    log = Path(rule.log[0])
    log.parent.mkdir(parents=True, exist_ok=True)
    arguments = [*_job_arguments(recipe, inputs, _named_files(rule.output)).split(), "--log", str(log)]
    return subprocess.run([sys.executable, "-m", *arguments], check=False).returncode == 0


def _job_arguments(recipe: Json, inputs: Files, outputs: Files) -> str:
    """The stage's module and its job file."""
    name = " ".join([recipe["stage"], *(f"{k}={v}" for k, v in recipe["wildcards"].items())])
    job = json.dumps(
        recipe | {"name": name, "input": inputs, "output": outputs, "errors": str(paths.INPUT_ERRORS)}
    )
    # Named by its content, so a dry run or a second run cannot change what a waiting job will read.
    file = paths.JOBS / f"{recipe['stage']}-{xxhash.xxh3_128_hexdigest(job.encode())}.json"
    if not file.exists():
        write_text(file, job)
    return f"{module_of(recipe['stage'])} {file}"


def _named_files(files: Any) -> Files:
    named = ((name, file) for name, file in files.items() if name != "changed")
    return {name: [str(file)] if isinstance(file, str) else list(map(str, file)) for name, file in named}


def forget_input_errors() -> None:
    shutil.rmtree(paths.INPUT_ERRORS, ignore_errors=True)


def stop_on_input_errors() -> None:
    """Repeat what jobs said of bad input, which Snakemake's own report has scrolled away."""
    messages = sorted({file.read_text(encoding="utf-8") for file in paths.INPUT_ERRORS.glob("*.txt")})
    if messages:
        print(*(f"\nerror: {message}" for message in messages), sep="", file=sys.stderr)
        sys.exit(BAD_INPUT_STATUS)


def print_summary(started: float, prefix: str) -> None:
    """Only if this run wrote it: one that stopped at an earlier target has left it stale."""
    summary = Path(prefix + paths.SUMMARY)
    if summary.exists() and summary.stat().st_mtime >= started:
        print(f"\n{summary.read_text(encoding='utf-8')}")
        made = {"Tables": paths.TABLES, "Figures": paths.FIGURES, "Models": paths.MODELS, "Page": paths.PAGE}
        for name, path in made.items():
            if Path(prefix + path).exists():
                print(f"{name}: {Path(prefix + path).resolve()}")

"""Joins the study to Snakemake: the config to use, each job's command, and what is said at the end."""

import json
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import xxhash
import yaml
from snakemake.utils import update_config

from evoweight.code_digest import code_digest
from evoweight.errors import BAD_INPUT_STATUS, InputError
from evoweight.storage import write_text
from evoweight.workflow import paths
from evoweight.workflow.cores import Cores
from evoweight.workflow.study import Json, Study, Wildcards


def plan(config: Mapping[str, Any], configfiles: Any, demo: Path) -> Study:
    """The demo's settings apply only when the user has brought neither a config file nor data sets."""
    if not configfiles and "datasets" not in config:
        given, config = config, yaml.safe_load(demo.read_bytes())
        update_config(config, given)
    try:
        return Study(config)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT_STATUS)


class Launcher:
    def __init__(self, cores: Cores, conda: bool) -> None:
        self._cores = cores
        source = shlex.quote(str(Path(__file__).parents[2]))
        self._python = f"PYTHONPATH={source} python" if conda else shlex.quote(sys.executable)

    def __call__(self, stage: str, settings_of: Callable[[Wildcards], Json]) -> dict[str, Callable[..., str]]:
        """A rule's `params`: a digest of its settings and code, which triggers reruns, and its command."""
        module = f"evoweight.stages.{stage}"

        def recipe(wildcards: Any) -> Json:
            return {
                "stage": stage,
                "code": code_digest(module),
                "settings": settings_of(dict(wildcards.items())),
            }

        def digest(wildcards: Any) -> str:
            return _digest(json.dumps(recipe(wildcards)))

        # Snakemake does not track a param that depends on `input`, `output` or `threads`.
        def command(wildcards: Any, input: Any, output: Any, threads: int) -> str:
            job = json.dumps(
                recipe(wildcards)
                | {
                    "digest": digest(wildcards),
                    "name": " ".join([stage, *(f"{k}={v}" for k, v in wildcards.items())]),
                }
                | {
                    "input": _named_files(input),
                    "output": _named_files(output),
                    "errors": str(paths.INPUT_ERRORS),
                }
            )
            # Named by its content, so a dry run or a second run cannot change what a waiting job will read.
            file = paths.JOBS / f"{stage}-{_digest(job)}.json"
            if not file.exists():
                write_text(file, job)
            # Stages spread work over threads of their own, on one BLAS thread each.
            blas = "OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1"
            return f"{blas} {self._python} -m {module} {file} --threads {self._cores.real(int(threads))}"

        return {"digest": digest, "command": command}


def _digest(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode())


def _named_files(files: Any) -> dict[str, list[str]]:
    return {
        name: [str(file)] if isinstance(file, str) else list(map(str, file)) for name, file in files.items()
    }


def forget_input_errors() -> None:
    shutil.rmtree(paths.INPUT_ERRORS, ignore_errors=True)


def stop_on_input_errors() -> None:
    """Repeat what jobs said of bad input, which Snakemake's own report has scrolled away."""
    messages = sorted({file.read_text(encoding="utf-8") for file in paths.INPUT_ERRORS.glob("*.txt")})
    if messages:
        print(*(f"\nerror: {message}" for message in messages), sep="", file=sys.stderr)
        sys.exit(BAD_INPUT_STATUS)


def print_summary(started: float) -> None:
    """Only if this run wrote it: one that stopped at an earlier target has left it stale."""
    summary = Path(paths.SUMMARY)
    if summary.exists() and summary.stat().st_mtime >= started:
        print(f"\n{summary.read_text(encoding='utf-8')}")
        for name, folder in (("Tables", paths.TABLES), ("Figures", paths.FIGURES), ("Models", paths.MODELS)):
            if Path(folder).is_dir():
                print(f"{name}: {Path(folder).resolve()}")

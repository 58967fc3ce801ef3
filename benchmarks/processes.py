"""Whole commands, timed with all the processes that they start."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pandas as pd
import yaml

from benchmarks.common import ROOT, Folders

COMMAND = Path(sys.executable).with_name("evoweight")
_WARM_UP = """
import importlib, pkgutil, evoweight
for module in pkgutil.walk_packages(evoweight.__path__, "evoweight."):
    if not module.name.endswith(("__main__", ".deep", ".network")):
        importlib.import_module(module.name)
"""


def python_seconds(*arguments: str | Path) -> float:
    """The processor time."""
    used = python_usage(*arguments)
    return used.ru_utime + used.ru_stime


def python_usage(*arguments: str | Path) -> resource.struct_rusage:
    """Runs Python with this checkout's code."""
    path = os.pathsep.join(filter(None, (str(ROOT / "src"), os.environ.get("PYTHONPATH"))))
    environment = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([sys.executable, *arguments], env=environment, stdout=log, stderr=log)
        _, process.returncode, used = os.wait4(process.pid, 0)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read()[-3000:])
    return used


@cache
def warm_up() -> None:
    """Compiling kernels and bytecode is paid once, and is no part of a study's time."""
    python_seconds("-c", _WARM_UP)


def workflow_seconds(out: Path, *arguments: str | Path) -> float:
    """Of a command that fills the empty folder `out`. The time is kept there, so a second call is free."""
    timing = out / "cpu-seconds.json"
    if not timing.exists():
        shutil.rmtree(out, ignore_errors=True)
        timing.write_text(json.dumps(python_seconds(*arguments)))
    return json.loads(timing.read_text())


def workflow_of(folders: Folders, config_name: str, target: str) -> Path:
    """Runs a shipped config, and returns its folder. A workflow finds out itself what new code outdates."""
    config, out = (
        yaml.safe_load((ROOT / f"config/{config_name}.yaml").read_text()),
        folders.out.parent / config_name,
    )
    for dataset in config["datasets"].values():
        dataset["path"] = str(folders.data.parent / dataset["path"])
    out.mkdir(exist_ok=True)
    (out / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    command = [sys.executable, "-m", "evoweight.workflow.quiet", "-s", str(ROOT / "Snakefile"), target]
    subprocess.run([*command, "--cores", "all", "--configfile", "study.yaml"], cwd=out, check=True)
    return out


def fit_with(folders: Folders, name: str, data: Path, *keys: str) -> Path:
    out = folders.out / f"fit-{name}"
    workflow_seconds(out, COMMAND, "fit", data, "--out", out, *(f"--set={key}" for key in keys))
    return out


def scores_of(out: Path, measure: str, table: str = "scores") -> pd.Series:
    return pd.read_csv(out / f"reports/tables/{table}.csv").groupby("method")[measure].mean()


def fitted(data: Path, folder: Path, cores: int = 1) -> tuple[Path, float]:
    """The results of `evoweight fit`, and its processor time. Benchmarks share them.

    Copies stay where they are, so that the peers are scored on the same samples.
    """
    out = folder / f"fit-{data.stem}"
    warm_up()
    return out, workflow_seconds(
        out, COMMAND, "fit", data, "--out", out, f"--cores={cores}", "--set=duplicates=warn"
    )

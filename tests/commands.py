"""Running the product as users do."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import yaml

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
SNAKEMAKE = [
    sys.executable,
    "-m",
    "snakemake",
    "-s",
    SNAKEFILE,
    "--cores=2",
    "--configfile",
    "study.yaml",
    "--nocolor",
]
QUIET = [sys.executable, "-m", "evoweight.workflow.quiet", *SNAKEMAKE[3:]]


def evoweight(folder, *arguments):
    return run([Path(sys.executable).with_name("evoweight"), *arguments], folder)


def run(command, folder):
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def table(folder, name):
    return pd.read_csv(folder / f"reports/tables/{name}.csv", keep_default_na=False)


def snakemake(folder, *arguments, config=None):
    if config:
        (folder / "study.yaml").write_text(yaml.safe_dump(config))
    return run([*SNAKEMAKE, *arguments], folder)


def with_their_rules(study, text):
    (study / "Theirs.smk").write_text(f"include: {str(SNAKEFILE)!r}\n\n{text}")
    return "--snakefile", "Theirs.smk"


def started(folder):
    """Snakemake in a process group of its own, so that `kill` takes its jobs too."""
    return subprocess.Popen(
        SNAKEMAKE, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )


def kill(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def wait_until(condition, process, seconds=600):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(FileNotFoundError):
            if condition():
                return
        time.sleep(0.05)
    raise AssertionError("the run ended, or took too long, before the awaited moment")

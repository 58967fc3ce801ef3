"""Running the product as users do."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"


def evoweight(folder, *arguments):
    return run([Path(sys.executable).with_name("evoweight"), *arguments], folder)


def run(command, folder):
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def table(folder, name):
    return pd.read_csv(folder / f"reports/tables/{name}.csv", keep_default_na=False)


def snakemake(folder, *arguments, config=None):
    if config:
        (folder / "study.yaml").write_text(yaml.safe_dump(config))
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        SNAKEFILE,
        "--configfile",
        "study.yaml",
        "--cores",
        "2",
    ]
    return run([*command, *arguments], folder)

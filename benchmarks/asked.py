"""Sets what the rules ask for against what a finished study's jobs used. Run it in the study's folder."""

import sys
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from evoweight.workflow import launch, resources
from evoweight.workflow.run_config import read_config


def comparison(config: Path) -> str:
    """Snakemake keeps what a job used beside its log."""
    rows = []
    for job in launch.schedule(read_config(config), [config], config, Path(), resources.Machine()).wanted:
        if (measured := job.log.with_suffix(".tsv")).exists():
            used = pd.read_csv(measured, sep="\t").iloc[0]
            memory = used.max_rss / resources.megabytes(job.cost, threads=1)
            time = used.cpu_time / 60 / resources.minutes(job.cost, threads=1)
            rows.append([job.stage, memory, time, used.cpu_time, resources.START_SECONDS + job.cost.seconds])
    table = pd.DataFrame(rows, columns=["rule", "memory", "time", "seconds", "estimate"])
    totals = {"memory": ["size", "min", "max"], "time": "max", "seconds": "sum", "estimate": "sum"}
    headers = ["jobs", "least share of memory", "most", "most share of time", "core seconds", "estimated"]
    return tabulate(table.groupby("rule", sort=False).agg(totals), headers, "github", floatfmt=".2f")


if __name__ == "__main__":
    print(comparison(Path(sys.argv[1])))

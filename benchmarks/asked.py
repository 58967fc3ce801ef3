"""Sets what the rules ask for against what a finished study's jobs used. Run it in the study's folder."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from evoweight.workflow import resources
from evoweight.workflow.overview import Jobs


def comparison(jobs: Jobs) -> str:
    """Snakemake keeps what a job used beside its log. Only Snakemake knows the jobs; see asked.smk."""
    rows = []
    for job, _ in jobs:
        if (measured := Path(job.log).with_suffix(".tsv")).exists():
            used = pd.read_csv(measured, sep="\t").iloc[0]
            memory = used.max_rss / resources.megabytes(job.cost, threads=1, attempt=1)
            time = used.cpu_time / 60 / resources.minutes(job.cost, threads=1, attempt=1)
            rows.append([job.stage, memory, time, used.cpu_time, resources.START_SECONDS + job.cost.seconds])
    table = pd.DataFrame(rows, columns=["rule", "memory", "time", "seconds", "estimate"])
    totals = {"memory": ["size", "min", "max"], "time": "max", "seconds": "sum", "estimate": "sum"}
    headers = ["jobs", "least share of memory", "most", "most share of time", "core seconds", "estimated"]
    return tabulate(table.groupby("rule", sort=False).agg(totals), headers, "github", floatfmt=".2f")


def main(config: str) -> int:
    command = [sys.executable, "-m", "snakemake", "asked", "-s", str(Path(__file__).with_suffix(".smk"))]
    return subprocess.call([*command, "--cores", "1", "--quiet", "all", "--configfile", config])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

"""Sets what the rules ask for against what a finished study's jobs used. Run it in the study's folder."""

import sys
from pathlib import Path

import pandas as pd
import yaml
from tabulate import tabulate

from evoweight.workflow.costs import Costs, resources
from evoweight.workflow.ensemble_plan import EnsemblePlan
from evoweight.workflow.overview import steps
from evoweight.workflow.report_plan import ReportPlan
from evoweight.workflow.study import Study

_FOLDER = "logs/{rule}/{dataset}/{features}"
_NAMES = (
    "fold-{fold}/{preset}-{seed}",
    "fold-{fold}/{method}",
    "fold-{fold}/{preset}",
    "fold-{fold}",
    "{preset}/{method}",
    "{shard}",
    "{source}/{source_features}/{preset}",
    "",
)


def _measured(rule: str, w: dict[str, str]) -> pd.Series | None:
    for name in _NAMES:
        try:
            return pd.read_csv(
                f"{_FOLDER}/{name}".rstrip("/").format(rule=rule, **w) + ".tsv", sep="\t"
            ).iloc[0]
        except (KeyError, FileNotFoundError):
            continue
    return None


def main(config: Path) -> None:
    study, rows = Study(yaml.safe_load(config.read_text())), []
    ensembles = EnsemblePlan(study)
    for step in steps(study, ensembles, ReportPlan(study, ensembles), Costs(study)):
        asked = resources(step.cost)
        for w in step.jobs:
            if (used := _measured(step.rule, dict(w))) is not None:
                memory, minutes = (asked[name](w, 1, 1) for name in ("mem_mb", "runtime"))
                shares = (used.max_rss / memory, used.cpu_time / 60 / minutes)
                rows.append([step.rule, *shares, used.cpu_time, step.cost(w).total_seconds])
    jobs = pd.DataFrame(rows, columns=["rule", "memory", "time", "seconds", "estimate"]).groupby(
        "rule", sort=False
    )
    table = jobs.agg({"memory": ["size", "min", "max"], "time": "max", "seconds": "sum", "estimate": "sum"})
    headers = ["jobs", "least share of memory", "most", "most share of time", "core seconds", "estimated"]
    print(tabulate(table, headers, "github", floatfmt=".2f"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""A tiny study for the real workflow."""

import fcntl
import os
import re
from collections import Counter
from pathlib import Path

import pandas as pd
from commands import snakemake, table
from examples import TEXTURES, write_class_folders

from evoweight.workflow.config import Config
from evoweight.workflow.plan import Plan
from evoweight.workflow.resources import Machine
from evoweight.workflow.schedule import Schedule

FOLD = "data/derived/tiny/phow/fold-0"
FEATURES = {"words": 12, "sizes": [4], "grids": [1, 2]}
SEARCH = {"evaluations": 60}
TINY = {
    "datasets": {"tiny": {"path": "my images/sheet.csv"}},
    "features": {"phow": FEATURES},
    "schemes": ["log-tf", "tf-chi"],
    "search": {"presets": ["quick"], "seeds": 1, "quick": SEARCH},
    "report": {"formats": ["png"], "dpi": 50},
}
LONG = TINY | {"search": TINY["search"] | {"quick": {"evaluations": 700, "patience": 100}}}
"""A search that lasts long enough to be caught half-way."""
SCORES = "reports/tables/scores.csv"
"""A target that stops short of the figures."""
CHECKPOINT = f"{FOLD}/search/quick/seed-0.checkpoint"
SEARCH_LOG = "logs/search_formula/tiny/phow/fold-0/search/quick/seed-0.log"


def write_study(folder):
    images = write_class_folders(folder / "my images")
    rows = [
        (f"{label}/{number:02}.png", label, "train" if number < 8 else "test")
        for label in TEXTURES
        for number in range(12)
    ]
    pd.DataFrame(rows, columns=["path", "label", "split"]).to_csv(images / "sheet.csv", index=False)


def planned_rules(folder, config=None):
    return {*jobs, "all"} if (jobs := planned_jobs(folder, config)) else set()


def planned_jobs(folder, config=None):
    output = snakemake(folder, "--dry-run", config=config).stdout
    return Counter(re.findall(r"^ *(?:local)?rule (?!all:)(\w+)\S*:", output, re.M))


def rules_run(folder, *arguments, config=None):
    """How many jobs of each rule a real run did."""
    result = snakemake(folder, *arguments, config=config)
    assert result.returncode == 0, result.stdout
    return Counter(re.findall(r"^Finished jobid: \d+ \(Rule: (?!all\))(\w+)", result.stdout, re.M))


def schedule_of(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return Schedule(Plan(Config.parse(TINY)), Path(), Machine(), Path(os.devnull))


def assert_same_results(first, second):
    for name in ("scores", "predictions", "formulas", "generations", "fronts"):
        pd.testing.assert_frame_equal(table(first, name), table(second, name), check_exact=True)


def made_once(tmp_path_factory, name, make):
    """A folder that `make` has filled. Parallel workers share it, so copy it before changing it."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / name
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.with_suffix(".done").exists():
            folder.mkdir(exist_ok=True)
            make(folder)
            folder.with_suffix(".done").touch()
    return folder

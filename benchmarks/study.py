"""The study: it makes docs/study, and from that every measured figure in the docs."""

import argparse
import os
import shutil
import subprocess
import sys

import pandas as pd
import yaml
from llvmlite.binding import get_host_cpu_name
from playwright.sync_api import sync_playwright

from benchmarks.catalogue import measured
from benchmarks.common import Folders, Row, parsed
from benchmarks.processes import ROOT, fitted
from evoweight.report.contents import STORED

_STORE = ROOT / "docs/study"
_WORKFLOW = "workflow"
_QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_BENCHMARKS = (
    *("closing", "series", "sound-and-depth", "tables-peers", "few-samples"),
    *("shuffled", "unfamiliar", "coverage", "heat-maps", "copies"),
    *("numbers", "grades", "groups", "rare-cells", "intervals", "thresholds", "coverage-of-agreement"),
    *("dinov2", "fine-tuned", "planted", "false-differences", "rule", "suspects", "to-label"),
    *("cells-in-fields", "volumes", "mosaic", "huge-slide"),
    *("fit-network", "predict-network", "fit-deep", "five-folds", "pace", "fit-two-cores", "adding"),
    *("slide-against-files", "many-images"),
)


def _run_workflow(folders: Folders) -> None:
    config, out = yaml.safe_load((ROOT / "config/study.yaml").read_text()), folders.out / _WORKFLOW
    for dataset in config["datasets"].values():
        dataset["path"] = str(folders.data.parent / dataset["path"])
    out.mkdir(exist_ok=True)
    (out / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    command = [sys.executable, "-m", "evoweight.workflow.quiet", "-s", str(ROOT / "Snakefile"), "figures"]
    subprocess.run([*command, "--cores", "all", "--configfile", "study.yaml"], cwd=out, check=True)
    for name in ("provenance.json", *(f"{table}.csv" for table in STORED)):
        (_STORE / name).unlink(missing_ok=True)
        if (out / "reports/tables" / name).exists():
            shutil.copyfile(out / "reports/tables" / name, _STORE / name)


def _photograph_page(folders: Folders) -> None:
    """The README shows the top of the blood cells' page, with its figures."""
    page_file = fitted(folders.data / "blood_cells.csv", folders.out)[0] / "reports/report.html"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET_BROWSER)
        page = browser.new_context(offline=True, viewport={"width": 1100, "height": 800}).new_page()
        page.goto(page_file.as_uri())
        height = page.locator("#finding ~ .gallery figure").first.evaluate(
            "figure => figure.getBoundingClientRect().bottom"
        )
        page.screenshot(
            path=ROOT / "docs/page.png",
            full_page=True,
            clip={"x": 0, "y": 0, "width": 1100, "height": height + 12},
        )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.study", description=__doc__)
    names, folders = parsed(parser, (_WORKFLOW, *_BENCHMARKS))
    if _WORKFLOW in names:
        _run_workflow(folders)
    rows = [(name, *row) for name in names if name != _WORKFLOW for row in measured(name, folders)]
    # Only a whole study is quoted.
    if set(names) == {_WORKFLOW, *_BENCHMARKS}:
        rows.append(("machine", *Row(get_host_cpu_name(), str(os.cpu_count()), "", "")))
        pd.DataFrame(rows, columns=["benchmark", *Row._fields]).to_csv(_STORE / "benchmarks.csv", index=False)
        subprocess.run([sys.executable, ROOT / "docs/write_figures.py"], check=True)
        _photograph_page(folders)


if __name__ == "__main__":
    main()

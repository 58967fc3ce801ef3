"""The study: it makes docs/study, and from that every measured figure in the docs."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from llvmlite.binding import get_host_cpu_name
from playwright.sync_api import sync_playwright

from benchmarks.catalogue import measured
from benchmarks.common import ROOT, Folders, Row, parsed
from benchmarks.processes import fitted, workflow_of
from evoweight.report.contents import STORED

_STORE = ROOT / "docs/study"
_WORKFLOW = "workflow"
_QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_BENCHMARKS = (
    *("series", "sound-and-depth", "tables-peers", "few-samples"),
    *("shuffled", "unfamiliar", "coverage", "heat-maps", "copies"),
    *("numbers", "grades", "groups", "rare-cells", "intervals", "thresholds", "coverage-of-agreement"),
    *(
        "controls",
        "controls-of-counts",
        "calibration",
        "dinov2",
        "fine-tuned",
        "planted",
        "false-differences",
        "rule",
        "suspects",
        "to-label",
    ),
    *("cells-in-fields", "volumes", "mosaic", "huge-slide"),
    *("fit-network", "predict-network", "fit-deep", "five-folds", "pace", "fit-two-cores", "adding"),
    *("slide-against-files", "many-images"),
)


def _store(tables: Path) -> None:
    for name in ("provenance.json", *(f"{table}.csv" for table in STORED)):
        (_STORE / name).unlink(missing_ok=True)
        if (tables / name).exists():
            shutil.copyfile(tables / name, _STORE / name)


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
    tables = workflow_of(folders, "study", "figures") / "reports/tables" if _WORKFLOW in names else None
    rows = [(name, *row) for name in names if name != _WORKFLOW for row in measured(name, folders)]
    # Only a whole study is quoted.
    if tables and set(names) >= {*_BENCHMARKS}:
        _store(tables)
        rows.append(("machine", *Row(get_host_cpu_name(), str(os.cpu_count()), "", "")))
        pd.DataFrame(rows, columns=["benchmark", *Row._fields]).to_csv(_STORE / "benchmarks.csv", index=False)
        subprocess.run([sys.executable, ROOT / "docs/write_figures.py"], check=True)
        _photograph_page(folders)


if __name__ == "__main__":
    main()

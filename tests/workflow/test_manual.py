"""The manual's commands, typed in a folder outside the checkout."""

import os
import re
import shutil
import sys
import textwrap
from pathlib import Path

import pandas as pd
import pytest
from commands import SNAKEFILE, run, table
from examples import write_class_folders

pytestmark = pytest.mark.slow

ROOT = SNAKEFILE.parent


@pytest.fixture(autouse=True)
def activated(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


def typed(page, folder, leaving_out="^$"):
    blocks = map(textwrap.dedent, re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S))
    script = "".join(block for block in blocks if not re.search(leaving_out, block.strip()))
    script = re.sub("/?path/to/evoweight", str(ROOT), script)
    result = run(["bash", "-ec", script], folder)
    assert result.returncode == 0, result.stdout
    return result.stdout


@pytest.fixture
def lab(tmp_path):
    images = write_class_folders(tmp_path / "images")
    for name in ("new-images", "new-cohort"):
        shutil.copytree(images, tmp_path / name)
    files = sorted(file.relative_to(tmp_path) for file in images.glob("*/*.png"))
    rows = [(file, file.parent.name, "ab"[at % 2]) for at, file in enumerate(files)]
    pd.DataFrame(rows, columns=["path", "label", "site"]).to_csv(tmp_path / "cells.csv", index=False)
    return tmp_path


def test_the_readme_and_then_figures_for_a_journal(lab):
    """`.ci/run` types the README's commands of make."""
    assert "new-images/brick/00.png,brick" in typed("README.md", lab, leaving_out="^make")
    model = (lab / "results/reports/models/images/best.h5").read_bytes()
    typed("docs/journal.md", lab)
    assert (lab / "results/reports/models/images/best.h5").read_bytes() == model
    assert (lab / "results/reports/figures/confusion/images/auto.eps").exists()
    assert "Ours" in (lab / "results/reports/tables/performance.md").read_text()
    assert (lab / "reports/figures/confusion/images/auto.pdf").exists()


def test_a_new_cohort(lab):
    typed("docs/cohort.md", lab)
    assert table(lab / "results", "scores").fold.nunique() == 2
    assert len(table(lab / "cohort", "predictions")) == 36
    assert len(list((lab / "maps").rglob("*.png"))) == 36


def test_the_tutorial(tmp_path):
    """The images are put where the download would unpack them."""
    images = Path(os.environ.get("EVOWEIGHT_TEST_DATA", ""), "data/kth_tips")
    if not images.exists():
        pytest.skip("KTH-TIPS is not in $EVOWEIGHT_TEST_DATA/data")
    shutil.copytree(images, tmp_path / "results/data/downloads/kth-tips")
    printed = typed("docs/tutorial.md", tmp_path)
    assert "test samples are unfamiliar" in printed and "3 test groups: too few" in printed
    assert (pd.read_csv(tmp_path / "sponge.csv").label == "sponge").mean() > 0.8
    assert (tmp_path / "results/reports/figures/confusion/kth-tips/auto.tiff").exists()
    assert "Fisher" in (tmp_path / "results/reports/tables/methods.md").read_text()

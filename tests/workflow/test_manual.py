"""The manual's commands, typed outside the checkout after installing a wheel."""

import shutil

import pandas as pd
import pytest
import yaml
from commands import examples_in, installed, table, typed
from examples import texture_tiles, write_class_folders
from experiments import write_blurs
from made_up_images import save
from studies import TINY, write_study

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def follow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    programs = installed(folder).parent
    workflow = typed(examples_in("docs/upgrading.md", "sh"), folder, programs).strip()

    def follow(page, folder):
        """`.ci/run` types the commands of make."""
        commands = [block for block in examples_in(page, "sh") if not block.startswith("make")]
        return typed(commands, folder, programs, workflow)

    return follow


@pytest.fixture
def lab(tmp_path):
    images = write_class_folders(tmp_path / "images")
    shutil.copytree(images, tmp_path / "new-images")
    for name, number, tile in texture_tiles(16):
        if number >= 12:
            save(tmp_path / "new-cohort" / name / f"{number}.png", tile)
    files = sorted(file.relative_to(tmp_path) for file in images.glob("*/*.png"))
    rows = [(file, file.parent.name, "ab"[at % 2]) for at, file in enumerate(files)]
    pd.DataFrame(rows, columns=["path", "label", "site"]).to_csv(tmp_path / "cells.csv", index=False)
    return tmp_path


def test_the_readme_and_then_figures_for_a_journal(follow, lab):
    assert "new-images/brick/00.png,brick" in follow("README.md", lab)
    model = (lab / "results/reports/models/images/best.h5").read_bytes()
    follow("docs/journal.md", lab)
    assert (lab / "results/reports/models/images/best.h5").read_bytes() == model
    assert (lab / "results/reports/figures/confusion/images/auto.eps").exists()
    assert "Ours" in (lab / "results/reports/tables/performance.md").read_text()
    assert (lab / "reports/figures/confusion/images/auto.pdf").exists()


def test_reading_the_finding(follow, tmp_path):
    assert "In treated, the area of the darkest" in follow("docs/finding.md", tmp_path)
    assert len(pd.read_csv(tmp_path / "measurements.csv")) == 240


def test_a_new_cohort(follow, lab):
    follow("docs/cohort.md", lab)
    assert table(lab / "results", "scores").fold.nunique() == 2
    assert len(table(lab / "cohort", "predictions")) == 12
    assert len(list((lab / "maps").rglob("*.png"))) == 36


def test_the_tutorial(follow, real_data, tmp_path):
    """The images are put where the download would unpack them."""
    shutil.copytree(real_data / "kth_tips", tmp_path / "results/data/downloads/kth-tips")
    printed = follow("docs/tutorial.md", tmp_path)
    assert "9 groups, by a repeated part" in printed and "3 test groups: too few" in printed
    worst = table(tmp_path / "results", "breakdown").sort_values("accuracy").value.iloc[0]
    assert (
        table(tmp_path / "results", "key").query("column == 'group'").set_index("number").name[worst] == "1"
    )
    assert (pd.read_csv(tmp_path / "sponge.csv").label == "sponge").mean() > 0.8
    assert (tmp_path / "results/reports/figures/confusion/kth-tips/auto.tiff").exists()
    assert not (tmp_path / "results/reports/figures/confusion/kth-tips/auto.png").exists()
    assert "formed 9 groups" in (tmp_path / "results/reports/tables/methods.md").read_text()


def test_a_descriptor_of_ones_own(follow, lab):
    page = "docs/own-descriptor.md"
    for file, language in ("my_module.py", "python"), ("study.yaml", "yaml"):
        (lab / file).write_text(examples_in(page, language)[0])
    assert "new-images/brick/00.png,brick" in follow(page, lab)


def test_a_target_of_snakemake(follow, tmp_path):
    write_study(tmp_path)
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(TINY))
    assert "tiny (phow, quick): evolution " in follow("docs/outputs.md", tmp_path)


def test_a_number_a_grade_a_decision_and_patients(follow, tmp_path):
    sheet = write_blurs(tmp_path, 48)
    shutil.copytree(tmp_path / "blurs", tmp_path / "new-images")
    sheet.to_csv(tmp_path / "sizes.csv", index=False)
    graded = sheet.assign(label=pd.qcut(sheet.label, 3, ["normal", "mild", "severe"]))
    graded.to_csv(tmp_path / "grades.csv", index=False)
    ranked = graded.sort_values("label", ignore_index=True)
    for name in ("patients", "new-patients"):
        ranked.assign(group=ranked.index // 2, age=ranked.index % 7, sex="F").to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    printed = follow("docs/outcomes.md", tmp_path) + follow("docs/patients.md", tmp_path)
    assert "sample,value,low,high" in printed and "unfamiliar,normal,mild,severe,positive" in printed
    assert "samples,deciding" in printed and "What do the images add" in printed

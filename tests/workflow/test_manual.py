"""The commands of the README and of the manual, typed outside the checkout."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from commands import SNAKEFILE, examples_in, succeed, table
from examples import texture_tiles, write_class_folders
from made_up_images import save
from manual import ONE_SPLIT, SHORT, keep_short
from studies import TINY, write_study

from evoweight.evaluation.scores import read_scores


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
    keep_short(results := lab / "results", "images")
    (study,) = map(yaml.safe_load, examples_in("README.md", "yaml"))
    study["datasets"]["images"]["split"] = ONE_SPLIT
    search = TINY["search"] | SHORT["search"]
    (lab / "study.yaml").write_text(yaml.safe_dump(TINY | study | {"search": search}))
    printed = follow("README.md", lab)
    assert "new-images/brick/00.png,brick" in printed and "images (phow, quick): evolution " in printed
    redrawn = printed.rpartition("Job stats:")[2]
    assert set(re.findall(r"rule (\w+):", redrawn)) == {"figures", "all"}
    assert (lab / "reports/figures/confusion/images/auto.tiff").exists()
    of_fit, of_study = (
        table(out, "scores").query("method == 'best'").macro_f1.item() for out in (results, lab)
    )
    assert of_fit == of_study > 0.8

    model = (results / "reports/models/images/best.h5").read_bytes()
    shutil.rmtree(lab / "reports")
    follow("docs/journal.md", lab)
    assert (results / "reports/models/images/best.h5").read_bytes() == model
    assert (results / "reports/figures/confusion/images/auto.eps").exists()
    assert "Ours" in (results / "reports/tables/performance.md").read_text()
    assert (lab / "reports/figures/confusion/images/auto.pdf").exists()


def test_the_installed_run_gives_the_scores_of_the_checkouts_workflow(programs, finished, tmp_path):
    write_study(tmp_path)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/config.yaml").write_text(yaml.safe_dump(TINY | {"datasets": {"sheet": {"path": "."}}}))
    run = programs / "evoweight", "run"
    succeed(tmp_path, *run, "my images/sheet.csv", "--out", "out")
    assert list(table(tmp_path / "out", "scores").macro_f1) == list(table(finished, "scores").macro_f1)
    assert "search_formula" in succeed(tmp_path, *run, "photo-tiles", "--out", "demo", "--", "--dry-run")


@pytest.mark.slow
def test_a_new_cohort(follow, lab):
    follow("docs/cohort.md", lab)
    assert table(lab / "results", "scores").fold.nunique() == 2
    assert len(table(lab / "cohort", "predictions")) == 12
    assert len(list((lab / "maps").rglob("*.png"))) == 36


@pytest.mark.slow
def test_the_tutorial(follow, real_data, tmp_path):
    """The images are put where the download would unpack them."""
    shutil.copytree(real_data / "kth_tips", tmp_path / "results/data/downloads/kth-tips")
    printed = follow("docs/tutorial.md", tmp_path)
    assert "9 groups, by a repeated part" in printed and "3 test groups: too few" in printed
    assert table(tmp_path / "results", "scores").query("method == 'best'").macro_f1.item() > 0.97
    assert "nothing better than fixed-recipe" in printed and "WARNING" not in printed
    assert sorted(table(tmp_path / "results", "key").query("column == 'group'").name) == [*range(1, 10)]
    assert (pd.read_csv(tmp_path / "sponge.csv").label == "sponge").mean() > 0.8
    assert (tmp_path / "results/reports/figures/confusion/kth-tips/auto.tiff").exists()
    assert not (tmp_path / "results/reports/figures/confusion/kth-tips/auto.png").exists()
    assert "formed 9 groups" in (tmp_path / "results/reports/tables/methods.md").read_text()


@pytest.mark.slow
def test_a_descriptor_of_ones_own(follow, lab):
    page = "docs/own-descriptor.md"
    for file, language in ("my_module.py", "python"), ("study.yaml", "yaml"):
        (lab / file).write_text(examples_in(page, language)[0])
    assert "new-images/brick/00.png,brick" in follow(page, lab)


@pytest.mark.slow
def test_a_target_of_snakemake(follow, tmp_path):
    write_study(tmp_path)
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(TINY))
    assert "tiny (phow, quick): evolution " in follow("docs/outputs.md", tmp_path)


@pytest.mark.slow
def test_the_page_on_own_data(follow, tmp_path):
    shutil.copytree(SNAKEFILE.parent / "docs", tmp_path / "docs")
    assert "24 groups" in follow("docs/own-data.md", tmp_path)
    new = pd.read_csv(tmp_path / "predictions.csv")
    assert [Path(name).stem.split("-")[0] for name in new["sample"]] == list(new.label) and len(new) == 6
    assert {path.name for path in (tmp_path / "lab").iterdir()} == {"biopsies.xlsx", "slides", "new"}
    results = tmp_path / "results"
    assert all(
        (results / f"reports/figures/{kind}/biopsies/auto.png").exists() for kind in ("samples", "words")
    )
    assert set(table(results, "group_scores").method) == {
        *("best", "fixed-recipe", "plain-sum", "simple", "chance", "rule")
    }
    assert set(table(results, "predictions").groupby(["method", "group"]).size()) == {4}
    patients = table(results, "group_predictions").query("method == 'simple'")
    scores = read_scores(results / "data/derived/biopsies/auto/fold-0/scores/simple.h5")["0"]
    by_mean = pd.DataFrame(scores.scores, columns=scores.classes).groupby(scores.groups).mean().idxmax(axis=1)
    assert dict(zip(patients.group, patients.predicted, strict=True)) == by_mean.to_dict()
    scored = table(results, "group_scores").query("method == 'simple'")
    assert scored.accuracy.item() == pytest.approx((patients.truth == patients.predicted).mean())

"""What a reviewer asks for, and a saved model on a new cohort."""

import hashlib
import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from commands import evoweight, snakemake, table
from examples import word_counts
from made_up_images import grey, save
from PIL import Image
from sklearn.metrics import f1_score
from studies import SCORES, TINY, planned_rules

from evoweight.cli import main

MODEL = "reports/models/tiny/phow/quick/evolved.h5"
SMALL = "--set=report={formats: [png], dpi: 50}"


def test_a_site_that_is_left_out_with_all_that_can_be_asked_for(tmp_path, capsys):
    counts, classes = word_counts(120, signal=1.5)
    sheet = pd.DataFrame(counts).add_prefix("w").assign(label=classes, sample=[f"s{n}" for n in range(120)])
    sheet.assign(site=np.repeat(["east", "north", "west"], 40)).to_csv(tmp_path / "d.csv", index=False)
    theirs = np.where(np.arange(120) % 4 == 0, (classes + 1) % 3, classes)
    sheet[["sample"]].assign(predicted=theirs).to_csv(tmp_path / "theirs.csv", index=False)
    keys = (
        "columns.fold=site",
        "compare.Their net=theirs.csv",
        "report.permutations=99",
        "report.learning_curve=true",
    )
    result = evoweight(
        tmp_path, "fit", "d.csv", "--features=counts", "--out=out", SMALL, *(f"--set={k}" for k in keys)
    )
    assert (
        result.returncode == 0
        and "WARNING" not in result.stdout.replace("WARNING (d): A simple", "").partition("Page:")[0]
    ), result.stdout
    out = tmp_path / "out"
    assert "fold 1 tests on 'north'" in result.stdout
    estimates = pd.read_csv(out / "reports/tables/estimates.csv").query("level == 'samples'")
    estimates = estimates.set_index(["method", "measure"])
    f1s = table(out, "scores").query("method == 'best'").macro_f1
    their_f1 = np.mean(
        [f1_score(classes[a : a + 40], theirs[a : a + 40], average="macro") for a in (0, 40, 80)]
    )
    assert estimates.estimate["best", "macro_f1"] == pytest.approx(f1s.mean(), abs=1e-5)
    assert estimates.estimate["Their net", "against_leader"] == pytest.approx(their_f1 - f1s.mean(), abs=1e-5)
    assert estimates.high["Their net", "against_leader"] < 0
    assert estimates.estimate["best", "permutation_p"] == 0.01
    page = (out / "reports/report.html").read_text()
    assert [
        name
        for name in ("north", ">s1", "d.csv", str(tmp_path))
        if name in re.sub('src="data:.*?"', "", page)
    ] == []
    assert set(table(out, "key").query("column == 'site'").name) == {"east", "north", "west"}
    assert "its chance level is 33.3%" in page and "and chance 33.3%" in page
    assert estimates.estimate["chance", "macro_f1"] == pytest.approx(1 / 3, abs=1e-5)
    assert list(table(out, "strata").query("measure == 'macro_f1'").estimate) == pytest.approx(
        list(f1s), abs=1e-5
    )
    assert list(table(out, "learning_curve").rows) == pytest.approx([8, 20, 40, 80], abs=2)
    scores = table(out, "class_scores/d")
    assert scores.filter(like="probability: ").sum(axis=1).to_numpy() == pytest.approx(np.ones(120), abs=1e-5)
    assert "each of the 3 values of its column 'site'" in (out / "reports/tables/methods.md").read_text()
    assert "@article{escalante2017," in (out / "reports/tables/methods.bib").read_text()
    evaluate = ["evaluate", f"{out}/reports/models/d/best.h5", f"{tmp_path}/d.csv", f"--out={tmp_path}/e"]
    evaluate += [SMALL, "--set=columns.fold=site"]
    assert main(evaluate) == 2 and "trained on all of these samples" in capsys.readouterr().err
    assert main([*evaluate, "--set=duplicates=warn"]) == 0
    assert "120 of the 120 samples were used in training" in table(tmp_path / "e", "alarms").alarm[0]


def test_a_model_that_fails_on_another_site_opens_with_that(study):
    for seed, file in enumerate(sorted((study / "my images").glob("*/*.png"))):
        if int(file.stem) >= 8:
            save(file, grey(seed, side=60))
    result = snakemake(study)
    assert result.returncode == 0, result.stdout
    top = (study / "reports/report.html").read_text().partition("<nav>")[0]
    for alarm in ("near chance", "never predicts the class", "far under validation", "size differs between"):
        assert alarm in top and alarm in result.stdout
    assert top.index("near chance") < top.index("How good is the model?")
    assert MODEL in top


def test_a_new_cohort(finished, tmp_path, capsys):
    cohort, model = tmp_path / "cohort", str(finished / MODEL)
    shutil.copytree(finished / "my images", cohort, ignore=shutil.ignore_patterns("0[0-7].png", "*.csv"))
    command = ["evaluate", model, str(cohort), "--out", str(tmp_path / "out"), SMALL]
    assert main(command) == 0
    expected = table(finished, "scores").query("method == 'evolved'").iloc[0, -3:]
    assert list(table(tmp_path / "out", "scores").iloc[0, -3:]) == pytest.approx(list(expected))
    assert "used in training" not in capsys.readouterr().out
    assert str(finished) not in (tmp_path / "out/reports/report.html").read_text()
    digest = hashlib.sha256((finished / MODEL).read_bytes()).hexdigest()
    assert f"evolved.h5 (SHA-256 {digest})" in (tmp_path / "out/reports/tables/methods.md").read_text()
    written, of_study = (
        {f.name for f in (out / "reports/tables").iterdir()} for out in (tmp_path / "out", finished)
    )
    assert {"performance.tex", "class_estimates.csv", "roc.csv"} <= written <= of_study

    (cohort / "brick").rename(cohort / "Steel")
    assert main([*command, "--set=report.hide_samples=true"]) == 0
    assert "does not know the class 'Steel', so 4 sample(s) count as wrong" in capsys.readouterr().out
    assert table(tmp_path / "out", "scores").accuracy[0] <= 8 / 12
    assert [f for f in (tmp_path / "out/reports").rglob("*.*") if b"08.png" in f.read_bytes()] == []
    assert not (tmp_path / "out/reports/figures/heat_maps").exists()
    assert main([*command[:3], "--out", str(finished)]) == 2
    assert "holds a report that evaluate did not write" in capsys.readouterr().err


def test_probabilities_and_heat_maps_of_new_images(finished, tmp_path, capsys):
    Image.fromarray(np.indices((40, 40))[0].astype(np.uint8) * 6).save(tmp_path / "08.png")
    files = [str(finished / "my images/brick/08.png"), str(tmp_path / "08.png")]
    assert (
        main(["predict", str(finished / MODEL), *files, "--probabilities", f"--heat-maps={tmp_path}/maps"])
        == 0
    )
    said = capsys.readouterr()
    found = pd.read_csv(io.StringIO(said.out), dtype={"unfamiliar": str})
    assert list(found) == ["sample", "label", "unfamiliar", "brick", "grass", "gravel"]
    assert list(found.unfamiliar) == ["false", "false"] and "too few training samples" in said.err
    assert list(found.iloc[:, 3:].idxmax(axis=1)) == list(found.label)
    names = sorted(file.name for file in (tmp_path / "maps").iterdir())
    assert names == [f"{row}-08.png.heat.{end}" for row in (1, 2) for end in ("png", "tif")]


def test_a_journals_look_needs_no_rerun_and_a_missing_font_stops_at_once(study):
    names = {"methods": {"evolved": "Ours"}, "classes": {"brick": "Brick wall"}, "datasets": {"tiny": None}}
    look = {"formats": ["tiff", "eps"], "dpi": 50, "titles": {"roc": "Figure 2"}, "names": names}
    assert planned_rules(study, TINY | {"report": look}) == {"figures", "all"}
    figures = study / "reports/figures"
    (converted := figures / "roc/tiny/phow.pdf").write_text("mine")
    assert snakemake(study).returncode == 0
    assert converted.read_text() == "mine" and not converted.with_suffix(".png").exists()
    with Image.open(figures / "roc/tiny/phow.tiff") as tiff:
        assert (tiff.mode, tiff.info["compression"], tiff.info["dpi"]) == ("RGB", "tiff_lzw", (50, 50))
    assert b"CreationDate" not in (eps := (figures / "roc/tiny/phow.eps").read_bytes()) and b"EPSF" in eps
    roc, confusion = ((figures / f"{kind}/tiny/phow.svg").read_text() for kind in ("roc", "confusion"))
    assert "<!-- Figure 2 -->" in roc and "<!-- Ours (quick): " in roc
    assert confusion.count("<!-- Brick wall -->") == 2 and "<!-- phow, Ours (quick) -->" in confusion
    assert "Ours (quick)" in table(study, "comparison") and "Brick wall" in set(
        table(study, "classes")["class"]
    )
    assert "bold" not in (study / "reports/tables/summary.txt").read_text()
    refusal = snakemake(study, SCORES, config=TINY | {"report": look | {"font": "No Such Sans"}})
    assert (refusal.returncode, "report.font" in refusal.stdout) == (2, True)
    assert (figures / "roc/tiny/phow.tiff").exists()

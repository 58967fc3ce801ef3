"""`evoweight fit`, and richer encoders under `run`, as users type them."""

import io
import json
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from clips import tone, write_wav
from commands import evoweight, run, snakemake, table
from examples import word_counts
from PIL import Image
from sklearn.datasets import load_wine
from sklearn.metrics import f1_score
from studies import SCORES, SEARCH, TINY, write_study

from evoweight import load_model
from evoweight.cli import main
from evoweight.support.errors import InputError
from evoweight.weighting.mixture import Part, parse_mixture
from evoweight.weighting.parser import parse
from evoweight.weighting.schemes import RICHER_SCHEMES
from evoweight.workflow.config import Config

METHODS = ["best", "fixed-recipe", "plain-sum", "simple", "rule", "chance"]
CONTROLS = ["fixed-recipe", "random-search"]
SMALL_FIGURES = ("--set", "report={formats: [png], dpi: 50}")


def predicted(capsys, *arguments):
    assert main(["predict", *map(str, arguments)]) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out), dtype=str)


def write_masked_study(folder):
    """A corner outside the masks betrays the class in training, and names a wrong one in the test rows."""
    write_study(folder)
    images = folder / "my images"
    sheet, inside = pd.read_csv(images / "sheet.csv"), np.indices((40, 40)).sum(axis=0) > 14
    Image.fromarray(inside).save(images / "inside.png")
    for row, (path, _, split) in sheet.iterrows():
        corner = 120 * ((row // 12 + (split == "test")) % 3)
        Image.fromarray(np.where(inside, Image.open(images / path), corner).astype(np.uint8)).save(
            images / path
        )
    sheet.assign(Mask="inside.png").to_csv(images / "sheet.csv", index=False)
    return sheet


def test_from_masked_images_to_predictions(tmp_path, capsys, monkeypatch):
    sheet, command = (
        write_masked_study(tmp_path),
        ("fit", "my images/sheet.csv", "--out", "my results", *SMALL_FIGURES),
    )
    result, out = evoweight(tmp_path, *command), tmp_path / "my results"
    assert result.returncode == 0, result.stdout
    scores = table(out, "scores")
    assert (set(scores.features), list(scores.method)) == ({"auto"}, METHODS)
    assert scores.macro_f1[0] > 0.8
    *_, headline, advice = result.stdout.splitlines()
    for method, f1 in zip(METHODS, scores.macro_f1, strict=True):
        assert f"{method} {'has a macro-F1 of ' * (method == 'best')}{100 * f1:.1f}%" in headline
    assert headline in (out / "reports/report.html").read_text()
    # A table gains columns only at its end.
    assert list(table(out, "comparison"))[2:] == [
        "best",
        "plain-sum",
        "simple",
        "chance",
        "fixed-recipe",
        "rule",
    ]
    assert table(out, "channels").share.sum() == pytest.approx(100, abs=5)

    monkeypatch.chdir(tmp_path)
    model = shlex.split(advice)[-2]
    assert model == "my results/reports/models/sheet/best.h5"
    labels = predicted(capsys, model, "my images/sheet.csv").label[sheet.split == "test"]
    assert list(labels) == list(table(out, "predictions").query("method == 'best'").predicted)
    command_of_one = [
        sys.executable,
        "-X",
        "importtime",
        Path(sys.executable).with_name("evoweight"),
        "predict",
    ]
    (tmp_path / "one.csv").write_text("path,mask\nmy images/brick/00.png,my images/inside.png\n")
    imported = run([*command_of_one, model, "one.csv"], tmp_path).stdout
    assert "sample,label" in imported and not re.search(r"sklearn|pandas|scipy\.(linalg|sparse)", imported)
    assert main(["predict", model, "my images/brick"]) == 2
    assert "trained with masks" in capsys.readouterr().err

    tifffile.imwrite("stains.tif", np.ones((2, 40, 40), np.uint8), imagej=True, metadata={"axes": "CYX"})
    (tmp_path / "new.csv").write_text("path,mask\nstains.tif,my images/inside.png\n")
    assert main(["predict", model, "new.csv"]) == 2
    assert "is an image of 2 channels, but the model takes grey or RGB" in capsys.readouterr().err

    again = evoweight(tmp_path, *command).stdout
    assert "Nothing to be done" in again
    assert again.endswith(f"{headline}\n{advice}\n")
    Image.fromarray(np.ones((40, 40), bool)).save("my images/inside.png")
    changed = evoweight(tmp_path, *command, "--", "--dry-run").stdout
    assert "rule sample_descriptors" in changed
    assert headline not in changed
    assert "search_formula" in evoweight(tmp_path, "run", *command[1:], "--", "--dry-run").stdout


def test_series_counts_and_tables(tmp_path, capsys):
    sides, rng = {"split": np.where(np.arange(60) < 40, "train", "test")}, np.random.default_rng(0)
    counts, classes = word_counts(60, signal=1.5)
    np.savez(tmp_path / "counts.npz", counts=counts, labels=classes, **sides)
    wine = load_wine(as_frame=True).frame.sample(60, random_state=0).rename(columns={"target": "label"})
    wine.assign(**sides).to_csv(tmp_path / "table.csv", index=False)
    for row, label in enumerate(classes):
        np.save(
            tmp_path / f"{row}.npy",
            np.sin(np.arange(60)[:, None] * (1 + label) / 4 + rng.normal(size=(60, 1)) / 3),
        )
    files = pd.DataFrame({"path": [f"{row}.npy" for row in range(60)], "label": classes, **sides})
    files.to_csv(tmp_path / "series.csv", index=False)
    data = {"counts": "counts.npz", "table": "table.csv", "series": "series.csv"}
    datasets = {name: {"path": path, "features": "auto"} for name, path in data.items()}
    datasets["series"]["channels"] = "series"
    result = snakemake(tmp_path, config={"datasets": datasets, "report": TINY["report"]})
    assert result.returncode == 0, result.stdout
    scores = table(tmp_path, "scores").pivot(index="dataset", columns="method", values="macro_f1")
    assert sorted(scores) == sorted(METHODS)
    assert scores.best.min() > 0.8 > scores.chance.max()
    assert list(table(tmp_path, "features").medium) == sorted(data)
    for name, rows in table(tmp_path, "predictions").query("method == 'best'").groupby("dataset"):
        labels = predicted(capsys, tmp_path / f"reports/models/{name}/best.h5", tmp_path / data[name]).label
        assert sorted(labels[40:]) == sorted(map(str, rows.predicted))


def test_fisher_vectors_get_their_own_schemes_and_formulas(tmp_path, capsys):
    write_study(tmp_path)
    config = TINY | {
        "schemes": ["tf-chi", *list(RICHER_SCHEMES)[-2:]],
        "formulas": {"mine": "root(RES1) * IG"},
    }
    config["features"] = {"phow": TINY["features"]["phow"] | {"encoder": "fisher", "components": 8}}
    result = snakemake(tmp_path, SCORES, "models", config=config)
    assert result.returncode == 0, result.stdout
    assert list(table(tmp_path, "scores").method) == [*config["schemes"], "mine", "best-standard"]
    model = tmp_path / "reports/models/tiny/phow/quick/best-standard.h5"
    labels = predicted(capsys, model, tmp_path / "my images").label[np.arange(36) % 12 >= 8]
    assert list(labels) == list(table(tmp_path, "predictions").query("method == 'best-standard'").predicted)
    result = snakemake(tmp_path, "--dry-run", config=TINY | {"formulas": config["formulas"]})
    assert (result.returncode, "formulas.mine" in result.stdout) == (2, True)


@pytest.mark.parametrize(
    ("section", "name", "value"), [("features", "auto", {"kind": "phow"}), ("formulas", "root-vlad", "TF")]
)
def test_a_built_in_name_is_refused(section, name, value):
    with pytest.raises(InputError, match=f"{section}.{name}: .*choose another"):
        Config.parse({"datasets": {"d": {"path": "x"}}, section: {name: value}})


def test_seeds_and_controls_under_k_fold(tmp_path):
    counts, classes = word_counts(90, signal=0.4)
    np.savez(tmp_path / "counts.npz", counts=counts, labels=classes)
    search = {"seeds": 2, "controls": CONTROLS, "presets": ["quick"], "quick": SEARCH, "best": SEARCH}
    dataset = {"path": "counts.npz", "features": ["auto", "counts"], "split": {"folds": 2}}
    config = TINY | {"datasets": {"d": dataset}, "features": {}, "schemes": ["tf"], "search": search}
    result = snakemake(tmp_path, config=config)
    assert result.returncode == 0, result.stdout
    assert table(tmp_path, "scores").groupby(["features", "method"], sort=False).size().to_dict() == {
        **{("auto", name): 4 for name in ("best", "random-search")},
        **{("auto", name): 2 for name in METHODS[1:] if name != "rule"},
        **{("counts", name): 2 for name in ("tf", "fixed-recipe", "best-standard")},
        **{("counts", name): 4 for name in ("evolved", "random-search")},
    }
    assert set(table(tmp_path, "formulas").query("method == 'best-standard'").formula) == {"TF"}
    assert list(table(tmp_path, "verdicts").rival) == [
        *CONTROLS,
        "fixed-recipe",
        "best-standard",
        "random-search",
    ]
    page = (tmp_path / "reports/report.html").read_text()
    for name, search, model in (
        ("auto", "auto/fold-all/search/best", "best"),
        (
            "counts, quick",
            "counts/fold-all/search/quick",
            "counts/quick/evolved",
        ),
    ):
        (seed,) = re.findall(rf"d \({name}\): [^<]*uses seed (\d)\. Of 2 searches", page)
        found = json.loads((tmp_path / f"data/derived/d/{search}/seed-{seed}.json").read_text())
        assert load_model(tmp_path / f"reports/models/d/{model}.h5").formula_ == found["formula"]
    best, evolved = (
        load_model(tmp_path / f"reports/models/d/{m}.h5").formula_ for m in ("best", "counts/quick/evolved")
    )
    explained = [part.text for part in (*parse_mixture(best), *map(Part, parse(evolved)))]
    assert list(table(tmp_path, "formula_parts").formula) == explained
    assert table(tmp_path, "chosen_formulas").formula.item() == evolved
    assert page.count("trained again on all 90 samples") == 2 and "first fold is shown" not in page
    shown = set(re.findall(r"[A-Za-z]\w+", " ".join(table(tmp_path, "formula_parts").formula)))
    assert shown <= set(table(tmp_path, "symbols").symbol)


def test_the_first_part_of_a_series(tmp_path, capsys):
    """The classes differ only in the second half."""
    rng, labels = np.random.default_rng(0), np.arange(60) % 2
    values = rng.normal(size=(60, 40)) / 3 + labels[:, None] * np.sin(np.arange(40)) * (np.arange(40) >= 20)
    for side, rows in ("TRAIN", slice(30)), ("TEST", slice(30, 60)):
        np.savetxt(tmp_path / f"a_{side}.tsv", np.c_[labels, values][rows], "%g", "\t")
    keys = ("--set=early=true", "--set=search.best.evaluations=4", *SMALL_FIGURES)
    result = evoweight(tmp_path, "fit", "a_TRAIN.tsv", "--out=out", *keys)
    assert result.returncode == 0, result.stdout
    curve = table(tmp_path / "out", "early").set_index("percent").estimate
    assert list(curve.index) == [20, 40, 60, 80, 100] and curve[20] < 0.75 and curve[80] > 0.9
    assert (tmp_path / "out/reports/figures/early/a_TRAIN/auto.png").exists()
    np.savetxt(tmp_path / "new_TEST.tsv", np.c_[labels, values[:, :32]][30:], "%g", "\t")
    found = predicted(
        capsys, tmp_path / "out/reports/models/a_TRAIN/best.h5", tmp_path / "new_TEST.tsv", "--seen=75"
    )
    assert f1_score(labels[30:], found.label.map(int), average="macro") == pytest.approx(curve[80])


def test_one_sample_a_class(tmp_path, capsys):
    for label, hertz in ("low", 300), ("high", 900):
        (tmp_path / "sounds" / label).mkdir(parents=True)
        write_wav(tmp_path / f"sounds/{label}/a.wav", tone(hertz))
        write_wav(tmp_path / f"{label}.wav", tone(hertz + 10, 1, 8000), 8000)
    result = evoweight(tmp_path, "fit", "sounds", "--out=alone")
    assert (
        result.returncode == 0
        and "fixed recipe" in result.stdout
        and "nothing can be tested" in result.stdout
    )
    model = tmp_path / shlex.split(result.stdout.splitlines()[-1])[-2]
    assert list(predicted(capsys, model, tmp_path / "low.wav", tmp_path / "high.wav").label) == [
        "low",
        "high",
    ]
    rows = (f"sounds/{label}/a.wav,{label},train\n{label}.wav,{label},test\n" for label in ("low", "high"))
    (tmp_path / "sheet.csv").write_text("path,label,split\n" + "".join(rows))
    assert evoweight(tmp_path, "fit", "sheet.csv", "--out=out", *SMALL_FIGURES).returncode == 0
    assert table(tmp_path / "out", "scores").macro_f1[0] == 1
    assert (
        "no validation is possible"
        in (tmp_path / "out/reports/report.html").read_text().partition("<nav>")[0]
    )

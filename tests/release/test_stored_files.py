"""What users stored with a release opens whole."""

import doctest
import io
import json
import random
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import yaml
from damages import damaged
from studies import rules_run

from evoweight import TermWeighting, load_model
from evoweight.cli import main
from evoweight.data.layout import Layout
from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.evaluation.scores import read_scores
from evoweight.report.contents import PIXEL_FIGURES
from evoweight.support.errors import InputError
from evoweight.support.formats import FORMULA
from evoweight.workflow.config import Config

FOLD = "study/data/derived/images/phow/fold-0"


def cells(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def reports_of(released):
    """The archives list their figures, and do not hold them."""
    files = json.loads((released / "interface.json").read_text())["files"]["study"]
    return [file for file in files if file.startswith("reports/")]


def test_every_model_predicts_as_before(released, monkeypatch, capsys):
    models = sorted(released.glob("*/reports/models/**/*.h5"))
    assert len(models) >= 7
    for model in models:
        monkeypatch.chdir(model.parents[5])
        (data,) = model.parents[5].glob(f"inputs/{model.parts[-4]}*")
        assert main(["predict", str(model), f"inputs/{data.name}"]) == 0
        now, then = cells(io.StringIO(capsys.readouterr().out)), cells(model.with_suffix(".csv"))
        pd.testing.assert_frame_equal(now.iloc[:, :2], then.iloc[:, :2], obj=str(model))
        assert list(now) == list(then)
        np.testing.assert_allclose(now.iloc[:, 2:].map(float), then.iloc[:, 2:].map(float), atol=1e-4)
        with h5py.File(model, locking=False) as file:
            assert load_model(model).formula_ == json.loads(file.attrs["about"])["formula"]


def test_the_example_of_load_model(released, tmp_path, monkeypatch):
    """Its docstring skips these lines, because they need files."""
    model = tmp_path / "results/reports/models/images/phow/robust/evolved.h5"
    shutil.copytree(released / "study/reports/models/images/phow/quick", model.parent)
    (tmp_path / "new").mkdir()
    for name, image in zip("ab", sorted(released.glob("study/inputs/images/*/*.png")), strict=False):
        shutil.copy(image, tmp_path / f"new/{name}.png")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(doctest.script_from_examples(load_model.__doc__), names)
    assert names["model"].formula_


def test_counts_are_data_and_a_formula_weights_them(released):
    path = released / FOLD / "counts.h5"
    dataset, imported = read_data(path, DataSettings(path=str(path)))
    with h5py.File(path) as file:
        assert imported.values.sum() == file["counts/data"][:].sum() > 0
        assert [sample.side for sample in dataset.samples] == list(file["samples/split"].asstr())
    assert imported.layout == Layout(8, ((1, 1), (2, 2)))
    formula = FORMULA.read_json(released / FOLD / "search/quick/seed-0.json")["formula"]
    labels = [sample.label for sample in dataset.samples]
    assert TermWeighting(formula, layout=imported.layout).fit(imported.values, labels).formula_ == formula


@pytest.mark.parametrize(
    ("file", "method", "folds"),
    [
        ("images/phow/fold-0/scores/tf-chi.h5", "tf-chi", "0"),
        ("table/table/ensembles/quick/e1.h5", "e1", "01"),
    ],
)
def test_both_forms_of_class_scores(released, file, method, folds):
    found = read_scores(released / "study/data/derived" / file)
    predictions = cells(released / "study/reports/tables/predictions.csv")
    expected = predictions[(predictions.dataset == file.split("/")[0]) & (predictions.method == method)]
    assert list(found) == list(folds)
    assert [label for scores in found.values() for label in scores.predicted] == list(expected.predicted)


def test_the_shipped_configs(released):
    configs = [Config.parse(yaml.safe_load(path.read_text())) for path in released.glob("configs/*.yaml")]
    assert len(configs) >= 13


def test_stored_tables_are_redrawn(released, tmp_path):
    stored = released / "study/reports/tables"
    assert rules_run(tmp_path, config={"tables": str(stored), "report": {"formats": ["png"], "dpi": 50}})
    drawn = [f for f in reports_of(released) if f.endswith(".png") and f.split("/")[2] not in PIXEL_FIGURES]
    assert len(drawn) > 20
    assert [file for file in drawn if not (tmp_path / file).exists()] == []
    typeset = [file for file in tmp_path.glob("reports/tables/*.csv") if (stored / file.name).exists()]
    assert len(typeset) >= 9
    for file in typeset:
        then, now = cells(stored / file.name), cells(file)
        # Typeset tables get shared, so they hold neutral numbers, which the key turns back into names.
        if named := {"errors.csv": "sample", "breakdown.csv": "value"}.get(file.name):
            names = cells(file.with_name("key.csv")).set_index(["dataset", "column", "number"])["name"]
            keys = [(row.dataset, row.get("column", named), row[named]) for _, row in now.iterrows()]
            now[named] = names.loc[keys].array
        pd.testing.assert_frame_equal(now.iloc[:, : then.shape[1]], then, obj=file.name)


def test_a_results_folder_runs_again_in_place(released, tmp_path):
    folder = shutil.copytree(released / "study", tmp_path / "study")
    # This is the changelog's step for a class that is called NA.
    config = yaml.safe_load((folder / "study.yaml").read_text())
    config["datasets"]["counts"]["classes"] = ["007", "7", "NA"]
    (folder / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    assert rules_run(folder)
    # The model `gpc` was made on request, and has moved aside with the other old models.
    tables = (released / "study/reports/tables").glob("*.csv")
    filled = [file for file in tables if len(cells(file)) and file.stem != "warnings"]
    # A table without rows is no longer written, and the warning about NA is gone.
    wanted = (
        f
        for f in reports_of(released)
        if "/tables/" not in f or Path(f).stem in {each.stem for each in filled}
    )
    lacking = [file for file in wanted if not (folder / file).exists()]
    assert [file for file in lacking if not file.startswith("reports/models/images/phow/quick/gpc.")] == []
    assert not rules_run(folder)
    for file in filled:
        then, now = cells(file), cells(folder / "reports/tables" / file.name)
        assert list(now)[: then.shape[1]] == list(then), file.name


def test_a_model_of_0_1_0_says_that_it_has_no_probabilities(unpacked, tmp_path, capsys):
    released = unpacked("0.1.0")
    model, images = (
        released / "study/reports/models/images/phow/quick/evolved.h5",
        released / "study/inputs/images",
    )
    assert main(["predict", str(model), str(images), "--probabilities"]) == 2
    assert "evolved.h5: this model has no probabilities" in capsys.readouterr().err
    with pytest.raises(ValueError, match="has no probabilities"):
        load_model(model).predict_proba(images)
    assert main(["evaluate", str(model), str(images), f"--out={tmp_path}", "--set=report.formats=[svg]"]) == 0
    assert "it has no probabilities" in capsys.readouterr().out


@pytest.mark.parametrize("times", [3, pytest.param(80, marks=pytest.mark.slow)])
def test_a_damaged_model_opens_or_is_refused_and_never_hangs(unpacked, tmp_path, times):
    """Without a checksum, damage among its numbers cannot be seen."""
    models, rng, refused = sorted(unpacked("0.1.0").glob("*/reports/models/**/*.h5")), random.Random(0), 0
    for _ in range(times):
        (file := tmp_path / "model.h5").write_bytes(damaged(rng.choice(models).read_bytes(), rng))
        try:
            load_model(file)
        except InputError as error:
            assert str(file) in str(error)
            refused += 1
    assert refused >= times / 3

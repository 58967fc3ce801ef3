"""What users stored with a release opens whole."""

import doctest
import io
import json
import random
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
import yaml
from commands import list_the_classes, snakemake
from damages import damaged
from studies import rules_run

from evoweight import TermWeighting, load_model
from evoweight.cli import main
from evoweight.data.layout import Layout
from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.evaluation.scores import read_scores
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.problem import Problem
from evoweight.search.settings import search_settings
from evoweight.support.errors import InputError
from evoweight.support.formats import FORMULA
from evoweight.weighting.weigher import WeightingSettings

FOLD = "study/data/derived/images/phow/fold-0"


def cells(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_every_model_predicts_as_before(released, monkeypatch, capsys):
    models = sorted(released.glob("*/reports/models/**/*.h5"))
    assert len(models) == 17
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


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_a_search_goes_on_from_its_checkpoint(released, tmp_path, preset):
    expected, stored = (
        json.loads((released / f"{preset}.json").read_text()),
        released / f"{preset}.checkpoint",
    )
    counts, classes = np.load(released / "checkpointed.npz").values()
    problem = Problem(counts, classes, None, Layout(counts.shape[1]), WeightingSettings())
    journal = Journal(shutil.copy(stored, tmp_path / "checkpoint"), "job")
    entries = len(journal.known)
    assert entries == stored.read_bytes().count(b"\n")
    settings = search_settings(preset, expected["settings"], "")
    resumed, fresh = (evolve(problem, settings, 0, 1, own) for own in (journal, Journal()))
    # Today's searches ask other questions in part, and an old answer must never be taken for a new one's.
    pd.testing.assert_frame_equal(pd.DataFrame(resumed.history), pd.DataFrame(fresh.history), rtol=1e-5)
    assert resumed.formula == fresh.formula


def test_stored_tables_are_redrawn(released, interface, tmp_path):
    stored = released / "study/reports/tables"
    assert rules_run(tmp_path, config={"tables": str(stored), "report": {"formats": ["png"], "dpi": 50}})
    drawn = [
        f
        for f in interface["files"]["study"]
        if f.endswith(".png") and not {"samples", "words"} & {*f.split("/")}
    ]
    assert len(drawn) > 20
    assert [file for file in drawn if not (tmp_path / file).exists()] == []
    typeset = [file for file in tmp_path.glob("reports/tables/*.csv") if (stored / file.name).exists()]
    assert len(typeset) >= 10
    for file in typeset:
        then = cells(stored / file.name)
        pd.testing.assert_frame_equal(cells(file).iloc[:, : then.shape[1]], then, obj=file.name)


def test_a_results_folder_runs_again_in_place(released, interface, tmp_path):
    folder = shutil.copytree(released / "study", tmp_path / "study")
    list_the_classes(folder / "study.yaml")
    result = snakemake(folder)
    assert result.returncode == 0, result.stdout
    # It was made on request, and has moved aside with the other old models.
    requested = "reports/models/images/phow/quick/gpc.h5"
    assert [file for file in interface["files"]["study"] if not (folder / file).exists()] == [requested]
    assert not rules_run(folder)
    for file in (released / "study/reports/tables").glob("*.csv"):
        then, now = cells(file), cells(folder / "reports/tables" / file.name)
        assert list(now)[: then.shape[1]] == list(then), file.name
    # The release's searches could fall back to a scheme that the config left out, which is corrected.
    searches = pd.read_csv(released / "study/reports/tables/searches.csv").dropna(subset="fallback")
    wrong = searches[~searches.fallback.isin(yaml.safe_load((folder / "study.yaml").read_text())["schemes"])]
    for name in ("scores", "predictions", "formulas"):
        then, now = (pd.read_csv(f / f"reports/tables/{name}.csv") for f in (released / "study", folder))
        now = now[now.method != "fixed-recipe"].reset_index(drop=True)
        # Fusions and the ensembles on words take the search's formula too.
        run = ["dataset", "preset"]
        kept = ~then.set_index(run).index.isin(wrong.set_index(run).index) | (then.features == "ltp")
        # These two kept training rows then, and approximate their kernels now.
        kept &= ~then.method.isin(["fused", "ensemble"])
        assert kept.mean() > 0.4
        pd.testing.assert_frame_equal(now[list(then)][kept], then[kept], atol=1e-6, obj=name)
    for file in released.glob("study/data/derived/**/*.h5"):
        if file.name == "counts.h5" or {"scores", "ensembles"} & set(file.parts):
            assert_has_all_of(folder / file.relative_to(released / "study"), file)


def assert_has_all_of(new, old):
    """Programs read these files by the names that the docs give."""
    with h5py.File(old) as then, h5py.File(new) as now:
        names = []
        then.visit(names.append)
        for name in ("/", *names):
            assert set(then[name].attrs) <= set(now[name].attrs), (old, name)
            # The default ensemble held out only half of its rows then.
            if not (old.name == "ensemble.h5" and name.endswith("held")):
                assert getattr(then[name], "shape", None) == getattr(now[name], "shape", None), (old, name)


def test_a_model_of_the_release_says_that_it_has_no_probabilities(released, tmp_path, capsys):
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
def test_a_damaged_model_opens_or_is_refused_and_never_hangs(released, tmp_path, times):
    """Without a checksum, damage among its numbers cannot be seen."""
    models, rng, refused = sorted(released.glob("*/reports/models/**/*.h5")), random.Random(0), 0
    for _ in range(times):
        (file := tmp_path / "model.h5").write_bytes(damaged(rng.choice(models).read_bytes(), rng))
        try:
            load_model(file)
        except InputError as error:
            assert str(file) in str(error)
            refused += 1
    assert refused >= times / 3

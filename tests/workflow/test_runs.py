"""The real workflow on a tiny study."""

import io
import json
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
import yaml
from commands import evoweight, predicted_csv, snakemake, table
from examples import TEXTURES, write_class_folders
from sklearn.metrics import f1_score
from studies import FEATURES, FOLD, SEARCH, TINY

from evoweight import BagOfWords, EvolvedWeighting, load_model
from evoweight.data.splits import Splits
from evoweight.encoders.features import read_features


def stored(path, name):
    with h5py.File(path) as file:
        return file[name][:]


def test_tables_have_the_public_columns_and_agree(finished):
    scores, predictions = table(finished, "scores"), table(finished, "predictions")
    key = ["dataset", "features", "method", "preset", "seed", "fold"]
    assert list(scores) == [*key, "macro_f1", "accuracy", "auc", "kappa", "mae", "rmse", "r2", "spearman"]
    assert list(predictions) == [*key, "sample", "group", "truth", "predicted"]
    assert list(scores.method) == ["log-tf", "tf-chi", "fixed-recipe", "best-standard", "evolved"]
    for method, rows in predictions.groupby("method"):
        expected = f1_score(rows.truth, rows.predicted, average="macro")
        assert scores.macro_f1[scores.method == method].item() == pytest.approx(expected)
    assert scores.macro_f1.min() > 0.5
    assert {file.stem for file in (finished / "reports/figures").iterdir()} >= {
        "gains",
        "terminals",
        "fitness",
    }


def test_the_library_gives_the_workflows_counts_and_formula(finished):
    train = Splits.read(finished / "data/derived/tiny/splits.json").rows("0", "train")
    stored_counts = read_features([finished / FOLD / "counts.h5"], train.samples, "0").values
    images = [finished / "my images" / name for name in train.samples]
    words = BagOfWords(settings=FEATURES)
    counts = words.fit_transform(images)
    np.testing.assert_array_equal(counts.toarray(), stored_counts.toarray())
    search = EvolvedWeighting("quick", layout=words.layout_, settings=SEARCH, random_state=0).fit(
        counts, train.labels
    )
    assert (
        search.history_ == json.loads((finished / FOLD / "search/quick/seed-0.json").read_text())["history"]
    )


@pytest.mark.parametrize("method", ["evolved", "best-standard"])
def test_a_model_alone_reproduces_the_workflows_test_scores(finished, tmp_path, method):
    shutil.copy(finished / f"reports/models/tiny/phow/quick/{method}.h5", tmp_path / "model.h5")
    expected = table(finished, "predictions").query("method == @method")
    (tmp_path / "new").mkdir()
    for number, name in enumerate(expected["sample"]):
        shutil.copy(finished / "my images" / name, tmp_path / f"new/{number:02}.png")
    formulas = table(finished, "formulas")
    formula = formulas.formula[formulas.method == method].item()
    source = (
        "evolved/quick/seed-0"
        if method == "evolved"
        else formulas.method[formulas.formula == formula].iloc[0]
    )
    scores = stored(finished / FOLD / f"scores/{source}.h5", "0/scores")
    printed = pd.read_csv(io.StringIO(predicted_csv(tmp_path, "model.h5", "new")), dtype=str)
    assert list(printed) == ["sample", "label", *TEXTURES]
    assert list(printed.label) == list(expected.predicted)
    np.testing.assert_array_equal(printed[list(TEXTURES)].map(float), scores)
    model = load_model(tmp_path / "model.h5")
    np.testing.assert_array_equal(model.decision_function([tmp_path / "new/07.png"]), scores[7:8])
    assert model.formula_ == formula


def test_predict_names_bad_input_and_prints_no_rows(finished, tmp_path):
    model, good = finished / "reports/models/tiny/phow/quick/evolved.h5", finished / "my images/brick/00.png"
    (tmp_path / "bad.png").write_text("no pixels")
    for arguments, message in (
        ((model, good, "bad.png"), "bad.png: cannot be read"),
        ((good, good), "as HDF5"),
    ):
        result = evoweight(tmp_path, "predict", *arguments)
        assert (result.returncode, len(result.stdout.splitlines())) == (2, 1)
        assert message in result.stdout


def test_evoweight_run_with_folds_and_odd_names(tmp_path):
    images = write_class_folders(tmp_path / "it's {a} $set", per_class=8)
    (images / "brick").rename(images / "=1+1")
    before = sorted(images.rglob("*"))
    (tmp_path / "out dir").mkdir()
    own = {"datasets": {images.name: {"path": "x", "split": {"folds": 2}}}, "scoring": {"folds": 2}}
    own |= {
        "features": {"dct": {"words": 8}},
        "schemes": ["tf"],
        "report": TINY["report"],
        "formulas": {"My own": "sqrt(TF)"},
    }
    (tmp_path / "out dir/config.yaml").write_text(yaml.safe_dump(own))
    result = evoweight(tmp_path, "run", images.name, "--out", "out dir", "--features", "dct", "--seeds", "0")
    assert result.returncode == 0, result.stdout
    predictions = table(tmp_path / "out dir", "predictions").query("method == 'My own'")
    assert (set(predictions.dataset), set(predictions.fold)) == ({images.name}, {0, 1})
    assert sorted(predictions.truth) == ["'=1+1"] * 8 + ["grass"] * 8 + ["gravel"] * 8
    assert predictions["sample"].is_unique
    assert sorted(images.rglob("*")) == before


def keep_one_class(images):
    for label in TEXTURES[1:]:
        shutil.rmtree(images / label)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (shutil.rmtree, "images: no such folder"),
        (keep_one_class, "only one class, 'brick'"),
        (lambda images: [file.unlink() for file in images.glob("grass/0[0-4].png")], "class 'grass' has 3"),
        (
            lambda images: (images / "grass/03.png").write_text("no pixels"),
            "03.png: cannot be read as an image",
        ),
        (lambda images: None, "400 words cannot be learned from the "),
    ],
)
def test_bad_input_stops_with_its_cause(tmp_path, spoil, message):
    images = write_class_folders(tmp_path / "images", per_class=8)
    (tmp_path / "out").mkdir()
    few = {"datasets": {"images": {"path": "x"}}, "features": {"dct": {"sample_per_image": 5}}}
    (tmp_path / "out/config.yaml").write_text(yaml.safe_dump(few))
    spoil(images)
    result = evoweight(tmp_path, "run", "images", "--out", "out", "--features", "dct")
    assert result.returncode == 2, result.stdout
    assert message in result.stdout[-600:]
    assert "Traceback" not in result.stdout


def test_a_users_config_gets_nothing_from_the_demo(tmp_path):
    result = snakemake(tmp_path, config={"schemes": ["tf"]})
    assert (result.returncode, result.stdout.splitlines()[-1]) == (2, "error: datasets: this key is required")

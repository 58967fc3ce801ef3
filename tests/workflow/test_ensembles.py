"""The ensembles' branch, through the real workflow."""

import io

import numpy as np
import pandas as pd
from commands import predicted_csv, snakemake, table
from sklearn.datasets import load_wine
from studies import SCORES, TINY, planned_rules, write_study

from evoweight import load_model
from evoweight.evaluation.scores import read_scores

SIZES = {"subspaces": 3, "epochs": 20, "trees": 10, "components": 8}


def predicted(folder, *arguments):
    return (
        pd.read_csv(io.StringIO(predicted_csv(folder, *arguments)), dtype=str)
        .iloc[:, 2:]
        .map(float)
        .to_numpy()
    )


def test_a_table_from_its_file_to_predictions(tmp_path):
    wine = load_wine(as_frame=True).frame.iloc[:, [0, 6, 9, 12, 13]].rename(columns={"target": "label"})
    wine = wine.assign(tint=np.where(wine.color_intensity > 4, "dark", "pale"), split=["train", "test"] * 89)
    wine.loc[::7, "alcohol"] = np.nan
    wine.to_csv(tmp_path / "wine.csv", index=False)
    config = {
        "datasets": {"wine": {"path": "wine.csv"}},
        "search": {"presets": ["quick"]},
        "report": TINY["report"],
        "ensembles": {"methods": ["gpc", "e4", "ensemble"], "quick": SIZES},
    }
    models = [f"reports/models/wine/table/quick/{method}.h5" for method in ("e4", "ensemble")]
    result = snakemake(tmp_path, "all", models[0], config=config)
    assert result.returncode == 0, result.stdout
    scores = table(tmp_path, "scores")
    assert (list(scores.method), scores.auc.min() > 0.95) == (["gpc", "e4", "ensemble"], True)
    assert (tmp_path / "reports/figures/ranks.png").exists()
    wine.query("split == 'test'").drop(columns=["label", "split"]).iloc[:, ::-1].to_csv(
        tmp_path / "new.csv", index=False
    )
    for model, method in zip(models, ("e4", "ensemble"), strict=True):
        stored = read_scores(tmp_path / f"data/derived/wine/table/ensembles/quick/{method}.h5")["0"]
        np.testing.assert_allclose(predicted(tmp_path, model, "new.csv"), stored.scores, atol=1e-12)
    config["ensembles"]["custom"] = {"My vote": {"members": ["gpc", "s-d", "ensemble"], "rule": "vote"}}
    assert planned_rules(tmp_path, config) == {"score_ensembles", "tabulate", "figures", "all"}


def test_words_and_textures_are_fused_into_one_model(tmp_path):
    write_study(tmp_path)
    config = TINY | {"schemes": ["tf-chi"], "ensembles": {"quick": SIZES}}
    config["datasets"] = {"tiny": TINY["datasets"]["tiny"] | {"ensembles": ["gpc"]}}
    on_words = "reports/models/tiny/phow/quick/gpc.h5"
    result = snakemake(
        tmp_path, SCORES, "reports/models/tiny/phow+ltp+lpq/quick/fused.h5", on_words, config=config
    )
    assert result.returncode == 0, result.stdout
    scores = table(tmp_path, "scores").set_index(["features", "method"]).macro_f1
    assert scores["phow+ltp+lpq", "fused"] > 0.7
    assert min(scores[features, "gpc"] for features in ("phow", "ltp", "lpq")) > 0.5
    fused = read_scores(tmp_path / "data/derived/tiny/phow+ltp+lpq/fold-0/scores/fused/quick.h5")["0"]
    images = [tmp_path / "my images" / name for name in fused.samples]
    found = predicted(tmp_path, "reports/models/tiny/phow+ltp+lpq/quick/fused.h5", *images)
    np.testing.assert_array_equal(found, fused.scores)
    stored = read_scores(tmp_path / "data/derived/tiny/phow/ensembles/quick/gpc.h5")["0"]
    np.testing.assert_allclose(
        load_model(tmp_path / on_words).decision_function(images), stored.scores, atol=1e-9
    )

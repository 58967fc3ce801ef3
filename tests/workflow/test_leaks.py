"""No method learns from test rows: not from their labels, and not from their values."""

import re

import h5py
import numpy as np
import pandas as pd
from commands import SNAKEFILE, snakemake, table
from examples import TEXTURES
from experiments import GRADES, measurements, patients
from PIL import Image
from sklearn.datasets import load_wine
from studies import FEATURES, SCORES, SEARCH, write_study

from evoweight.encoders.features import channel_in
from evoweight.evaluation.scores import read_scores
from evoweight.methods.members.settings import METHODS
from evoweight.support.storage import get_state, read_provenance

SIZES = {"subspaces": 2, "epochs": 5, "trees": 5, "components": 6, "net_rounds": 2, "tree_rounds": 2}
STUDY = {
    "datasets": {
        "images": {
            "path": "my images/sheet.csv",
            "features": ["auto", "deep", "ltp"],
            "channels": ["deep"],
            "ensembles": ["gpc"],
        },
        "series": {"path": "series/sheet.csv", "features": ["auto", "series"]},
        "table": {"path": "table.csv", "features": ["auto", "table"]},
    },
    "features": {"deep": {"words": FEATURES["words"]}, "series": {"words": 8}, "ltp": {"mapping": "riu2"}},
    "schemes": ["tf-chi"],
    "scoring": {"folds": 2},
    "search": {"presets": ["quick"], "seeds": 1, "quick": SEARCH | {"folds": 2}, "best": SEARCH},
    "ensembles": {"quick": SIZES},
}
# Only a network's features bring `pooled-svm`, and these tests run without one. One channel of each sort
# is enough for `auto`.
STAND_INS = """
import sys
from warm_python import hand_over

hand_over()

def describe(self, pixels):
    found = Dct().describe(pixels)
    return found._replace(whole=abs(found.vectors).mean(axis=0))

if {"snakemake", "--recipe"} & set(sys.orig_argv):
    from evoweight.descriptors.dct import Dct
    from evoweight.descriptors.deep import Deep
    from evoweight.encoders import auto_channels

    Deep.found_keys, Deep._loaded = lambda *given: {}, lambda self: None
    Deep.needs, Deep.describe, every = (), describe, auto_channels.image_channels
    kept = "sift", "histogram", "measurements"
    auto_channels.image_channels = lambda *given: {n: every(*given)[n] for n in kept}
"""
METHOD_KINDS = {
    kind
    for file in (SNAKEFILE.parent / "src/evoweight/methods").glob("*.py")
    for kind in re.findall(r'kind: Literal\["(\w+)"\]', file.read_text())
}
KINDS_OF_EXPERIMENTS = {"tailored", "regression"}
OTHER_LABEL = dict(zip(TEXTURES, ("grass", "a new class", "brick"), strict=True))


def write_data(folder, is_changed):
    """The change gives every test row another label, and the last one of each class other values."""
    write_study(folder)
    rng, noise = np.random.default_rng(0), np.random.default_rng(1)
    sheet = pd.read_csv(folder / "my images/sheet.csv")
    wine = load_wine(as_frame=True).frame.groupby("target").head(12).iloc[:, :5].reset_index(drop=True)
    wine.loc[::5, "alcohol"] = np.nan
    waves = [np.sin(np.arange(60) * (1 + row // 12) / 4 + rng.normal(size=60) / 3) for row in sheet.index]
    if is_changed:
        sheet["label"] = sheet.label.where(sheet.split == "train", sheet.label.map(OTHER_LABEL))
        for row in (11, 23, 35):
            pixels = noise.integers(256, size=(40, 40), dtype=np.uint8)
            Image.fromarray(pixels).save(folder / "my images" / sheet.path[row])
            wine.loc[row], waves[row] = 1000.0 + row, 50 * noise.normal(size=60)
    sheet.to_csv(folder / "my images/sheet.csv", index=False)
    wine.join(sheet[["label", "split"]]).to_csv(folder / "table.csv", index=False)
    (folder / "series").mkdir()
    for row, wave in enumerate(waves):
        np.save(folder / f"series/{row:02}.npy", wave[:, None])
    sheet.assign(path=[f"{row:02}.npy" for row in sheet.index]).to_csv(
        folder / "series/sheet.csv", index=False
    )


def test_no_method_learns_from_test_rows(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(STAND_INS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    clean, changed = tmp_path / "clean", tmp_path / "changed"
    for folder, cores in ((clean, "2"), (changed, "1")):
        write_data(folder, folder == changed)
        result = snakemake(folder, SCORES, "--cores", cores, config=STUDY)
        assert result.returncode == 0, result.stdout
    kinds = set()
    for file in clean.glob("data/derived/**/*.h5"):
        twin, made = changed / file.relative_to(clean), read_provenance(file)
        if made["stage"] == "learn_vocabulary":
            with h5py.File(file) as first, h5py.File(twin) as second:
                for name in first.get("channels", [""]):
                    np.testing.assert_equal(
                        *(get_state(channel_in(own, name)["centres"]) for own in (first, second))
                    )
        if made["stage"] == "score":
            kinds.add(made["settings"]["method"]["kind"])
            first, second = (read_scores(path, held=True)["0"] for path in (file, twin))
            assert first.learned == second.learned, file
            np.testing.assert_equal(first.held, second.held, err_msg=str(file))
            rows = [row for row in range(12) if row % 4 != 3]
            np.testing.assert_allclose(first.scores[rows], second.scores[rows], atol=1e-9, err_msg=str(file))
    assert kinds == METHOD_KINDS - KINDS_OF_EXPERIMENTS
    assert set(table(clean, "scores").method) >= {*METHODS, "evolved", "fused", "pooled-svm", "1-nn", "best"}
    for name in ("formulas", "generations", "fronts"):
        pd.testing.assert_frame_equal(table(clean, name), table(changed, name))
    assert (
        table(changed, "scores").query("method != 'chance'").macro_f1.max()
        < 0.5
        < table(clean, "scores").macro_f1.median()
    )
    assert "no training sample of class a new class" in " ".join(table(changed, "warnings").warning)


COUNTED = {"features": ["auto"], "channels": ["counts"]}
EXPERIMENTS = {
    "datasets": {
        "number": COUNTED | {"path": "number.csv", "covariates": ["age", "sex"]},
        "grades": COUNTED | {"path": "grades.csv", "order": GRADES, "positive": "high", "specificity": 0.9},
        "patients": COUNTED | {"path": "patients.csv", "unit": "group"},
    },
    "search": {"best": {"evaluations": 30}},
    "ensembles": {"robust": {"trees": 6}},
}


def write_experiments(folder, is_changed):
    """The last 24 rows are tested. The change gives them other labels, and the last 6 other values too."""
    frame = measurements(84)
    frames = {
        "number": frame.drop(columns="grade"),
        "grades": frame.drop(columns=["label", "age", "sex"]).rename(columns={"grade": "label"}),
        "patients": patients(14),
    }
    folder.mkdir()
    for name, rows in frames.items():
        if is_changed:
            rows.loc[60:, "label"] = np.roll(rows.label[60:].to_numpy(), 6)
            rows.loc[78:, rows.columns.intersection(["word0", "age"])] += 900
            rows.loc[78:, rows.columns.intersection(["sex"])] = "other"
        rows.assign(split=["train"] * 60 + ["test"] * 24).to_csv(folder / f"{name}.csv", index=False)


def test_no_interval_threshold_order_pooling_or_covariate_learns_from_test_rows(tmp_path):
    clean, changed, methods = tmp_path / "clean", tmp_path / "changed", ""
    for folder, cores in ((clean, "2"), (changed, "1")):
        write_experiments(folder, folder == changed)
        result = snakemake(folder, SCORES, "--cores", cores, config=EXPERIMENTS)
        assert result.returncode == 0, result.stdout
    for file in clean.glob("data/derived/*/auto/fold-0/scores/**/*.h5"):
        methods += str(read_provenance(file)["settings"]["method"])
        first, second = (
            read_scores(path, held=True)["0"] for path in (file, changed / file.relative_to(clean))
        )
        assert first.learned == second.learned and (first.truth != second.truth).any(), file
        np.testing.assert_equal(first.held, second.held, err_msg=str(file))
        same = np.arange(len(first.truth) * 3 // 4)
        for name in ("scores", "limits", "probabilities", "called_positive"):
            if (values := getattr(first.rows(same), name)) is not None:
                np.testing.assert_allclose(
                    values, getattr(second.rows(same), name), atol=1e-9, err_msg=str(file)
                )
    assert all(f"'{kind}'" in methods for kind in KINDS_OF_EXPERIMENTS)

"""The demo's cells, from the planted difference to the page, and a round of labelling."""

import io
import shutil

import numpy as np
import pandas as pd
from commands import evoweight, table
from experiments import measurements
from manual import keep_short

from evoweight import load_model
from evoweight.data.demo import builtin_sheet
from evoweight.data.generated_cells import LARGER
from evoweight.data.splits import Splits

QUICK = "--cores=2", "--set=report.formats=[png]", "--set=report.dpi=50", "--set=search.best.evaluations=8"


def test_the_planted_difference_reaches_the_page_and_the_features_come_out(follow, tmp_path):
    keep_short(out := tmp_path / "results", "cells", builtin="cells")
    sheet = pd.read_csv(file := builtin_sheet("cells", out / "data/downloads")).groupby("donor").head(5)
    sheet.loc[sheet.index[::10], "label"], wrong = "", sheet.path.iloc[6]
    sheet.loc[sheet.path == wrong, "label"] = "control"
    sheet.to_csv(file, index=False)
    said = follow("docs/finding.md", tmp_path)
    first, page = table(out, "differences").iloc[0], (out / "reports/report.html").read_text()
    assert first.low < LARGER < 1.05 * first.high
    told = "In treated, the area of the darkest parts over that of the central body is 1."
    assert told in said and page.index(told) < page.index("A rule of 2") < page.index('id="machinery"')
    assert "of the model&#39;s lead over chance" in page and "do not quote it" not in page
    assert "donor-" not in page and table(out, "suspect_labels")["sample"][0] == wrong
    assert [file.name for file in out.glob("reports/tables/**/*.csv") if pd.read_csv(file).empty] == []
    answers, unknown = table(out, "unlabelled/cells"), sheet[sheet.label == ""]
    assert list(answers["sample"]) == list(unknown.path) and np.mean(answers.label == "control") > 0.8
    assert set(table(out, "to_label")["sample"]) == set(unknown.path[unknown.split == "train"])

    models, some = out / "reports/models/cells", [file.with_name(name) for name in sheet.path[:3]]
    best, rule = (load_model(models / f"{name}.h5") for name in ("best", "rule"))
    tested = table(out, "predictions").query("method == 'rule'")
    assert list(rule.predict([file.with_name(name) for name in tested["sample"]])) == list(tested.predicted)
    assert len(repr(best).splitlines()) == 3 and rule.formula_ in repr(rule)
    printed = evoweight(tmp_path, "embed", models / "best.h5", *some).stdout
    np.testing.assert_allclose(
        pd.read_csv(io.StringIO(printed), index_col=0), best.transform(some), rtol=1e-4, atol=1e-5
    )
    measured = pd.read_csv(tmp_path / "measurements.csv", index_col=0)
    first = measured.loc[[str(path.relative_to(tmp_path)) for path in some]]
    np.testing.assert_allclose(first, rule.measurements(some), rtol=1e-4, atol=1e-5)
    assert len(measured) == 240 and 100 < first["area of the central body (px²)"].min() < 48 * 48


def test_a_sheet_to_label_is_filled_in_and_given_back(tmp_path):
    frame = measurements(120).drop(columns="label").rename(columns={"grade": "label"}).iloc[:, -6:]
    known = frame.assign(label=frame.label[:60], split=pd.Series(["train", "test"] * 30))
    known.to_csv(tmp_path / "table.csv", index=False)
    fit, out = (
        ("fit", "table.csv", "--out", "out", *QUICK, "--set=ensembles.robust.trees=6"),
        tmp_path / "out",
    )
    assert evoweight(tmp_path, *fit, "--", "reports/tables/scores.csv").returncode == 0
    asked = table(out, "to_label")
    asked.assign(label=frame.label[asked["sample"] - 1].to_numpy()).to_csv(
        in_place := out / "reports/tables/to_label.csv", index=False
    )
    assert (
        "Save your copy outside the results"
        in evoweight(tmp_path, *fit, f"--set=further_labels={in_place}").stdout
    )
    shutil.copy(in_place, tmp_path / "mine.csv")
    splits = "data/derived/table/splits.json"
    assert evoweight(tmp_path, *fit, "--set=further_labels=mine.csv", "--", splits).returncode == 0
    assert [len(rows) for rows in Splits.read(out / splits).folds["0"].values()] == [30 + 50, 30]

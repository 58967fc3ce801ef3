"""One study with a number, grades, a decision, groups and covariates, and what its models then do."""

import shutil
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from commands import evoweight, predicted_csv, snakemake, table
from experiments import GRADES, measurements, patients, write_blurs
from sklearn import metrics
from studies import made_once

AUTO = {"features": ["auto"]}
STUDY = {
    "datasets": {
        "blurs": AUTO
        | {"path": "blurs.csv", "covariates": ["pixel size"], "compare": {"ruler": "ruler.csv"}},
        "grades": AUTO
        | {"path": "grades.csv", "order": GRADES, "positive": ["middle", "high"], "sensitivity": 0.9}
        | {"covariates": ["sex"], "split": {"folds": 2}},
        "patients": AUTO
        | {"path": "patients.csv", "channels": ["counts"], "unit": "group", "positive": "ill"},
    },
    "search": {"best": {"evaluations": 20}},
    "ensembles": {"robust": {"trees": 15}},
    "report": {"formats": ["png"], "dpi": 50, "permutations": 50},
}


def with_split(frame, training):
    return frame.assign(split=np.where(frame.index < training, "train", "test"))


def grades(seed=0):
    return measurements(seed=seed).drop(columns="label").rename(columns={"grade": "label"})


def run_study(folder):
    (blurs := with_split(write_blurs(folder, 56), 40)).to_csv(folder / "blurs.csv", index=False)
    blurs.assign(predicted=blurs.label + 1)[["path", "predicted"]].to_csv(folder / "ruler.csv", index=False)
    grades().to_csv(folder / "grades.csv", index=False)
    with_split(patients(32), 6 * 20).to_csv(folder / "patients.csv", index=False)
    result = snakemake(folder, config=STUDY)
    assert result.returncode == 0, result.stdout


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return shutil.copytree(
        made_once(tmp_path_factory, "outcomes", run_study), tmp_path_factory.mktemp("copy") / "outcomes"
    )


def rows_of(study, name, dataset, method="best"):
    return pd.read_csv(study / f"reports/tables/{name}.csv").query(
        "dataset == @dataset and method == @method"
    )


def predicted(study, dataset, *arguments):
    return pd.read_csv(StringIO(predicted_csv(study, f"reports/models/{dataset}/best.h5", *arguments)))


def evaluated(study, dataset, data, *arguments):
    result = evoweight(
        study,
        "evaluate",
        f"reports/models/{dataset}/best.h5",
        data,
        "--out",
        f"of-{dataset}",
        *arguments,
        "--set=report={formats: [png], dpi: 50}",
    )
    assert result.returncode == 0, result.stdout
    return study / f"of-{dataset}"


def check_the_number(study):
    answers, (best,) = rows_of(study, "predictions", "blurs"), rows_of(study, "scores", "blurs").itertuples()
    truth, values = answers.truth.astype(float), answers.predicted.astype(float)
    assert (best.mae, best.r2) == pytest.approx(
        (metrics.mean_absolute_error(truth, values), metrics.r2_score(truth, values))
    )
    median = pd.read_csv(study / "blurs.csv").label[:40].median()
    assert rows_of(study, "scores", "blurs", "median").mae.item() == pytest.approx(abs(truth - median).mean())
    assert best.mae < rows_of(study, "scores", "blurs", "columns-only").mae.item() / 2
    ruler = rows_of(study, "estimates", "blurs", "ruler").set_index("measure").estimate
    assert (ruler.mae, ruler.against_leader) == pytest.approx((1, 1 - best.mae), abs=1e-5)
    printed = predicted(study, "blurs", "blurs.csv", "--heat-maps", "maps")
    assert list(printed) == ["sample", "value", "low", "high"] and len(list(study.glob("maps/*.png"))) == 56
    np.testing.assert_allclose(printed.value[40:], values, rtol=1e-3)
    refused = evoweight(study, "predict", "reports/models/blurs/best.h5", "blurs")
    assert refused.returncode == 2 and "covariate 'pixel size'. List the samples in a sheet" in refused.stdout
    assert table(evaluated(study, "blurs", "blurs.csv"), "scores").mae[0] == pytest.approx(best.mae, rel=1e-2)


def check_the_grades(study):
    answers, ranks = rows_of(study, "predictions", "grades"), {grade: at for at, grade in enumerate(GRADES)}
    kappas = [
        metrics.cohen_kappa_score(fold.truth.map(ranks), fold.predicted.map(ranks), weights="quadratic")
        for _, fold in answers.groupby("fold")
    ]
    np.testing.assert_allclose(rows_of(study, "scores", "grades").kappa, kappas)
    for name in ("classes", "class_performance"):
        assert table(study, name).query("dataset == 'grades'")["class"].tolist() == GRADES
    (point,), calls = (
        rows_of(study, "operating_point", "grades").itertuples(),
        table(study, "class_scores/grades"),
    )
    (cleared, false_alarms), (missed, hits) = metrics.confusion_matrix(calls.truth != "low", calls.positive)
    assert (point.sensitivity, point.specificity, point.ppv, point.npv) == pytest.approx(
        np.divide(
            [hits, cleared] * 2,
            [hits + missed, cleared + false_alarms, hits + false_alarms, cleared + missed],
        ),
        abs=1e-5,
    )
    grades(seed=1).assign(group=np.arange(72) // 3).to_csv(study / "new-grades.csv", index=False)
    printed = predicted(study, "grades", "new-grades.csv", "--probabilities", "--groups")
    assert list(printed) == ["sample", "label", "unfamiliar", *GRADES, "positive", "group", "group_label"]
    assert printed.positive.tolist() == (printed.middle + printed.high >= point.threshold).tolist()
    assert printed.groupby("group").group_label.nunique().tolist() == [1] * 24


def check_the_patients(study):
    answers = rows_of(study, "group_predictions", "patients").set_index("group")
    assert answers.samples.tolist() == [6] * 12 and (answers.truth == answers.predicted).sum() >= 11
    assert answers.deciding["s0p21"].startswith("s0cell126; ")
    assert set(rows_of(study, "estimates", "patients").level) == {"groups"}
    (new := patients(8, seed=1)).to_csv(study / "new-patients.csv", index=False)
    printed = predicted(study, "patients", "new-patients.csv")
    assert list(printed) == ["group", "label", "ill", "normal", "samples", "deciding"]
    assert dict(zip(printed.group, printed.label, strict=True)) == dict(
        zip(new.group, new.label, strict=True)
    )
    assert (
        table(
            evaluated(study, "patients", "new-patients.csv", "--set=unit=group"), "operating_point"
        ).positives.item()
        == 4
    )
    refused = evoweight(
        study,
        "evaluate",
        "reports/models/patients/best.h5",
        "new-patients.csv",
        "--out=x",
        "--set=positive=normal",
    )
    assert refused.returncode == 2 and "positive: a model keeps what it was trained with" in refused.stdout
    new.drop(columns="group").to_csv(study / "cells.csv", index=False)
    assert (
        "needs a column 'group'"
        in evoweight(study, "predict", "reports/models/patients/best.h5", "cells.csv").stdout
    )


def check_the_page(study):
    page = (study / "reports/report.html").read_text()
    opening = page[: page.index("<nav>")]
    for text in (
        "</strong> MAE",
        "</strong> kappa",
        "12 test groups",
        "For finding middle and high, the sens",
    ):
        assert text in opening
    assert "What do the images add to the covariates?</h3><p>A clear gain" in opening
    assert "had 192 samples in 32 groups" in page and "s0p21" not in page and "s0cell" not in page
    figures = {file.parent.parent.name for file in study.glob("reports/figures/*/blurs/auto.png")}
    assert figures == {"predicted", "bland_altman", "samples", "errors", "heat_maps"} | {
        "differences",
        "zones",
        "rule",
        "words",
        "map",
        "suspects",
    }
    assert "As the label rises by " in page


def test_each_outcome_from_the_config_to_new_samples(study):
    """It is one test, so that parallel workers do not each run the study."""
    for check in (check_the_number, check_the_grades, check_the_patients, check_the_page):
        check(study)


@pytest.mark.parametrize("key", ["outcome=number", "unit=group", "covariates=[age]"])
def test_the_papers_study_refuses_what_it_cannot_do_and_points_to_fit(tmp_path, key):
    frame = patients().assign(age=40 + np.arange(144) // 6 % 7)
    frame.assign(label=frame.age if "number" in key else frame.label).to_csv(
        tmp_path / "data.csv", index=False
    )
    result = evoweight(tmp_path, "run", "data.csv", "--out", "out", "--set", key)
    assert result.returncode == 2 and "Use evoweight fit" in result.stdout

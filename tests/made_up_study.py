"""The stored tables of a study that never ran, of any size and with awkward names."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from evoweight.evaluation.results import Result, with_best_standard
from evoweight.evaluation.scores import Scores
from evoweight.report import evidence, records
from evoweight.report.alarms import alarms
from evoweight.report.contents import STORED
from evoweight.report.decisions import operating_points
from evoweight.report.shown import leading_methods
from evoweight.report.stored import csv_text, table_of
from evoweight.report.verdicts import verdicts
from evoweight.support.formats import REPORT

ODD_CLASSES = [
    "<b>50%_&",
    "=1+1",
    "-1",
    "$x$ \\relax {[*",
    "опухоль",
    "腫瘍細胞",
    "a very long name of a class " * 3,
]
ODD_DATASETS = [
    "<i>#1_&</i>",
    "Гистология",
    "組織学",
    "the same long beginning " * 3,
    "the same long beginning " * 4,
]
FORMULAS = {
    "robust": "log1p(TF); 0.35 * sqrt(whiten(TF^0.3)) - -1e-09; max(abs(KIN), near(TF / (1 + AREA)))",
    "paper": " + ".join(["log2(TFRF * (CHI - square(IG / sqrt(TF + N))))"] * 12),
}
SCHEMES = {"tf": "TF", "log-tf": "log2(1 + TF)"}
SECRET = "patient-4711"


def _verdicts(results, searches, names):
    """The bootstrap is slow, so the first data set's stands for all."""
    first = verdicts([result for result in results if result.key["dataset"] == names[0]], searches)
    return [first.assign(dataset=name) for name in names]


def write_tables(folder, datasets, classes, skills=(1.2, 1.6, 2.2, 1.4)):
    """`skills` are of the two schemes and the two presets."""
    rng, results, searches, curves, sets = np.random.default_rng(0), [], [], [], []
    labels = np.array(sorted([*ODD_CLASSES, *(f"class {n}" for n in range(classes))][:classes]))
    names = [*ODD_DATASETS, *(f"set {n}" for n in range(datasets))][:datasets]
    truth = np.repeat(labels, max(3, 60 // classes))
    samples = np.array([f"{SECRET}-{n}" for n in range(len(truth))])

    def add(key, skill, formula=""):
        scores = rng.normal(size=(len(truth), classes)) + skill * (truth[:, None] == labels)
        learned = {"formula": formula, "c": 1, "validation_f1": skill + rng.random() / 99}
        rows = labels, samples, np.full(len(truth), ""), truth
        results.append(Result(key, Scores(scores, *rows, learned, {}, softmax(scores, axis=1))))

    for name in names:
        key = {"dataset": name, "features": "phow", "method": "", "preset": "", "seed": "", "fold": "0"}
        for (method, formula), skill in zip(SCHEMES.items(), skills, strict=False):
            add(key | {"method": method}, skill, formula)
        for (preset, formula), skill in zip(FORMULAS.items(), skills[2:], strict=True):
            own = key | {"method": "evolved", "preset": preset}
            curves.append(own | {"count": np.arange(9), "weight": (np.arange(9) / 8) ** (1 / skill)})
            for seed in "012":
                add(own | {"seed": seed}, skill, formula)
                history = [
                    {"generation": at, "best_fitness": value, "best_formula": formula if at else "TF"}
                    for at, value in enumerate(np.sort(rng.random(6)))
                ]
                searches.append(
                    (results[-1].key, {"history": history, "front": [], "fitness": 1, "fallback": None})
                )
        sizes = {"classes": classes, "samples": len(truth), "groups": 0, "folds": 1, "train": 9, "test": 9}
        sets.append(key | sizes | {"medium": "images", "terms": 600})
    results = with_best_standard(results, SCHEMES)
    for name in names:
        for method, skill in (("svm", 1), ("e4", 2)):
            add(key | {"dataset": name, "features": "lpq", "method": method, "preset": "robust"}, skill)
    moved = [
        key
        | {"source": a, "source_features": "phow", "preset": "robust", "dataset": b, "macro_f1": rng.random()}
        for a in names
        for b in names
        if a != b
    ]
    about = [("methods", "", f"{names[0]} was scored on 50% of {names[-1]}."), ("report", "control", "e4")]
    # Intervals are slow too, so two data sets stand for all.
    leading = {m: own for m, own in leading_methods(records.shown_of(results)).items() if m[0] in names[:5:4]}
    contexts = {names[0]: evidence.Context(["a <b>doubt"], {"site": {n: SECRET + n[-1] for n in samples}})}
    tables = evidence.of_leaders(results, leading, contexts, [*SCHEMES, "svm", "e4"], 0)
    tables |= records.of_results(results, searches) | {
        "alarms": alarms(leading, tables["estimates"], operating_points(leading, {}), contexts),
        "learning_curve": [[*m, rows, 0.5, 0.4, 0.6] for m in leading for rows in (10, 20)],
        "verdicts": pd.concat(_verdicts(results, searches, names)),
        "weights": records.weights(curves),
        "transfers": moved,
        "features": sets,
        "warnings": [(names[0], f"1 sample(s) are blank: <script>{SECRET}.png", "1 sample(s) are blank")],
        "about": about,
    }
    folder.mkdir(exist_ok=True)
    for name in tables.keys() & STORED.keys():
        (folder / f"{name}.csv").write_text(csv_text(table_of(name, tables[name])), "utf-8", newline="")
    REPORT.write_json(folder / "provenance.json", {}, {})
    return folder

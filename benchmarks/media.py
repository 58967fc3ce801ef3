"""`evoweight fit` on series, sound, depth, tables and few samples, beside the tools of each field."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.common import ROOT, Folders, Row, at_most, speed_up, verdict
from benchmarks.processes import fitted
from evoweight import BagOfWords, TermWeighting
from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.data.splits import Splits

_PEERS_PYTHON = os.environ.get("EVOWEIGHT_PEERS", ROOT / ".venv/peers/bin/python")


def _fit(folders: Folders, data: Path) -> tuple[pd.DataFrame, float]:
    """Each method's mean scores in %, and the processor time of the whole command with its report."""
    out, seconds = fitted(data, folders.out)
    scores = pd.read_csv(out / "reports/tables/scores.csv")
    return 100 * scores.groupby("method")[["macro_f1", "accuracy", "auc"]].mean(), seconds


def _peer(folders: Folders, name: str, calls: list[dict[str, Any]]) -> list[tuple[list, float]]:
    task, results = (folders.out / f"{name}-{what}.json" for what in ("task", "results"))
    if not results.exists():
        task.write_text(json.dumps(calls))
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
        command = [_PEERS_PYTHON, "-P", Path(__file__).with_name("peers.py"), name, task, results]
        subprocess.run(command, check=True, env=os.environ | one_thread | {"PYTHONPATH": ""})
    return json.loads(results.read_text())


def _against(what: str, ours: float, peer: float, margin: float | None = 0) -> Row:
    goal = () if margin is None else (f"+{margin:g}", verdict(ours - peer >= margin))
    return Row(what, f"{ours:.2f}", f"{peer:.2f}", f"{ours - peer:+.2f}", *goal)


def series(folders: Folders) -> Iterator[Row]:
    sets = sorted((folders.data / "ucr").iterdir())
    ours = [_fit(folders, folder) for folder in sets]
    sides = [[np.loadtxt(own / f"{own.name}_{side}.tsv") for side in ("TRAIN", "TEST")] for own in sets]
    calls = [
        {"train": a[:, 1:].tolist(), "labels": a[:, 0].tolist(), "test": b[:, 1:].tolist()} for a, b in sides
    ]
    theirs = _peer(folders, "multirocket", calls)
    pairs = [
        (scores.accuracy["best"], 100 * np.mean(test[:, 0] == predicted))
        for (scores, _), (_, test), (predicted, _) in zip(ours, sides, theirs, strict=True)
    ]
    yield from (_against(f"{own.name}, accuracy", *pair, None) for own, pair in zip(sets, pairs, strict=True))
    yield _against("mean accuracy, against MultiRocket", *np.mean(pairs, axis=0))
    yield at_most(
        "time of all, against MultiRocket", *(sum(own for _, own in side) for side in (ours, theirs)), 5
    )


def sound_and_depth(folders: Folders) -> Iterator[Row]:
    for name, measure, target in ("spoken_digits", "macro_f1", 85), ("msr_action3d_depth", "accuracy", 90):
        scores, seconds = _fit(folders, folders.data / f"{name}.csv")
        best, simple = scores[measure][["best", "simple"]]
        yield Row(
            f"{name}, {measure}",
            f"{best:.1f}",
            f"simple {simple:.1f}",
            f"{seconds:.0f} s",
            str(target),
            verdict(best >= target),
        )


def tables(folders: Folders) -> Iterator[Row]:
    """For each fold, AutoGluon gets a fifth of the time that `fit` took with all five."""
    calls, truths, aucs, seconds = [], [], [], 0.0
    for file in sorted((folders.data / "uci").iterdir()):
        scores, own = _fit(folders, file)
        aucs, seconds = [*aucs, scores.auc["best"]], seconds + own
        (stored,) = fitted(file, folders.out)[0].glob("data/derived/*/splits.json")
        splits, cells = Splits.read(stored), read_data(file, DataSettings(path=str(file)), "table")[1].values
        for train, test in (splits.folds[fold].values() for fold in splits.scored_folds):
            rows = {"train": cells[train].tolist(), "test": cells[test].tolist()}
            calls.append(rows | {"labels": [splits.labels[row] for row in train], "seconds": own / 5})
            truths.append([splits.labels[row] for row in test])
    for name, margin in ("autogluon", 0), ("catboost", None):
        chances, times = zip(*_peer(folders, name, calls), strict=True)
        theirs = 100 * np.mean(list(map(roc_auc_score, truths, chances)))
        yield _against(f"mean AUC against {name}", np.mean(aucs), theirs, margin)
        yield speed_up(f"time against {name}", seconds, sum(times))


def few_samples(folders: Folders) -> Iterator[Row]:
    """`run` refuses one sample a class, so log-tf is put together here, with the best C on the test rows."""
    for name in ("flowers17", "uc_merced"):
        whole = pd.read_csv(folders.data / f"{name}.csv")
        whole["path"], test = [str(folders.data / own) for own in whole.path], whole.split == "test"
        for count in (1, 5):
            train = whole[~test].groupby("label").sample(count, random_state=0)
            pd.concat([train, whole[test]]).to_csv(sheet := folders.out / f"{name}-{count}.csv", index=False)
            f1s = _fit(folders, sheet)[0].macro_f1
            weighting = make_pipeline(BagOfWords(), TermWeighting("log-tf"))
            known, new = (
                weighting.fit_transform(list(train.path)),
                weighting.transform(list(whole.path[test])),
            )
            guesses = (LinearSVC(C=c).fit(known, train.label).predict(new) for c in (0.1, 1, 10, 100))
            log_tf = 100 * max(f1_score(whole.label[test], own, average="macro") for own in guesses)
            for rival, theirs in ("simple", f1s["simple"]), ("log-tf", log_tf):
                yield _against(f"{name}, {count} a class, macro-F1 against {rival}", f1s["best"], theirs, 10)

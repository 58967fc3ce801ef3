"""The final SVM with its tuning of C, and opening it as a model."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

from benchmarks.common import Folders, Row, duration, speed_up, timed, training_counts, verdict
from evoweight import TermWeighting
from evoweight.data.folds import stratified_folds
from evoweight.encoders.channel import Channel
from evoweight.encoders.features import Features
from evoweight.methods.method import Training
from evoweight.methods.model import Model
from evoweight.methods.model_file import load_model, write_model
from evoweight.methods.solvers.settings import ScoringSettings
from evoweight.methods.weighted import Weighted

_PHOW = Channel.of({"kind": "phow"})


def _training(counts: sparse.csr_array, classes: np.ndarray) -> Training:
    return Training({"words": Features(counts, _PHOW.encoder.layout)}, classes)


def tuned_scoring(folders: Folders) -> Iterator[Row]:
    counts, classes = training_counts(folders, "caltech101")
    # Three values of C keep the peer to minutes.
    settings, training = ScoringSettings(c_grid=(0.1, 1, 10)), _training(counts, classes)
    ours, svm = timed(Weighted(formula="log-tf", scoring=settings).fit, training)
    folds = stratified_folds(classes, None, settings.folds, settings.seed, "folds")
    grid = GridSearchCV(LinearSVC(random_state=0), {"C": settings.c_grid}, scoring="f1_macro", cv=folds)
    rows = TermWeighting("log-tf").fit_transform(counts)
    theirs, _ = timed(grid.fit, rows, classes)
    yield speed_up("scoring with tuned C, 102 classes x 12000 terms, against LinearSVC", ours, theirs, 20)
    gap = np.abs(svm.scores(training.channels) - grid.decision_function(rows)).max()
    yield Row(
        "the C that each chose", f"{svm.c:g}", f"{grid.best_params_['C']:g}", f"scores within {gap:.0e}"
    )


def loading(folders: Folders) -> Iterator[Row]:
    counts, classes = training_counts(folders, "caltech101")
    formula, path = "; ".join(["whiten(log1p(TF + KIN))"] * 5), folders.out / "model.h5"
    method = Weighted(formula=formula, scoring=ScoringSettings(c_grid=(1,)))
    vocabulary = np.zeros((600, 128), np.float32)
    model = Model(method.kind, method.fit(_training(counts, classes)), {"words": (_PHOW, vocabulary)})
    write_model(model, path, {})
    seconds, _ = timed(load_model, path)
    what = "load_model, 102 classes x 5 formulas x 12000 terms"
    yield Row(what, duration(seconds), "", f"{path.stat().st_size / 1e6:.0f} MB", "1 s", verdict(seconds < 1))

"""The final SVM with its tuning of C, and opening it as a model."""

from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

from benchmarks.common import Folders, Row, duration, speed_up, timed, training_counts, verdict
from evoweight import BagOfWords, TermWeighting
from evoweight.methods.solvers.settings import ScoringSettings
from evoweight.methods.solvers.weighted_svm import fit_weighted_svm
from evoweight.descriptors.descriptor import PhowSettings
from evoweight.methods.model import Model, Source
from evoweight.methods.model import load_model, save_model
from evoweight.data.folds import stratified_folds


def tuned_scoring(folders: Folders) -> Iterator[Row]:
    counts, classes = training_counts(folders, "caltech101")
    # Three values of C keep the peer to minutes.
    settings, weighting = ScoringSettings(c_grid=(0.1, 1, 10)), TermWeighting("log-tf")
    ours, svm = timed(fit_weighted_svm, weighting, counts, classes, None, settings)
    folds = stratified_folds(classes, None, settings.folds, settings.seed, "folds")
    grid = GridSearchCV(LinearSVC(random_state=0), {"C": settings.c_grid}, scoring="f1_macro", cv=folds)
    rows = weighting.fit_transform(counts)
    theirs, _ = timed(grid.fit, rows, classes)
    yield speed_up("scoring with tuned C, 102 classes x 12000 terms, against LinearSVC", ours, theirs, 20)
    gap = np.abs(svm.scores(counts) - grid.decision_function(rows)).max()
    yield Row(
        "the C that each chose", f"{svm.c:g}", f"{grid.best_params_['C']:g}", f"scores within {gap:.0e}"
    )


def loading(folders: Folders) -> Iterator[Row]:
    counts, classes = training_counts(folders, "caltech101")
    words, path = BagOfWords._of(PhowSettings(), np.zeros((600, 128), np.float32)), folders.out / "model.h5"
    weighting = TermWeighting("; ".join(["whiten(log1p(TF + KIN))"] * 5), layout=words.layout_)
    save_model(
        path,
        {},
        Model(
            fit_weighted_svm(weighting, counts, classes, None, ScoringSettings(c_grid=(1,))),
            [Source(PhowSettings(), words.vocabulary_)],
        ),
    )
    seconds, _ = timed(load_model, path)
    what = "load_model, 102 classes x 5 formulas x 12000 terms"
    yield Row(what, duration(seconds), "", f"{path.stat().st_size / 1e6:.0f} MB", "1 s", verdict(seconds < 1))

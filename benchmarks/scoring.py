"""The final SVM with its tuning of C."""

from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

from benchmarks.common import Folders, Row, speed_up, timed, training_counts
from evoweight import TermWeighting
from evoweight.classifiers.settings import ScoringSettings
from evoweight.classifiers.weighted_svm import fit_weighted_svm
from evoweight.samples.folds import stratified_folds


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

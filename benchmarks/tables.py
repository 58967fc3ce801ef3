"""The default ensemble against the usual classifiers, on the workflow's folds of the nine UCI tables."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.common import Folders, Row, verdict
from evoweight import HeterogeneousEnsemble
from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.data.splits import SplitSettings, split_samples
from evoweight.data.tables.imported import ImportedTable
from evoweight.evaluation.ranks import mean_ranks
from evoweight.methods.members.columns import ColumnCoding

_CLASSIFIERS = {
    "ours": HeterogeneousEnsemble(),
    "tuned SVM": HeterogeneousEnsemble("svm"),
    "untuned SVM on standardised columns": make_pipeline(StandardScaler(), SVC()),
    "random forest": RandomForestClassifier(300, random_state=0),
    "extra trees": ExtraTreesClassifier(300, random_state=0),
    "extra trees with leaves of 3": ExtraTreesClassifier(300, min_samples_leaf=3, random_state=0),
    "histogram gradient boosting": HistGradientBoostingClassifier(random_state=0),
}


def _aucs(path: Path) -> np.ndarray:
    dataset, table = read_data(path, DataSettings(path=str(path)))
    assert isinstance(table, ImportedTable)
    labels, found = np.array([sample.label for sample in dataset.samples]), []
    for train, test in split_samples(dataset.samples, SplitSettings()):
        X = ColumnCoding.learn(table.values[train])(table.values)
        for model in (clone(classifier).fit(X[train], labels[train]) for classifier in _CLASSIFIERS.values()):
            has_chances = hasattr(model, "predict_proba")
            scores = model.predict_proba(X[test])[:, 1] if has_chances else model.decision_function(X[test])
            found.append(100 * roc_auc_score(labels[test], scores))
    return np.reshape(found, (-1, len(_CLASSIFIERS))).mean(axis=0)


def default_ensemble(folders: Folders) -> Iterator[Row]:
    aucs = np.array([_aucs(path) for path in sorted((folders.data / "uci").iterdir())])
    (ours, *means), (rank, *ranks) = aucs.mean(axis=0), mean_ranks(aucs)
    for name, mean, its_rank in zip(list(_CLASSIFIERS)[1:], means, ranks, strict=True):
        yield Row(
            f"mean AUC (and rank) on {len(aucs)} tables, against {name}",
            f"{ours:.2f} ({rank:.2f})",
            f"{mean:.2f} ({its_rank:.2f})",
            f"{ours - mean:+.2f}",
            "+0.5, better rank",
            verdict(ours - mean >= 0.5 and rank < its_rank),
        )

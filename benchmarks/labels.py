"""Whether changed labels are found, and whether `to_label` saves labelling."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler

from benchmarks import controls, processes
from benchmarks.common import Folders, Row, samples_of, verdict
from benchmarks.derived import Derived
from benchmarks.rivals import dinov2_features
from evoweight.evaluation.results import BEST
from evoweight.findings.labels import TO_LABEL, doubts, most_instructive
from evoweight.methods.embedding import coordinates
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.method import Classifier, Training

_SEEDS, _CHANGED = range(3), 0.05
_FIRST_LABELS, _CHOSEN_LABELS, _RANDOM_LABELS = 100, 300, 400


def _derived(folders: Folders, name: str) -> Derived:
    keys = ["duplicates=warn", *["images.size_is=real"] * (name == "plankton")]
    return Derived(
        processes.fit_with(folders, name, folders.data / f"{name}.csv", *keys) / "data/derived" / name, "auto"
    )


def suspects(folders: Folders) -> Iterator[Row]:
    """Each ranking has its average precision, and the share of the changed labels in its first tenth."""
    for name in ("flowers17", "crc_nuclei"):
        clean, ours, theirs = _derived(folders, name).rows("0"), [], []
        for seed in _SEEDS:
            rng, classes = np.random.default_rng(seed), clean.targets.classes.copy()
            changed = rng.permutation(len(classes)) < round(_CHANGED * len(classes))
            classes[changed] = (classes[changed] + rng.integers(1, len(clean.columns), changed.sum())) % len(
                clean.columns
            )
            model = controls.fitted(noisy := replace(clean, labels=clean.columns[classes]), BEST, seed)
            ours.append(_found(changed, doubts(model.held_out(noisy), noisy)))
            if name == "crc_nuclei":
                theirs.append([_found(changed, each) for each in _of_cleanlab(folders, name, classes)])
        precision, share = 100 * np.mean(ours, axis=0)
        if theirs:
            best = 100 * np.mean(theirs, axis=0).max(axis=0)
            yield Row(
                f"{name}: average precision",
                f"{precision:.1f}",
                f"cleanlab on DINOv2: {best[0]:.1f}",
                "",
                "as high",
                verdict(precision >= best[0]),
            )
            yield Row(
                f"{name}: changed labels in the first tenth",
                f"{share:.1f}%",
                f"cleanlab on DINOv2: {best[1]:.1f}%",
                "",
                "as many",
                verdict(share >= best[1]),
            )
        else:
            yield Row(
                f"{name}: changed labels in the first tenth",
                f"{share:.1f}%",
                "",
                "",
                "80%",
                verdict(share >= 80),
            )


def _found(changed: np.ndarray, doubted: np.ndarray) -> tuple[float, float]:
    first_tenth = np.argsort(-doubted)[: len(changed) // 10]
    return average_precision_score(changed, doubted), changed[first_tenth].sum() / changed.sum()


def _of_cleanlab(folders: Folders, name: str, classes: np.ndarray) -> Iterator[np.ndarray]:
    """Under each of its three scores. The best of them is reported."""
    from cleanlab.rank import get_label_quality_scores  # type: ignore[import-not-found, unused-ignore]

    train = [sample for sample in samples_of(folders, name) if sample.side == "train"]
    features = StandardScaler().fit_transform(
        dinov2_features(train, folders.out / f"dinov2 {name} train.npy")
    )
    logistic = LogisticRegressionCV(
        Cs=np.logspace(-3, 0, 4),
        l1_ratios=(0,),
        cv=3,
        scoring="neg_log_loss",
        max_iter=300,
        use_legacy_attributes=False,
    )
    chances = cross_val_predict(logistic, features, classes, cv=10, method="predict_proba")
    for method in ("self_confidence", "normalized_margin", "confidence_weighted_entropy"):
        yield -get_label_quality_scores(classes, chances, method=method)


def to_label(folders: Folders) -> Iterator[Row]:
    """The model is the fixed recipe. Its words were learned, without labels, from all training samples."""
    means = []
    for name in ("plankton", "rbc_fields", "uc_merced"):
        pool, test, scores = (data := _derived(folders, name)).rows("0"), data.rows("0", "test"), []
        for seed in _SEEDS:
            drawn = np.random.default_rng(seed).permutation(len(pool.labels))
            chosen = drawn[:_FIRST_LABELS]
            while len(chosen) < _CHOSEN_LABELS:
                chosen = np.r_[chosen, _next_to_label(pool, chosen)]
            models = (_model(pool, rows) for rows in (chosen, drawn[:_RANDOM_LABELS]))
            answers = (model.classes[model.scores(test.channels).argmax(axis=1)] for model in models)
            scores.append([100 * f1_score(test.labels, each, average="macro") for each in answers])
        means.append(np.mean(scores, axis=0))
        yield Row(
            f"{name}: macro-F1 with 300 labels, chosen by to_label",
            f"{means[-1][0]:.1f}",
            f"400 random ones: {means[-1][1]:.1f}",
            "",
        )
    ours, theirs = np.mean(means, axis=0)
    yield Row(
        "the mean with 300 chosen labels",
        f"{ours:.1f}",
        f"400 random ones: {theirs:.1f}",
        "",
        "as high",
        verdict(ours >= theirs),
    )


def _rows(pool: Training, rows: np.ndarray) -> Training:
    channels = {name: replace(each, values=each.values[rows]) for name, each in pool.channels.items()}
    return Training(channels, pool.labels[rows], None if pool.groups is None else pool.groups[rows])


def _model(pool: Training, rows: np.ndarray) -> Classifier:
    return KernelSum(recipe="fixed-recipe").fit(_rows(pool, np.sort(rows)))


def _next_to_label(pool: Training, labelled: np.ndarray) -> np.ndarray:
    model, others = _model(pool, labelled), np.setdiff1d(np.arange(len(pool.labels)), labelled)
    scores = model.scores(pool.channels)[others]
    return others[
        most_instructive(
            scores, lambda rows: coordinates(model, _rows(pool, others[rows]).channels), TO_LABEL
        )
    ]

"""Each terminal against a value worked out another way: by scikit-learn, SciPy or a loop."""

from statistics import NormalDist

import numpy as np
import pytest
from examples import word_counts
from scipy import sparse
from scipy.stats import chi2_contingency
from sklearn import metrics
from sklearn.utils.estimator_checks import parametrize_with_checks

from evoweight import TermWeighting
from evoweight.support.errors import DataWarning, InputError
from evoweight.weighting.schemes import SCHEMES
from evoweight.weighting.terminals import PAPER_TERMINALS

COUNTS, LABELS = word_counts(rows=31, terms=8, signal=1.5)
COUNTS[:, 0], COUNTS[:, 1], COUNTS[:, 2] = 0, 3, LABELS == 1


def weights(formula, counts=COUNTS, **options):
    return TermWeighting(formula, normalise="none", **options).fit(COUNTS, LABELS).transform(counts)


def of_one_class(inside, present):
    (tn, fp), (fn, tp) = table = metrics.confusion_matrix(inside, present, labels=[False, True])
    tpr, fpr = present[inside].mean(), present[~inside].mean()
    z_tpr, z_fpr = (NormalDist().inv_cdf(min(max(rate, 0.0005), 0.9995)) for rate in (tpr, fpr))
    return {
        **{"TP": tp, "FP": fp, "TN": tn, "FN": fn},
        "CHI": chi2_contingency(table, correction=False).statistic if 0 < tp + fp < len(inside) else 0,
        "IG": metrics.mutual_info_score(inside, present) / np.log(2),
        "ACC": metrics.accuracy_score(inside, present),
        "ACCBAL": abs(metrics.balanced_accuracy_score(inside, present, adjusted=True)),
        "BNS": abs(z_tpr - z_fpr),
        "F1": metrics.f1_score(inside, present),
        "ODDS": tp / (fp or 1) * tn / (fn or 1),
        "POWER": (1 - fpr) ** 5 - (1 - tpr) ** 5,
        "PR": tpr / (fpr or 1e-8),
        "PR1": tpr / ((fp or 1) / (fp + tn)),
        "RF": np.log2(2 + tp / (fp or 1)),
    }


@pytest.fixture(scope="module")
def by_class():
    return [[of_one_class(label == LABELS, column > 0) for column in COUNTS.T] for label in range(3)]


def expected(name, by_class, reduction):
    if name in by_class[0][0]:
        reduce = np.mean if reduction == "mean" or (reduction, name) == ("paper", "RF") else np.max
        return reduce([[term[name] for term in terms] for terms in by_class], axis=0)
    df = [sum(count > 0 for count in column) for column in COUNTS.T]
    return {
        **{"N": 31, "V": 8, "TF": COUNTS, "DF": df},
        "FGT": [sum(column) for column in COUNTS.T],
        "MAXTF": [max(column) for column in COUNTS.T],
        "TFIDF": COUNTS * [np.log(31 / d) if d else 0 for d in df],
        "TFRF": COUNTS * expected("RF", by_class, reduction),
    }[name]


@pytest.mark.parametrize("reduction", ["paper", "max", "mean"])
@pytest.mark.parametrize("name", [*PAPER_TERMINALS, "PR"])
def test_table_2(name, reduction, by_class):
    values = np.broadcast_to(expected(name, by_class, reduction), COUNTS.shape)
    np.testing.assert_allclose(weights(name, class_reduction=reduction), values, rtol=1e-6, atol=1e-12)


def test_boolean():
    np.testing.assert_array_equal(weights("boolean"), COUNTS > 0)


def test_bm25():
    df, length = (COUNTS > 0).sum(axis=0), COUNTS.sum(axis=1, keepdims=True)
    saturated = COUNTS * (1.2 + 1) / (COUNTS + 1.2 * (1 - 0.75 + 0.75 * length / length.mean()))
    np.testing.assert_allclose(weights("bm25"), np.log1p((31 - df + 0.5) / (df + 0.5)) * saturated, rtol=1e-6)


def test_igm_is_1_for_a_term_of_one_class_and_least_for_one_of_all():
    np.testing.assert_allclose(weights("IGM")[0, :3], [0, 1 / (1 + 2 + 3), 1])


def test_chi2_map_approximates_its_kernel():
    shares = np.linspace(0.02, 0.2, 10)
    mapped = TermWeighting("chi2-map", normalise="none").fit_transform(np.column_stack([shares, 1 - shares]))
    x, y = np.meshgrid(shares, shares)
    kernel = (x * y) ** 0.25 * 2 * np.sqrt(x * y) / (x + y)
    np.testing.assert_allclose(mapped[:, ::2] @ mapped[:, ::2].T, kernel, atol=0.006)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_rows_are_weighted_alone_dense_or_sparse(scheme):
    counts = np.vstack([COUNTS, np.zeros(8)])
    together = TermWeighting(scheme).fit(COUNTS, LABELS).transform(counts)
    from_sparse = TermWeighting(scheme).fit(sparse.csr_matrix(COUNTS), LABELS)
    np.testing.assert_array_equal(
        together, [from_sparse.transform(sparse.coo_array([row]))[0] for row in counts]
    )
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), [1] * 31 + [0], rtol=1e-6)


def test_huge_weights_normalise_and_overflow_is_reported():
    np.testing.assert_allclose(
        *(TermWeighting(f).fit_transform(COUNTS) for f in ("TF * 1e200", "TF")), rtol=1e-6
    )
    with pytest.warns(DataWarning, match="overflowed"):
        assert np.isfinite(TermWeighting("2^(1000 * TF)").fit_transform(COUNTS)).all()


def test_bad_input():
    with pytest.raises(InputError, match="row 1, column 0"):
        TermWeighting().fit([[1, 2], [-1, 0]])
    with pytest.raises(InputError, match="CHI is learned from labels"):
        TermWeighting("tf-chi").fit(COUNTS)


@parametrize_with_checks([TermWeighting()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)

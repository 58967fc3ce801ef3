from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from experiments import patients
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import cohen_kappa_score

from evoweight.data.covariates import COVARIATES
from evoweight.data.layout import Layout
from evoweight.encoders.features import Features
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.evaluation.outcomes.number import Number
from evoweight.methods.correction import Correction
from evoweight.methods.grading import Grading
from evoweight.methods.judging import Judged
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.method import ROWS, Training
from evoweight.methods.solvers import summed_ridge
from evoweight.methods.tailored import Tailored
from evoweight.methods.unit_means import UnitMeans

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("most_rows", [2000, 40])
def test_a_covariate_multiplies_a_kernel_as_in_kernel_ridge_regression(monkeypatch, most_rows):
    rows, ages = RNG.normal(size=(150, 3)), RNG.normal(50, 9, 150)
    numbers = 100 + rows[:, 0] * (ages - 50) + rows[:, 1] + RNG.normal(size=150)

    def channels(at):
        return {"x": Features(rows[at]), COVARIATES: Features(ages[at, None], terms=["age in years"])}

    monkeypatch.setattr(summed_ridge, "MOST_CHOOSING_ROWS", most_rows)
    formulas = {ROWS: {"formula": "0.5 x: TF | 0.5 x*age_in_years: TF"}}
    model = KernelSum().fit(
        Training(channels(slice(100)), numbers[:100], formulas=formulas, outcome=Number())
    )
    answers = KernelSum.restored(model.state(), model.classes).scores(channels(slice(100, None)))[:, 0]
    assert model.formula == formulas[ROWS]["formula"]
    some = Number().targets(numbers[:100]).subset(most_rows, np.random.default_rng(0))
    centred, factor, mean = rows - rows[some].mean(axis=0), ages - ages[:100].mean(), numbers[:100].mean()
    kernels = [linear := centred @ centred.T, linear * np.outer(factor, factor)]
    kernel = 1 + sum(each / 2 / each.diagonal()[some].mean() for each in kernels)
    reference = KernelRidge(alpha=model.ridge, kernel="precomputed").fit(
        kernel[:100, :100], numbers[:100] - mean
    )
    np.testing.assert_allclose(answers, mean + reference.predict(kernel[100:, :100]), atol=0.02)


def test_many_rows_with_few_columns_and_little_noise_are_solved_exactly():
    rows = RNG.normal(size=(2400, 6)) * np.geomspace(1, 100, 6)
    model = KernelSum(recipe="counts").fit(Training({"x": Features(rows)}, rows[:, 2], outcome=Number()))
    np.testing.assert_allclose(model.scores({"x": Features(rows)})[:, 0], rows[:, 2], atol=0.1)


def test_rows_that_come_in_batches_are_pooled_as_pandas_pools_them():
    units, counts = RNG.permutation(np.arange(30) % 4), RNG.poisson(2, (30, 6)).astype(np.float32)
    cells = np.array(
        [np.where(np.arange(30) % 7, counts[:, 0], np.nan), np.array(list("abcd"))[units]], object
    ).T
    cells[:, 1] = cells[:, 1].astype(str).tolist()
    means = UnitMeans(units)
    for at in (slice(11), slice(11, 30)):
        words = {"dense": counts[at], "sparse": sparse.csr_array(counts[at])}
        means.add(
            {name: Features(values, Layout(6)) for name, values in words.items()}
            | {"cells": Features(cells[at])}
        )
    pooled, expected = means.channels(), pd.DataFrame(counts).groupby(units).mean()
    np.testing.assert_allclose(pooled["dense"].values, expected, rtol=1e-5)
    np.testing.assert_allclose(pooled["sparse"].values.toarray(), expected, rtol=1e-5)
    known = pd.Series(cells[:, 0], dtype=float).groupby(units).mean()
    np.testing.assert_allclose(pooled["cells"].values[:, 0].astype(float), known, rtol=1e-5)
    assert pooled["cells"].values[:, 1].tolist() == list("abcd")


def training_of(frame):
    counts = Features(sparse.csr_array(frame.filter(like="word").to_numpy(float)), Layout(12))
    return Training(
        {ROWS: counts}, frame.label.to_numpy(str), frame.group.to_numpy(str), units=frame.group.factorize()[0]
    )


@pytest.mark.parametrize("most_rows", [2000, 600])
def test_the_one_cell_that_differs_decides(monkeypatch, most_rows):
    monkeypatch.setattr(summed_ridge, "MOST_CHOOSING_ROWS", most_rows)
    model, new = (
        Tailored(method=KernelSum(recipe="plain-sum")).fit(training_of(patients(30, 30))),
        training_of(patients(40, 30, 1)),
    )
    assert "highest of its samples' scores against the class normal" in model.learned["pooling"]
    assert not np.isnan(model.held).any()
    judged = Judged.by(
        Tailored.restored(model.state(), model.classes), None, Classes(), [new.channels], new.units
    )
    assert np.mean(model.classes[judged.scores.argmax(axis=1)] == new.by_unit.labels) >= 0.95
    assert Classes().measures(new.by_unit.labels, model.classes, judged.scores)["auc"] > 0.98
    assert [rows[0] for rows in judged.deciding[1::2]] == list(range(30, 1200, 60))


def test_shuffled_labels_of_groups_do_not_validate():
    """Key samples are chosen by their labels, which must not flatter the held-out groups."""
    training, scores = training_of(patients(40, 10)), []
    for seed in range(4):
        labels = np.random.default_rng(seed).permutation(training.by_unit.labels)[training.units]
        fits = KernelSum(recipe="plain-sum").fits(replace(training, labels=labels))
        scores += (model.validation_f1 for model in list(fits)[1:])
    assert len(scores) == 8 and np.mean(scores) < 0.62


def test_the_order_is_used_only_where_it_helps():
    classes, ranks = np.arange(1000) % 5, np.arange(5.0)
    blurred = -np.square((classes + RNG.normal(0, 1, 1000))[:, None] - ranks) / 8 + RNG.normal(
        0, 0.3, (1000, 5)
    )
    grading, graded = Grading.learn(blurred, classes, ranks)
    kappas = [cohen_kappa_score(classes, of.argmax(axis=1), weights="quadratic") for of in (blurred, graded)]
    assert grading and kappas[1] > kappas[0] + 0.03
    assert Grading.learn(np.eye(5)[classes] + RNG.normal(0, 0.1, (1000, 5)), classes, ranks)[0] is None


def test_answers_are_corrected_only_where_that_helps():
    numbers = RNG.uniform(0, 10, 400)
    targets, noise = Number().targets(numbers), RNG.normal(0, 0.2, 400)
    correction, held = Correction.learn((2.5 + numbers / 2 + noise / 2)[:, None], targets)
    np.testing.assert_allclose(correction(np.array([3.5, 5, 6.5])), [2, 5, 8], atol=0.15)
    assert abs(held[:, 0] - numbers).mean() < 0.25
    assert Correction.learn((numbers + noise)[:, None], targets)[0] is None

"""The estimators find groups as the workflow does, and take a DataFrame's columns by name."""

import numpy as np
import pandas as pd
import pytest
from examples import word_counts
from made_up_images import grey, save, write_files

from evoweight import AutoClassifier, EvolvedWeighting, HeterogeneousEnsemble, load_model
from evoweight.methods.ensemble import Ensemble
from evoweight.methods.kernel_sum import KernelSum
from evoweight.support.errors import InputError

RNG = np.random.default_rng(0)
PATIENTS = np.arange(48) // 4
Y = PATIENTS % 2
TABLE = pd.DataFrame(
    {"dose": 6 * Y + RNG.normal(size=48), "Patient": PATIENTS + 700, "age": RNG.normal(size=48)}
)


class Fitting(Exception):
    """Carries what a method was about to be fitted to."""


def training_of(monkeypatch, estimator, *given):
    def stop(first, second, *_):
        raise Fitting(second if isinstance(first, Ensemble | KernelSum) else first)

    monkeypatch.setattr(Ensemble, "fit", stop)
    for module in ("auto_estimator", "estimators"):
        monkeypatch.setattr(f"evoweight.{module}.evolve", stop)
    with pytest.raises(Fitting) as caught:
        estimator.fit(*given)
    return caught.value.args[0]


def is_by(groups, expected):
    return np.array_equal(*(np.equal.outer(codes, codes) for codes in (pd.factorize(groups)[0], expected)))


@pytest.mark.parametrize("estimator", [AutoClassifier, HeterogeneousEnsemble])
def test_a_column_of_ids_makes_groups_and_is_no_feature(monkeypatch, estimator):
    training = training_of(monkeypatch, estimator(), TABLE, Y)
    assert is_by(training.groups, PATIENTS)
    np.testing.assert_array_equal(next(iter(training.channels.values())).values, TABLE[["dose", "age"]])
    assert training_of(monkeypatch, estimator(independent=True), TABLE, Y).groups is None
    with pytest.raises(InputError, match="'k' just numbers the rows"):
        estimator().fit(TABLE.assign(k=np.arange(48) ** 2), np.sort(Y))


def test_names_and_copies_make_groups(monkeypatch, tmp_path):
    files = [save(tmp_path / f"patient{source}_tile{at}.png", grey(at)) for at, source in enumerate(PATIENTS)]
    assert is_by(training_of(monkeypatch, AutoClassifier(), files, Y).groups, PATIENTS)
    turned = [np.rot90(grey(source), at) for at, source in enumerate(PATIENTS)]
    assert is_by(training_of(monkeypatch, AutoClassifier(), turned, Y).groups, PATIENTS)
    counts = word_counts(rows=12)[0][PATIENTS]
    assert is_by(training_of(monkeypatch, EvolvedWeighting("quick"), counts, Y).groups, PATIENTS)


def test_top_folders_that_may_be_sites_stop(tmp_path):
    write_files(tmp_path, [f"site{top}/{label}/1.png" for top in "AB" for label in "ab"])
    with pytest.raises(InputError, match="either may be the classes"):
        AutoClassifier().fit(tmp_path)


def test_columns_go_by_name(tmp_path):
    (fitted := AutoClassifier().fit(TABLE, Y)).save(tmp_path / "model.h5")
    expected = fitted.predict_proba(TABLE)
    assert fitted.score(TABLE, Y) == 1
    for model in (fitted, load_model(tmp_path / "model.h5")):
        for table in (
            TABLE[["age", "dose"]],
            TABLE.iloc[:, ::-1].rename(columns=str.upper),
            TABLE.to_numpy(),
        ):
            np.testing.assert_allclose(model.predict_proba(table), expected, atol=1e-6)
        with pytest.raises(InputError, match="lacks the model's column 'age'"):
            model.predict(TABLE.rename(columns={"age": "weight"}))

"""Numbers, grades, decisions, groups and covariates in Python."""

import numpy as np
import pytest
from experiments import GRADES, measurements, patients
from lab_data import BLURS, CLASSES
from made_up_images import grey
from scipy import sparse
from sklearn.base import clone

from evoweight import AutoClassifier, AutoRegressor, load_model
from evoweight.methods.tile_answers import for_tiles
from evoweight.support.errors import InputError

OLD, NEW = measurements(150), measurements(400, seed=1)


def words(frame):
    return sparse.csr_array(frame.filter(like="word").to_numpy())


def test_a_number_with_covariates_and_its_saved_model(tmp_path):
    alone = AutoRegressor().fit(words(OLD), OLD.label)
    model = clone(alone).fit(words(OLD), OLD.label, covariates=OLD[["age", "sex"]])
    assert alone.score(words(NEW), NEW.label) < 0.7 < 0.9 < model.score(words(NEW), NEW.label, covariates=NEW)
    low, high = model.predict_interval(words(NEW), covariates=NEW).T
    assert 0.84 < np.mean((low <= NEW.label) & (NEW.label <= high)) < 0.96
    model.save(tmp_path / "model.h5")
    saved = load_model(tmp_path / "model.h5")
    np.testing.assert_allclose(
        saved.predict(words(NEW), covariates=NEW[["age", "sex"]].to_numpy()), (low + high) / 2
    )
    with pytest.raises(InputError, match="needs `covariates`: age"):
        saved.predict(words(NEW))
    with pytest.raises(InputError, match="400 samples, but covariates has 150"):
        saved.predict(words(NEW), covariates=OLD)
    with pytest.raises(InputError, match="a number, which has no probabilities"):
        saved.predict_proba(words(NEW), covariates=NEW)


def test_a_number_from_a_table_does_not_depend_on_its_unit(tmp_path):
    old, new = (frame.drop(columns=["label", "grade"]) for frame in (OLD[:80], NEW))
    plain, tiny = (AutoRegressor().fit(old, OLD.label[:80] * unit) for unit in (1, 2.0**-40))
    tiny.save(tmp_path / "model.h5")
    np.testing.assert_allclose(
        load_model(tmp_path / "model.h5").predict(new) * 2.0**40, plain.predict(new), rtol=1e-5
    )
    assert plain.score(new, NEW.label) > 0.9


def test_grades_with_a_decision(tmp_path):
    model = AutoClassifier(order=GRADES, positive=["middle", "high"], sensitivity=0.95).fit(
        words(OLD), OLD.grade
    )
    calls, is_positive = model.predict_positive(words(NEW)), NEW.grade != "low"
    assert calls[is_positive].mean() > 0.92 and calls[~is_positive].mean() < 0.4
    assert model.score(words(NEW), NEW.grade) > 0.75
    model.save(tmp_path / "model.h5")
    np.testing.assert_array_equal(load_model(tmp_path / "model.h5").predict_positive(words(NEW)), calls)


def test_every_sample_gets_the_answer_of_its_group_whatever_comes_beside_it():
    old, new = patients(), patients(seed=1).sample(frac=1, random_state=0)
    model = AutoClassifier(unit="group").fit(words(old), old.label, old.group)
    assert model.predict(words(new), groups=new.group).tolist() == new.label.tolist()
    one = (new.group == "s1p3").to_numpy()
    together = model.predict_proba(words(new), groups=new.group)[one]
    np.testing.assert_allclose(
        model.predict_proba(words(new[one]), groups=new.group[one]), together, rtol=1e-5
    )
    with pytest.raises(InputError, match="Give each sample's group"):
        model.predict(words(new))


def test_a_number_that_belongs_to_a_group():
    def wells(seed):
        rng, groups = np.random.default_rng(seed), np.arange(300) // 10
        doses = rng.uniform(0, 1, 30)[groups]
        rates = np.where((rng.random(300) < doses)[:, None], [30, 10, 20], [10, 30, 20])
        return sparse.csr_array(rng.poisson(rates)), 100 * doses, groups

    # With ten cells a well, the best line through these wells has an R² of 0.72.
    counts, doses, groups = wells(1)
    assert AutoRegressor(unit="group").fit(*wells(0)).score(counts, doses, groups=groups) > 0.6


def test_a_model_of_slides_still_tells_unfamiliar_tiles(tmp_path):
    def tiles(seeds):
        return [grey(seed, BLURS[CLASSES[seed // 4 % 2]], 24) for seed in seeds]

    slides = np.arange(96) // 4
    fitted = AutoClassifier(unit="group")
    fitted.fit(tiles(range(96)), np.array(CLASSES)[slides % 2], slides).save(tmp_path / "model.h5")
    model = for_tiles(load_model(tmp_path / "model.h5"), 24, None)[0]
    stripes = [np.tile(np.uint8(np.arange(24) % width * 40), (24, 1)) for width in range(2, 7)]
    assert model.judged(stripes).flags.all() and model.judged(tiles(range(100, 140))).flags.mean() <= 0.1

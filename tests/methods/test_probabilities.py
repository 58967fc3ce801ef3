"""Probabilities follow the training frequencies, and few ordinary samples are flagged as unfamiliar."""

import numpy as np
import pytest
from scipy import ndimage, special

from evoweight import AutoClassifier, load_model
from evoweight.encoders.channel import Channel, features_of
from evoweight.encoders.features import Features
from evoweight.evaluation.calibration import Calibration
from evoweight.methods.familiarity import LEAST_SAMPLES, SHARE_FLAGGED
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.method import ROWS, Training
from evoweight.methods.model import Model
from evoweight.methods.model_file import write_model
from evoweight.methods.trust import Trust


def trusted(training, sources=None):
    classifier = KernelSum(recipe="plain-sum").fit(training)
    trust = Trust.learn(classifier, training, classifier.held_out(training), ())
    return Model("kernel_sum", classifier, sources or {}, trust=trust)


def blurred_noise(rng, common, rare):
    """The rare class is blurred more, and the classes nearly overlap."""
    labels = np.repeat(["common", "rare"], [common, rare])
    blurs = np.where(labels == "rare", 1.65, 1.2) * rng.uniform(0.85, 1.15, len(labels))
    images = (ndimage.gaussian_filter(rng.normal(size=(32, 32)), blur) for blur in blurs)
    return [np.uint8((128 + 30 * image / image.std()).clip(0, 255)) for image in images], labels


def model_of_one_channel(images, labels, _):
    sources = {ROWS: (Channel.of({"kind": "ltp", "mapping": "riu2"}), None)}
    return trusted(Training(features_of(images, sources, 1), labels), sources)


def best_model(images, labels, folder):
    AutoClassifier().fit(images, labels).save(folder / "best.h5")
    return load_model(folder / "best.h5")


@pytest.mark.parametrize("fit", [model_of_one_channel, pytest.param(best_model, marks=pytest.mark.slow)])
def test_a_class_of_one_in_a_hundred_is_as_likely_as_its_probability_says(fit, tmp_path):
    rng = np.random.default_rng(0)
    model, (images, labels) = fit(*blurred_noise(rng, 1000, 10), tmp_path), blurred_noise(rng, 3960, 40)
    scores = model.decision_function(images)
    chances, is_called = model.trust.calibration(scores)[:, 1], scores.argmax(axis=1) == 1
    assert chances.mean() == pytest.approx(0.01, abs=0.004)
    assert chances[is_called].mean() == pytest.approx(np.mean(labels[is_called] == "rare"), abs=0.12)
    # The label weighs both classes alike, so the rare one is found although it is seldom the likelier.
    assert is_called[labels == "rare"].mean() > 0.7 and chances[is_called].min() < 0.5


@pytest.mark.parametrize("most_of_a_class", [None, 300])
def test_calibration_gives_bayes_rule(most_of_a_class):
    """The scores are log-likelihoods, which know nothing of the frequencies. Only some rows are held out."""
    rng, shares = np.random.default_rng(0), np.array([0.9, 0.08, 0.02])
    classes = rng.choice(3, 10_000, p=shares)
    scores = 1.5 * (rng.normal(size=(len(classes), 3)) + 1.5 * np.eye(3)[classes])
    rows = np.concatenate([np.flatnonzero(classes == number)[:most_of_a_class] for number in range(3)])
    calibration = Calibration.learn(scores[rows] / 7, classes[rows], np.bincount(classes))
    errors = abs(calibration(scores / 7) - special.softmax(scores + np.log(shares), axis=1))
    assert errors.mean() < 0.01 and errors.max() < 0.1


def drawn(rng, groups, each):
    """The rows of a group lie close together, and values have long tails."""
    numbers = np.repeat(np.arange(groups), each)
    rows = rng.standard_t(4, (groups, 20))[numbers] + 0.4 * rng.normal(size=(len(numbers), 20))
    return Training({ROWS: Features(np.float32(rows + (numbers % 2)[:, None]))}, numbers % 2, numbers)


def share_flagged(model, rows):
    channels = {ROWS: Features(rows)}
    scores = model.classifier.scores(channels)
    return model.trust.familiarity.is_unfamiliar(model.classifier, channels, scores.max(axis=1)).mean()


@pytest.mark.parametrize(("groups", "each"), [(LEAST_SAMPLES, 1), (150, 1), (12, 6)])
def test_ordinary_samples_are_flagged_at_no_more_than_the_stated_rate(groups, each):
    rng, ordinary, strange = np.random.default_rng(0), [], []
    for _ in range(25):
        model, new = trusted(drawn(rng, groups, each)), drawn(rng, 200, 1).channels[ROWS].values
        ordinary.append(share_flagged(model, new))
        strange.append(share_flagged(model, 8 * new))
    # Twice the standard error of this simulation is allowed for.
    assert np.mean(ordinary) < SHARE_FLAGGED + 0.01 and np.mean(strange) > 0.9


@pytest.mark.parametrize(("groups", "each"), [(18, 1), (LEAST_SAMPLES - 1, 1), (4, 30)])
def test_too_few_samples_or_groups_set_no_bar(groups, each, tmp_path):
    training = drawn(np.random.default_rng(0), groups, each)
    write_model(trusted(training), tmp_path / "model.h5", {})
    model = load_model(tmp_path / "model.h5")
    assert not model.trust.familiarity.has_bar
    assert share_flagged(model, 8 * training.channels[ROWS].values) == 0

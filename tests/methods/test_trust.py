from dataclasses import replace

import numpy as np
import pytest
from examples import texture_tiles, word_counts
from scipy import sparse

from benchmarks.trust import peaks_inside, planted
from evoweight import AutoClassifier, load_model
from evoweight.encoders.channel import Channel, features_of
from evoweight.methods.ensemble import Ensemble
from evoweight.methods.heat_maps import blurred, heat_map
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.members.settings import Sizes
from evoweight.methods.method import ROWS, Training
from evoweight.methods.model import Model
from evoweight.methods.trust import Trust
from evoweight.methods.weighted import Weighted
from evoweight.methods.worth import worth_of
from evoweight.weighting.reduction import Reduction
from evoweight.weighting.weigher import WeightingSettings

COLOUR = {"kind": "colour", "words": 6, "components": 6, "sizes": [2], "step": 2, "grids": [1, 2]}


@pytest.fixture(scope="module")
def marked():
    """Only the patch tells the classes apart.

    Our models here learn no range, so in floats the patch would change the contrast of its whole tile.
    """
    rng = np.random.default_rng(0)
    images = list(rng.permutation([tile for name, _, tile in texture_tiles(50, 64) if name == "grass"]))
    return images, planted(images[20:], np.indices((16, 16)).sum(axis=0) // 3 % 2 * 255, rng)


def model_of(images, keys, method, formula=""):
    channel = Channel.of(keys)
    words = channel.encoder.layout and channel.encoder.learn(map(channel.descriptor.extract, images[:40]), 1)
    sources, labels = {ROWS: (channel, words)}, np.repeat(["clean", "marked"], 20)
    training = Training(features_of(images[:40], sources, 1), labels, None, {ROWS: {"formula": formula}})
    return Model(method.kind, method.fit(training), sources)


@pytest.mark.parametrize(
    ("encoder", "words", "formula"),
    [
        ("counts", 16, "log1p(TF) * IDF; sqrt(TF)"),
        ("soft", 16, "sqrt(SOFT)"),
        ("soft", 16, "0.5 * 3 * whiten(whiten(log1p(SOFT))); sqrt(SOFT)"),
        # With more words the patch gets its own, and leaves no residual for the model to see.
        ("vlad", 6, "root(RES1)"),
        ("fisher", 16, "root(RES2) + sat(SOFT)"),
        ("fisher", 16, "byword(root(RES)) * sat(SOFT); whole(RES2); sqrt(SOFT)"),
        ("fisher", 16, "whiten(byword(RES) * sat(SOFT)); sqrt(SOFT)"),
    ],
)
def test_a_linear_models_map_sums_to_its_score_and_peaks_in_the_patch(marked, encoder, words, formula):
    images, corners = marked
    model = model_of(images, COLOUR | {"encoder": encoder, "words": words}, Weighted(formula=formula))
    drawn, (scores,) = heat_map(model, images[45]), model.decision_function([images[45]])
    assert (drawn.label, drawn.is_exact) == ("marked", True)
    assert drawn.values.sum() + model.classifier.model.weights[-1, 1] == pytest.approx(scores[1], abs=0.02)
    assert peaks_inside(model, images[40:], corners[20:], 16) >= 8


@pytest.mark.parametrize(("encoder", "formula"), [("soft", "whiten(SOFT)"), ("fisher", "whiten(RES)")])
def test_under_whitening_a_word_is_worth_what_a_change_in_it_does_to_the_score(marked, encoder, formula):
    images, _ = marked
    model = model_of(images, COLOUR | {"encoder": encoder}, Weighted(formula=formula))
    ((part,), _), (rows,) = (
        model.classifier.linear_parts(),
        features_of(images[45:46], model.channels, 1).values(),
    )
    row, layout = rows.values[:].astype(float), rows.layout
    unit_rows = np.eye(layout.width)[layout.terms :]
    unscaled = replace(part.weigher, settings=WeightingSettings(normalise="none")).transform
    expected = unscaled(unit_rows) @ part.weights[:, 1] / np.linalg.norm(unscaled(row))
    occurs = abs(row[0, layout.terms :]) > 1e-6
    assert worth_of(part, row, np.array([0, 1]))[1:].ravel()[occurs] == pytest.approx(
        expected[occurs], rel=1e-3
    )


@pytest.mark.parametrize("place", [(0, 0), (4, 50), (96, 97)])
def test_blurring_keeps_the_sum_and_the_peak_near_the_border(place):
    values = np.zeros((100, 100))
    values[place] = 3
    drawn = blurred(values)
    assert (drawn.sum(), np.unravel_index(drawn.argmax(), drawn.shape)) == (pytest.approx(3), place)


@pytest.mark.parametrize(
    ("keys", "method", "formula"),
    [
        ({"kind": "lpq"}, KernelSum(recipe="plain-sum"), ""),
        (
            COLOUR | {"encoder": "counts", "grids": [1]},
            Ensemble.of("logistic", Sizes(), Reduction(weighting=WeightingSettings(), components=4)),
            "sqrt(TF)",
        ),
    ],
)
def test_other_models_get_an_approximation(marked, keys, method, formula):
    images, corners = marked
    model = model_of(images, keys, method, formula)
    assert not heat_map(model, images[45]).is_exact
    assert peaks_inside(model, images[40:], corners[20:], 16) >= 9


def test_rows_from_elsewhere_are_unfamiliar_whatever_comes_with_them(tmp_path):
    counts, classes = word_counts(1200, signal=1.5)
    rng = np.random.default_rng(0)
    table = rng.normal(size=(1200, 5)) + np.eye(5)[classes]
    strange_counts = rng.poisson(30 * (rng.random((40, counts.shape[1])) < 0.1))
    for rows, strange in (
        (sparse.csr_array(counts), sparse.csr_array(strange_counts)),
        (table, table[:40] + 8),
    ):
        AutoClassifier().fit(rows[:200], classes[:200]).save(tmp_path / "model.h5")
        model = load_model(tmp_path / "model.h5")
        own = model.judged(rows[200:])[1]
        assert own.mean() <= 0.06 and model.judged(strange)[1].mean() >= 0.95
        assert list(own[:30]) == [model.judged(rows[[200 + at]])[1][0] for at in range(30)]
        probabilities = model.predict_proba(rows[200:])
        assert probabilities.max(axis=1).mean() == pytest.approx(
            model.score(rows[200:], classes[200:]), abs=0.08
        )


def test_a_grey_image_is_unfamiliar_to_a_model_of_colours(marked):
    tinted = [np.dstack([image, image, image * 0.99]).astype(np.uint8) for image in marked[0]]
    model = model_of(tinted, {"kind": "histogram"}, KernelSum(recipe="plain-sum"))
    training = Training(features_of(tinted[:40], model.channels, 1), np.repeat(["clean", "marked"], 20))
    trust = Trust.learn(model.classifier, training, model.classifier.held_out(training), ())
    model = replace(model, trust=trust, reading={"in_colour": True})
    assert model.judged(marked[0][:10])[1].all() and model.judged(tinted[:10])[1].mean() < 0.2

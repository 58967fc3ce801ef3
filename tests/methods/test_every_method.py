"""What every method promises, whatever it is fitted to."""

from dataclasses import replace

import numpy as np
import pytest
from examples import texture_tiles
from scipy.spatial.distance import pdist

from evoweight import load_model
from evoweight.encoders.channel import Channel, features_of
from evoweight.encoders.features import Features
from evoweight.methods import KINDS
from evoweight.methods.combination import Combination
from evoweight.methods.embedding import coordinates
from evoweight.methods.ensemble import Ensemble
from evoweight.methods.fusion import Fusion
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.members.settings import METHODS, RECIPES, Recipe, members_of, sizes_of
from evoweight.methods.method import Method, Training
from evoweight.methods.model import Model
from evoweight.methods.model_file import write_model
from evoweight.methods.nearest_neighbour import NearestNeighbour
from evoweight.methods.pooled_svm import PooledSvm
from evoweight.methods.regression import Regression
from evoweight.methods.rule import Rule
from evoweight.methods.tailored import Tailored
from evoweight.methods.weighted import Weighted
from evoweight.weighting.reduction import Reduction
from evoweight.weighting.schemes import RICHER_SCHEMES, SCHEMES

LABELS, _, IMAGES = (np.array(column) for column in zip(*texture_tiles(14), strict=True))
TRAIN, TEST = (np.flatnonzero(side) for side in (np.arange(42) % 7 > 1, np.arange(42) % 7 <= 1))
CHANNELS = {
    "words": Channel.of({"kind": "dct", "words": 12, "grids": [1, 2]}),
    "residuals": Channel.of({"kind": "sift", "words": 4, "sizes": [4], "components": 8, "grids": [1, 2]}),
    "columns": Channel.of({"kind": "lpq"}),
    "named": Channel.of({"kind": "measurements", "bands": 1}),
    "series": Channel.of({"kind": "series", "encoder": "whole"}),
}
FORMULAS = {"words": {"formula": "whiten(log1p(TF)); TF * CHI", "c": 3, "validation_f1": 0.8}}
MIXTURE = (
    "0.5 residuals: byword(RES) | 0.3 residuals: gaussian(whiten(SOFT)) | 0.1 words: TF | 0.1 columns: TF"
)
FORMULAS["rows"] = {"formula": MIXTURE}
RULE = {
    "rows": {
        "formula": '"fine texture of brightness" / "area of the dark parts"; "brightness of the rim"',
        "optimism": 0.1,
    }
}
SIZES = sizes_of("quick", {"subspaces": 3, "trees": 10}, "")

CASES = {
    **{name: (Weighted(formula=name), ["words"]) for name in SCHEMES},
    "evolved": (Weighted(keeps_c=True), ["words"]),
    "fusion": (Fusion(), ["words", "columns"]),
    **{name: (Weighted(formula=name), ["residuals"]) for name in RICHER_SCHEMES},
    "best": (KernelSum(), ["words", "residuals", "columns"]),
    "plain sum": (KernelSum(recipe="plain-sum"), ["words", "residuals", "columns"]),
    "fixed recipe": (KernelSum(recipe="fixed-recipe"), ["words", "residuals", "columns"]),
    "logistic": (Ensemble.of("logistic", SIZES), ["columns"]),
    "pooled SVM": (PooledSvm(), ["columns"]),
    "rule": (Rule(source=CHANNELS["named"].descriptor), ["named"]),
    "1-NN": (NearestNeighbour(), ["series"]),
    **{name: (Ensemble.of(name, SIZES), ["columns"]) for name in METHODS},
    "own recipe": (Ensemble.of(Recipe(members=("gpc", "s-d"), rule="borda"), SIZES), ["columns"]),
    "reduced words": (Ensemble.of("e1", SIZES, Reduction(weighting={}, components=5)), ["words"]),
}


def samples_for(names):
    """The mean of each row of pixels serves as a series."""
    return IMAGES.mean(axis=2) if names == ["series"] else IMAGES


@pytest.fixture(scope="module")
def vocabularies():
    words = {name: channel for name, channel in CHANNELS.items() if channel.encoder.layout}
    return {name: c.encoder.learn(map(c.descriptor.extract, IMAGES[TRAIN]), 1) for name, c in words.items()}


@pytest.fixture(scope="module")
def channels(vocabularies):
    """A function that gives some rows of some channels."""
    encoded = {
        name: features_of(samples_for([name]), {name: (channel, vocabularies.get(name))}, 1)[name].values
        for name, channel in CHANNELS.items()
    }
    encoded["series"] = np.array(encoded["series"])

    def rows_of(names, rows):
        return {name: Features(encoded[name][rows], CHANNELS[name].encoder.layout) for name in names}

    return rows_of


@pytest.fixture(scope="module", params=CASES)
def fitted(request, channels):
    method, names = CASES[request.param]
    training = Training(
        channels(names, TRAIN), LABELS[TRAIN], formulas=RULE if method.kind == "rule" else FORMULAS
    )
    return method, names, training, method.fit(training)


def test_no_kind_of_method_is_left_out():
    for kind in KINDS:
        __import__(f"evoweight.methods.{kind}")
    classes = [below for child in Method.__subclasses__() for below in (child, *child.__subclasses__())]
    kinds = {found for found in classes if not found.model_fields["kind"].is_required()}
    # The first three are no classifiers of their own, and have their own tests.
    assert kinds == {Combination, Regression, Tailored, *(type(method) for method, _ in CASES.values())}


def test_training_rows_get_scores_from_fits_that_left_them_out(fitted):
    _, _, training, classifier = fitted
    held = classifier.held_out(training)
    known = ~np.isnan(held).all(axis=1)
    assert held.shape == (len(TRAIN), 3)
    assert known.mean() >= 0.5
    assert np.isfinite(held[known]).all()
    assert not np.allclose(held[known], classifier.scores(training.channels)[known])


def test_a_saved_model_gives_the_same_scores(fitted, channels, vocabularies, tmp_path):
    method, names, _, classifier = fitted
    sources = {name: (CHANNELS[name], vocabularies.get(name)) for name in names}
    write_model(Model(method.kind, classifier, sources), tmp_path / "model.h5", {})
    model = load_model(tmp_path / "model.h5")
    np.testing.assert_array_equal(model.classes_, np.unique(LABELS))
    np.testing.assert_allclose(
        model.decision_function(samples_for(names)[TEST]), classifier.scores(channels(names, TEST)), atol=1e-9
    )


def test_samples_lie_nearer_to_their_own_class(fitted, channels):
    _, names, _, classifier = fitted
    if names == ["series"]:
        with pytest.raises(ValueError, match="has no coordinates"):
            coordinates(classifier, channels(names, TEST))
        return
    distances, is_alike = (
        pdist(coordinates(classifier, channels(names, TEST))),
        pdist(np.unique(LABELS[TEST], return_inverse=True)[1][:, None]) == 0,
    )
    assert distances[is_alike].mean() < distances[~is_alike].mean()


def test_a_sample_scores_the_same_alone(fitted, channels):
    _, names, _, classifier = fitted
    alone = np.vstack([classifier.scores(channels(names, [row])) for row in TEST[::3]])
    np.testing.assert_allclose(alone, classifier.scores(channels(names, TEST))[::3], atol=1e-9)


@pytest.mark.parametrize("name", RECIPES)
def test_combining_members_scores_equals_the_ensemble_that_is_saved(name, channels):
    """A combination has no model of its own."""
    training, new = Training(channels(["columns"], TRAIN), LABELS[TRAIN]), channels(["columns"], TEST)
    members = {member: Ensemble.of(member, SIZES).fit(training) for member in members_of(name)}
    held = replace(training, channels={key: Features(m.held_out(training)) for key, m in members.items()})
    combined, whole = Combination(recipe=RECIPES[name]).fit(held), Ensemble.of(name, SIZES).fit(training)
    np.testing.assert_array_equal(combined.held_out(held), whole.held_out(training))
    for rows in (slice(None), slice(1)):
        scores = {key: Features(member.scores(new)[rows]) for key, member in members.items()}
        np.testing.assert_array_equal(combined.scores(scores), whole.scores(new)[rows])


def test_a_fusions_shares_ignore_the_score_that_chose_its_formula(channels):
    training = Training(channels(["words", "columns"], TRAIN), LABELS[TRAIN])
    chosen = ({"words": FORMULAS["words"] | {"validation_f1": f1}} for f1 in (0.3, 1))
    modest, boastful = (Fusion().fit(replace(training, formulas=formulas)) for formulas in chosen)
    assert [part["share"] for part in modest.parts] == [part["share"] for part in boastful.parts]

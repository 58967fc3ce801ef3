import numpy as np
import pytest
from examples import texture_tiles, word_counts
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import roc_curve

from evoweight import BagOfWords
from evoweight.data.layout import Layout
from evoweight.descriptors.dct import Dct
from evoweight.encoders.channel import Channel
from evoweight.encoders.features import Features
from evoweight.evaluation.roc import FALSE_RATES, true_rates
from evoweight.methods.method import Training
from evoweight.methods.model import Model
from evoweight.methods.weighted import Weighted
from evoweight.report import word_pictures
from evoweight.report.contents import THUMBNAIL_SIDE
from evoweight.report.count_response import count_response
from evoweight.weighting.weigher import Weigher, WeightingSettings


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=30))
def test_roc_equals_scikit_learns(pairs):
    is_positive, scores = map(np.array, zip(*pairs, (True, 2), (False, 3), strict=True))
    alarms, hits, _ = roc_curve(is_positive, scores, drop_intermediate=False)
    np.testing.assert_allclose(
        true_rates(is_positive, scores), np.interp(FALSE_RATES, alarms, hits), atol=1e-9
    )


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("TF * CHI", lambda c: c),
        ("5 - log1p(TF) * IDF", np.log1p),
        ("TF; sqrt(TF)", lambda c: np.sqrt(c * c + c)),
    ],
)
def test_the_response_to_a_count(formula, expected):
    (counts, labels), grid = word_counts(), np.arange(9.0)
    weigher = Weigher(formula, Layout(counts.shape[1]), WeightingSettings(normalise="none"))
    found = count_response(weigher.fitted(counts, labels), sparse.csr_array(counts), grid)
    np.testing.assert_allclose(found, expected(grid) / expected(8), atol=1e-4)


def test_a_scale_bar_that_gives_a_class_away_is_shown():
    images = [tile.copy() for name, _, tile in texture_tiles(30, 64) if name == "grass"]
    labels = np.array(["clean", "marked"] * 15)
    for image in images[1::2]:
        image[48:56, 8:40] = 255
    words = BagOfWords("dct", words=8, grids=[1, 2], random_state=0)
    training = Training({"words": Features(words.fit_transform(images), words.layout_)}, labels)
    svm = Weighted(formula="log2(1 + TF)").fit(training)
    channels = {"words": (Channel.of({"kind": "dct", "words": 8, "grids": [1, 2]}), words.vocabulary_)}
    strips = word_pictures.words(Model("weighted", svm, channels), training, images, Dct())
    first = next(strip for strip in strips if strip["classes"] == ("marked",))
    middle = slice(THUMBNAIL_SIDE // 3 + 1, 2 * THUMBNAIL_SIDE // 3)
    assert [patch[middle, middle].min() for patch in first["pictures"][1:]] == [255] * 4

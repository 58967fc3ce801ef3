import numpy as np
import pytest
from scipy import special, stats

from evoweight.evaluation.conformal import upper_bound
from evoweight.evaluation.decision import threshold_for
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.evaluation.roc import positive_classes
from evoweight.evaluation.scores import Scores


def clustered(rng, count, size):
    groups = np.arange(count) // size
    return (rng.normal(size=count)[groups] + rng.normal(size=count)) / 2**0.5, groups


@pytest.mark.parametrize(("count", "size"), [(40, 1), (300, 1), (200, 10)])
def test_nine_new_values_in_ten_stay_under_the_bound(count, size):
    rng = np.random.default_rng(0)
    bounds = [upper_bound(*clustered(rng, count, size), 0.1) for _ in range(400)]
    assert 0.89 <= stats.norm.cdf(bounds).mean() <= 0.92


@pytest.mark.parametrize(("count", "size"), [(24, 1), (200, 1), (200, 10)])
@pytest.mark.parametrize("key", ["sensitivity", "specificity"])
def test_a_threshold_reaches_its_target_on_new_groups(count, size, key):
    rng, reached = np.random.default_rng(0), []
    for _ in range(300):
        noise, groups = clustered(rng, count, size)
        aims = {"sensitivity": None, "specificity": None, key: 0.95}
        threshold = threshold_for(special.expit(noise + 2 * (groups % 2)), groups % 2 == 1, groups, **aims)
        cut = special.logit(threshold)
        reached.append(stats.norm.sf(cut - 2) if key == "sensitivity" else stats.norm.cdf(cut))
    assert 0.94 <= np.mean(reached) <= (0.965 if (count, size) == (200, 1) else 0.995)


def test_a_threshold_lies_in_the_gap_between_sides_that_do_not_overlap():
    chances = np.r_[np.linspace(0.01, 0.1, 100), np.linspace(0.9, 0.99, 100)]
    assert threshold_for(chances, chances > 0.5, np.arange(200), 0.9, None) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("labels", "keys", "positive"),
    [
        (["abnormal", "normal"], {}, ["abnormal"]),
        (["Infected", "uninfected"], {}, ["Infected"]),
        (["no_tumour", "glioma"], {}, ["glioma"]),
        (["nodule", "cyst"], {}, ["nodule"]),
        (["10", "3"], {}, ["10"]),
        (["abnormal", "normal"], {"positive": ["normal"]}, ["normal"]),
        (["a", "b", "c"], {}, []),
    ],
)
def test_the_positive_class_is_the_finding(labels, keys, positive):
    names = np.unique(labels)
    assert (
        positive_classes(Scores(np.eye(len(names)), names, names, names, names, {}, outcome=Classes(**keys)))
        == positive
    )

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from evoweight.evaluation.bootstrap import paired_gain
from evoweight.evaluation.results import Result
from evoweight.evaluation.scores import Scores
from evoweight.report.verdicts import verdicts


def guesses(truth, skill, seed, groups=None, first=0):
    scores = np.random.default_rng(seed).normal(size=(len(truth), 3)) + skill * np.eye(3)[truth]
    groups = np.full(len(truth), "") if groups is None else groups.astype(str)
    return Scores(scores, np.arange(3), first + np.arange(len(truth)), groups, truth, {})


def f1(scores, rows=slice(None)):
    return f1_score(scores.truth[rows], scores.predicted[rows], average="macro")


def test_the_interval_is_scipys():
    truth = np.arange(300) % 3
    weak, strong = guesses(truth, 1, 0), guesses(truth, 1.5, 0)
    theirs = stats.bootstrap(
        (np.arange(300),),
        lambda rows: f1(strong, rows) - f1(weak, rows),
        n_resamples=1500,
        method="percentile",
        rng=0,
    )
    ours = paired_gain([([weak], [strong])])
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval, abs=0.005)


def test_the_gain_is_that_of_the_table_of_scores():
    truths = (np.arange(30) % 3, np.arange(90) % 3)
    folds = [
        ([guesses(truth, 1, 0, first=first)], [guesses(truth, 2, seed, first=first) for seed in (1, 2)])
        for truth, first in zip(truths, (0, 30), strict=True)
    ]
    expected = np.mean([f1(seed) - f1(baseline) for (baseline,), seeds in folds for seed in seeds])
    assert paired_gain(folds).gain == pytest.approx(expected)


def one_lucky_group(groups):
    truth = np.arange(480) % 3
    lucky = np.where(np.arange(480) < 60, 9, 0)[:, None]
    return guesses(truth, 0, 0, groups), guesses(truth, lucky, 0, groups)


def test_a_gain_in_one_group_of_eight_is_no_evidence():
    by_sample, by_group = (one_lucky_group(groups) for groups in (None, np.arange(480) // 60))
    assert paired_gain([(by_sample[:1], by_sample[1:])]).low > 0.04
    assert paired_gain([(by_group[:1], by_group[1:])]).low <= 0


def test_two_models_that_happen_to_agree_may_still_differ():
    truth = np.arange(30) % 3
    sure, surer = guesses(truth, 9, 0), guesses(truth, 10, 0)
    assert paired_gain([([sure], [surer])])[:3] == pytest.approx((0, -1.96 / 30, 1.96 / 30), abs=1e-3)
    assert paired_gain([([sure], [sure])])[:3] == (0, 0, 0)


def test_more_seeds_do_not_narrow_the_interval():
    baseline, evolved = one_lucky_group(None)
    assert paired_gain([([baseline], [evolved])]) == pytest.approx(paired_gain([([baseline], [evolved] * 5)]))


def test_where_seeds_differ_widely_the_interval_is_students_over_them():
    truth = np.arange(6000) % 3
    baseline, seeds = guesses(truth, 2, 0), [guesses(truth, skill, 0) for skill in (0, 0.7, 1, 2, 2.2)]
    theirs = stats.ttest_1samp([f1(seed) - f1(baseline) for seed in seeds], 0).confidence_interval()
    ours = paired_gain([([baseline], seeds)])
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.002)
    assert ours.low < 0 < ours.high


def test_a_rival_with_seeds_of_its_own_gets_welchs_interval():
    truth = np.arange(6000) % 3
    rivals, seeds = ([guesses(truth, skill, 0) for skill in own] for own in ((0, 0.3, 2), (1, 1.5, 2, 3)))
    theirs = stats.ttest_ind(*(list(map(f1, own)) for own in (seeds, rivals)), equal_var=False)
    ours = paired_gain([(rivals, seeds)])
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval(), abs=0.002)


@pytest.mark.parametrize(
    ("skill", "groups", "fallback", "expected"),
    [
        (3, None, None, "evolution helped, with +"),
        (0, None, None, "evolution did harm, with -"),
        (1, None, None, "evolution made no clear difference, with +0.00"),
        (3, None, "tf", "evolution did not help"),
        (3, np.arange(300) // 100, None, "3 test groups: too few to judge a gain"),
    ],
)
def test_verdicts(skill, groups, fallback, expected):
    truth, key = np.arange(300) % 3, {"dataset": "d", "features": "f", "preset": "p", "fold": "0"}
    baseline, run = key | {"method": "fixed-recipe", "preset": ""}, key | {"method": "evolved"}
    results = [Result(baseline, guesses(truth, 1, 0, groups)), Result(run, guesses(truth, skill, 0, groups))]
    assert expected in verdicts(results, [(run, {"fallback": fallback})]).verdict.item()


def verdicts_of_best(skills, fallback):
    truth, key = np.arange(300) % 3, {"dataset": "d", "features": "auto", "preset": "", "fold": "0"}
    results = [Result(key | {"method": name}, guesses(truth, skill, 0)) for name, skill in skills.items()]
    return verdicts(results, [(results[0].key, {"fallback": fallback})]).set_index("rival").verdict


def test_evolution_gets_no_credit_for_what_the_fixed_recipe_gains():
    said = verdicts_of_best({"best": 2, "plain-sum": 0, "random-search": 1, "fixed-recipe": 2}, None)
    assert said.str.extract(r"d \(auto\): (.*?),")[0].to_dict() == {
        "fixed-recipe": "evolution made no clear difference",
        "random-search": "the search's result beat random-search",
    }


def test_a_search_that_found_nothing_quotes_no_gain():
    assert verdicts_of_best({"best": 2, "plain-sum": 2, "fixed-recipe": 0}, "plain-sum").item() == (
        "d (auto): evolution did not help: the search found nothing better than plain-sum, so that was kept."
    )

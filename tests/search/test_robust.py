import numpy as np
import pytest
from examples import problem_of, word_counts
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from evoweight import EvolvedWeighting
from evoweight.data.layout import Layout
from evoweight.encoders.features import Features
from evoweight.evaluation.metrics import macro_f1
from evoweight.evaluation.results import Result, with_best_standard
from evoweight.evaluation.scores import Scores
from evoweight.methods.method import Training
from evoweight.methods.weighted import Weighted
from evoweight.report.verdicts import verdicts
from evoweight.search import robust
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.problem import Problem
from evoweight.search.settings import RobustSettings
from evoweight.search.variation import Variation
from evoweight.support.errors import InputError
from evoweight.weighting.formula import size_of, weighting_text
from evoweight.weighting.mixture import Part
from evoweight.weighting.parser import parse
from evoweight.weighting.schemes import FIXED_RECIPE_OF_COUNTS, SCHEMES, resolve
from evoweight.weighting.weigher import WeightingSettings

PYRAMID = {"words": 20, "grids": [1, 2]}


def fitness_of(problem, text):
    candidate = tuple(Part(formula, 1 + at) for at, formula in enumerate(parse(text)))
    found = robust.fitness_on_counts(problem, 0).judge(candidate)
    return found and found.assessment


@pytest.mark.parametrize("normalise", ["l2", "l1", "none"])
@pytest.mark.parametrize("grouped", [False, True])
def test_the_closed_form_equals_refitting_on_the_printed_formula(grouped, normalise):
    counts, classes = word_counts(rows=61, terms=100, signal=0.3)
    groups = np.arange(61) // 7 if grouped else None
    problem = problem_of(counts, classes, groups, PYRAMID, normalise=normalise)
    found = fitness_of(problem, "whiten(log1p(TF)); whole(cos(log1p(KIN)))")
    rows = problem.weigher(found.formula).fitted(counts, None).transform(counts).astype(float)
    rows = (rows - rows.mean(axis=0)) / np.sqrt(rows.var(axis=0).sum())
    scores = cross_val_predict(
        Ridge(alpha=1, fit_intercept=False),
        np.column_stack([rows, np.ones(61)]),
        np.eye(3)[classes],
        groups=groups if grouped else np.arange(61),
        cv=LeaveOneGroupOut(),
        params={"sample_weight": (weights := compute_sample_weight("balanced", classes))},
    )
    margins = scores[np.arange(61), classes] - (scores - 99 * np.eye(3)[classes]).max(axis=1)
    assert found.fitness == pytest.approx(np.mean(weights * expit(5 * margins / margins.std())), abs=1e-4)


def test_supervised_terminals_do_not_see_the_labels_they_are_judged_on(monkeypatch):
    noise = problem_of(*word_counts(terms=2000, signal=0))
    assert fitness_of(noise, "TF / TF * IG^2").fitness < 0.45
    monkeypatch.setattr(robust, "halves", lambda *_: [(np.arange(90), np.arange(90))])
    assert fitness_of(noise, "TF / TF * IG^2").fitness > 0.6


@pytest.mark.parametrize("text", ["IDF", "TF - TF", "2^(100 * TF)", "1e6 + TF", "TF; AREA"])
def test_useless_and_overflowing_candidates_are_dropped(text):
    assert fitness_of(problem_of(*word_counts()), text) is None


@pytest.mark.parametrize("rows", [90, 480])
def test_a_seed_gives_one_search_on_any_threads(rows):
    counts, classes = word_counts(rows=rows, terms=100, signal=0.2)
    one, two, other = (
        EvolvedWeighting("quick", layout=PYRAMID, random_state=seed, n_jobs=threads).fit(given, classes)
        for seed, threads, given in ((1, 1, counts), (1, 2, sparse.csr_array(counts)), (2, 1, counts))
    )
    assert one.history_ == two.history_ != other.history_
    assert one.formula_ == two.formula_


def test_budget_size_limits_and_front():
    counts, classes = word_counts(terms=100, signal=0.3)
    settings = {"evaluations": 500, "patience": 99, "max_nodes": 9, "max_formulas": 2, "size_cost": 0}
    search = EvolvedWeighting(layout=PYRAMID, settings=settings, random_state=0).fit(counts, classes)
    assert search.history_[-1]["evaluations"] == 500
    for record in search.history_:
        weighting = parse(record["best_formula"])
        assert len(weighting) <= 2
        assert max(map(len, weighting)) <= 9
    assert (np.diff([[point["size"], point["fitness"]] for point in search.front_], axis=0) > 0).all()
    assert all(size_of(parse(point["formula"])) == point["size"] for point in search.front_)


def test_with_nothing_to_gain_it_stops_early_and_returns_a_standard_scheme(caplog):
    counts, classes = word_counts(signal=4)
    search = EvolvedWeighting(settings={"patience": 2}, random_state=0).fit(counts, classes)
    assert search.history_[-1]["evaluations"] < 200
    assert search.formula_ == weighting_text(resolve(search.fallback_))
    assert f"nothing better than {search.fallback_}" in caplog.text


def test_identical_samples_are_refused():
    with pytest.raises(InputError, match="no formula tells these samples apart"):
        EvolvedWeighting("quick").fit(np.ones((20, 8)), np.arange(20) % 2)


def test_it_fits_in_a_grid_search():
    counts, classes = word_counts()
    pipeline = make_pipeline(EvolvedWeighting(settings={"evaluations": 30}, random_state=0), LinearSVC())
    grid = GridSearchCV(pipeline, {"evolvedweighting__normalise": ["l2", "l1"]}, cv=2, error_score="raise")
    assert grid.fit(counts, classes.astype(str)).best_score_ > 0.6


def verdict_on(counts, classes, layout, seeds):
    """Search on the first half of the rows, and judge on the second as the workflow does."""
    train, test = np.split(np.arange(len(classes)), 2)
    key = {"dataset": "d", "features": "f", "preset": "", "seed": "", "fold": "0"}

    def words(rows):
        return {"words": Features(counts[rows], Layout.of(layout))}

    def scored(formula):
        svm = Weighted(formula=formula).fit(Training(words(train), classes[train]))
        return Scores(
            svm.scores(words(test)), svm.classes, test, np.full(len(test), ""), classes[test], svm.learned
        )

    results, searches = [Result(key | {"method": name}, scored(name)) for name in SCHEMES], []
    results.append(Result(key | {"method": "fixed-recipe"}, scored(FIXED_RECIPE_OF_COUNTS)))
    for seed in range(seeds):
        search = EvolvedWeighting("quick", layout=layout, random_state=seed).fit(
            counts[train], classes[train]
        )
        run = key | {"method": "evolved", "preset": "quick", "seed": str(seed)}
        results.append(Result(run, scored(search.formula_)))
        searches.append((run, {"fallback": search.fallback_}))
    f1 = np.mean([macro_f1(s.truth, s.predicted) for _, s in results[-seeds:]])
    return f1, verdicts(with_best_standard(results, SCHEMES), searches).verdict[0]


@pytest.mark.parametrize("shuffle", range(3))
def test_with_shuffled_labels_it_scores_at_chance_and_claims_no_gain(shuffle):
    counts, classes = word_counts(rows=480, terms=100)
    f1, verdict = verdict_on(counts, np.random.default_rng(shuffle).permutation(classes), PYRAMID, seeds=3)
    assert f1 == pytest.approx(1 / 3, abs=0.08)
    assert "): evolution helped" not in verdict


def test_it_finds_structure_that_no_standard_scheme_can_see():
    rng, classes = np.random.default_rng(0), np.arange(300) % 2
    left, right = rng.gamma(1, 8, (2, 300, 2, 10))
    # The classes have the same counts, but in one the two sides of a sample are alike.
    rates = np.stack([left, np.where(classes[:, None, None], left, right)], axis=2)
    f1, verdict = verdict_on(
        rng.poisson(rates).reshape(300, -1), classes, {"words": 10, "grids": [2]}, seeds=1
    )
    assert f1 > 0.9
    assert "): evolution helped" in verdict


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("sqrt((TF + KIN) / LEN)", True),
        ("TF * sin(LEN)", False),
        ("TF + 1 / LEN", False),
        ("TF / log(LEN)", False),
    ],
)
def test_evolved_formulas_cannot_read_the_size_of_an_image(text, allowed):
    variation = Variation(
        RobustSettings(max_nodes=25), {"": Features(np.ones((2, 5)), Layout(5))}, has_factors=True
    )
    assert variation.allows((Part(*parse(text)),)) == allowed


def test_a_scheme_that_is_left_out_never_comes_back():
    counts, classes = word_counts(60, signal=3)
    left_out = [name for name in SCHEMES if name != "tf-idf"]
    problem = Problem.of(counts, classes, None, Layout(counts.shape[1]), WeightingSettings(), left_out)
    found = evolve(problem, RobustSettings(evaluations=30), 0, 1, Journal())
    assert found.details["rival"] == "tf-idf"
    assert found.formula not in {weighting_text(resolve(name)) for name in left_out}

import random

import numpy as np
import pytest
from examples import problem_of, word_counts
from scipy import sparse

from benchmarks.reference_svm import exact_fitness, unit_rows
from evoweight import EvolvedWeighting, TermWeighting
from evoweight.data.layout import Layout
from evoweight.papers import fold_fitness, pair_program
from evoweight.papers import search as paper
from evoweight.papers.fold_fitness import WORST, Fitness, FoldFitness
from evoweight.papers.pair_table import PairTable
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.settings import PaperSettings
from evoweight.search.trees import Breeder, seeded
from evoweight.weighting.operators import PAPER_OPERATORS
from evoweight.weighting.parser import parse
from evoweight.weighting.scope import Scope
from evoweight.weighting.statistics import learn_statistics
from evoweight.weighting.terminals import PAPER_TERMINALS, depends_on_sample, statistics_for

SMALL = {"population": 30, "generations": 4}
BREEDER = Breeder(PAPER_TERMINALS, PAPER_OPERATORS)


def random_formulas(count):
    with seeded(0, 0):
        formulas = [BREEDER.full(2 + number % 4) for number in range(5 * count)]
    return [formula for formula in formulas if depends_on_sample(formula.nodes)][:count]


def statistics_of(counts, classes):
    return learn_statistics(
        statistics_for(PAPER_TERMINALS), counts, classes, "paper", Layout(counts.shape[1])
    )


@pytest.mark.parametrize("norm", ["l2", "l1", "none"])
def test_the_pair_table_gives_the_weights_of_plain_evaluation(norm):
    counts, classes = word_counts()
    table, rows, compared = PairTable(counts), np.zeros((90, 61), np.float32), 0
    terminals = table.terminals(statistics_of(counts, classes))
    for formula in random_formulas(60):
        if (values := table.evaluate(formula, terminals)) is not None:
            table.fill(values, norm, rows)
            plain = TermWeighting(str(formula), normalise=norm).fit_transform(counts, classes).astype(float)
            scale = 1 if norm == "l2" else np.sqrt((plain**2).sum() / plain.any(axis=1).sum())
            np.testing.assert_allclose(rows[:, :-1], plain / scale, atol=1e-5)
            compared += 1
    assert compared > 40


def share_near_the_exact_svm(counts, classes, formulas):
    fitness = FoldFitness(problem_of(counts, classes), PaperSettings(), seed=0)
    scope = Scope(counts.astype(float), statistics_of(counts, classes), Layout(counts.shape[1]))
    gaps = [
        found.value - exact_fitness(unit_rows(scope.weights(formula)), classes, fitness.folds, 10)
        for formula in formulas
        if (found := fitness(formula)) != WORST
    ]
    assert len(gaps) > 0.7 * len(formulas)
    return np.mean(np.abs(gaps) <= 0.01)


def test_fitness_of_random_formulas_matches_an_exact_svm():
    assert share_near_the_exact_svm(*word_counts(rows=150, terms=200, classes=5), random_formulas(60)) >= 0.95


@pytest.mark.slow
def test_fitness_on_real_counts_matches_an_exact_svm(real_data):
    stored = np.load(real_data / "counts/caltech_165x3000.npz")
    classes = np.unique(stored["labels"], return_inverse=True)[1]
    assert share_near_the_exact_svm(stored["counts"], classes, random_formulas(60)) >= 0.95


@pytest.mark.parametrize(
    "text", ["CHI * N", "TF - TF", "TF * (N - N) + DF", "square(" * 9 + "TF + V" + ")" * 9]
)
def test_useless_and_overflowing_formulas_are_worst(text):
    assert FoldFitness(problem_of(*word_counts()), PaperSettings(), 0)(parse(text)[0]) == WORST


def test_statistics_per_fold_remove_the_optimism_of_supervised_terminals():
    noise, formula = problem_of(*word_counts(terms=2000, signal=0)), parse("TF / TF * square(CHI)")[0]
    assert FoldFitness(noise, PaperSettings(), 0)(formula).value > 0.8
    assert FoldFitness(noise, PaperSettings(statistics_per_fold=True), 0)(formula).value < 0.5


def test_fitness_by_the_primal_solver_agrees(monkeypatch):
    problem, formula = problem_of(*word_counts(rows=300)), parse("sqrt(TF)")[0]
    by_gram = FoldFitness(problem, PaperSettings(), 0)(formula).value
    monkeypatch.setattr(fold_fitness, "MOST_GRAM_ROWS", 10)
    assert FoldFitness(problem, PaperSettings(), 0)(formula).value == pytest.approx(by_gram, abs=0.01)


def test_fitness_folds_keep_groups_whole():
    groups = np.arange(90) // 9
    for train, held in FoldFitness(problem_of(*word_counts(), groups), PaperSettings(), 0).folds:
        assert not set(groups[train]) & set(groups[held])


@pytest.mark.parametrize("changes", [{}, {"fitness": "llsvm"}, {"mutation": "subtree", "crossover": 0.5}])
def test_a_seed_gives_one_search_on_any_threads(changes):
    counts, classes = word_counts()
    before = random.getstate()
    one, two, other = (
        EvolvedWeighting("paper", settings=SMALL | changes, random_state=seed, n_jobs=threads).fit(
            given, classes
        )
        for seed, threads, given in ((1, 1, counts), (1, 2, sparse.csr_array(counts)), (2, 1, counts))
    )
    assert one.history_ == two.history_ != other.history_
    assert random.getstate() == before
    best = [record["best_fitness"] for record in one.history_]
    assert best == sorted(best)
    np.testing.assert_array_equal(
        one.transform(counts), TermWeighting(one.formula_).fit_transform(counts, classes)
    )


def run_with_fitness(monkeypatch, value_of, **settings):
    seen = []
    monkeypatch.setattr(paper, "FoldFitness", lambda *_: lambda f: seen.append(f) or Fitness(value_of(f)))
    search = paper.PaperSearch(problem_of(*word_counts()), PaperSettings(**settings), 0, 1, Journal())
    return search.run(), seen


def test_depth_stays_capped_when_fitness_rewards_size(monkeypatch):
    outcome, seen = run_with_fitness(monkeypatch, len, population=20, generations=200, max_depth=8)
    assert max(formula.depth for formula in seen) == parse(outcome.formula)[0].depth == 8


def test_ties_go_to_the_smaller_formula(monkeypatch):
    outcome, _ = run_with_fitness(monkeypatch, lambda _: 0.5, population=50, generations=10)
    assert outcome.history[-1]["mean_size"] < 2 < outcome.history[0]["mean_size"]


def test_the_first_generation_is_ramped(monkeypatch):
    _, seen = run_with_fitness(monkeypatch, len, generations=0)
    depths = np.bincount([formula.depth for formula in seen])
    assert len(depths) == 7
    assert depths[2:].min() >= 50


def test_reduction_keeps_the_most_frequent_terms_of_some_classes():
    counts, classes = word_counts(classes=6)
    small = paper.reduced(
        problem_of(counts, classes, groups=classes), PaperSettings(classes=2, terms=5), seed=0
    )
    rows = counts[np.isin(classes, small.groups)]
    assert (small.counts.shape, small.class_count) == ((30, 5), 2)
    np.testing.assert_array_equal(small.counts, rows[:, np.sort(np.argsort(-counts.sum(axis=0))[:5])])


@pytest.mark.parametrize("seed", range(3))
def test_the_formula_weights_only_the_terms_that_the_search_saw(seed):
    counts, classes = word_counts()
    search = EvolvedWeighting("paper", settings=SMALL | {"terms": 20}, random_state=seed).fit(counts, classes)
    weights, seen = search.transform(counts), np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:20])
    alone = EvolvedWeighting("paper", settings=SMALL, random_state=seed).fit_transform(
        counts[:, seen], classes
    )
    np.testing.assert_allclose(weights[:, seen], alone, atol=1e-6)
    assert not np.delete(weights, seen, axis=1).any()
    np.testing.assert_array_equal(TermWeighting(search.formula_).fit_transform(counts, classes), weights)


def test_the_searchs_probability_ratio_stays_small_and_the_users_keeps_its_value():
    counts, classes = np.array([[1, 1], [1, 1], [0, 1], [0, 0], [0, 0]]), np.array([0, 0, 1, 1, 1])
    learned = TermWeighting("TF * PR1 * W19").fit(counts, classes).statistics_
    assert (learned["PR1"].tolist(), learned["PR"].tolist()) == ([3, 3], [1e8, 3])
    assert "PR" not in PAPER_TERMINALS


def test_the_random_control_draws_every_generation_anew():
    problem, settings = problem_of(*word_counts(signal=0.3)), PaperSettings(population=30, generations=8)
    evolved, drawn = (evolve(problem, settings, 0, 1, Journal(), is_random) for is_random in (False, True))
    assert evolved.history[0] == drawn.history[0]
    assert evolved.history[-1]["mean_fitness"] > drawn.history[-1]["mean_fitness"] + 0.1


def test_the_kernels_logarithm_is_protected():
    given, logarithms = np.array([0, -8, 0.25, np.inf]), np.empty(4)
    pair_program._apply(PAPER_OPERATORS.index("log2"), given, given, logarithms)
    assert logarithms.tolist() == [0, 3, -2, np.inf]

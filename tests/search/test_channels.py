"""The search across channels, its control, and the pruning of its winner."""

import re
from dataclasses import replace

import numpy as np
import pytest
from examples import problem_of, word_counts
from hypothesis import given
from hypothesis import strategies as st

from evoweight.data.folds import lenient_folds
from evoweight.data.layout import Layout
from evoweight.encoders.auto_channels import IMAGE_CHANNELS
from evoweight.encoders.features import Features
from evoweight.evaluation.outcomes.classes import ClassTargets
from evoweight.evaluation.results import Result
from evoweight.evaluation.scores import Scores
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.method import Training
from evoweight.methods.recipes import fixed_recipe, plain_sum
from evoweight.report.verdicts import verdicts
from evoweight.search import blocks, channel_search, pruning
from evoweight.search.channel_search import ChannelSearch, fitness_on_channels
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.pruning import Pruning
from evoweight.search.robust import as_mixture, fitness_on_counts
from evoweight.search.settings import ChannelSettings
from evoweight.search.shares import Prior
from evoweight.search.trees import seeded
from evoweight.search.variation import Variation
from evoweight.weighting.mixture import mixture_text, parse_mixture
from evoweight.weighting.parser import parse

FISHER = Layout(6, ((2, 2),), (("SOFT", 1), ("RES1", 3), ("RES2", 3)))


def training_of(rows, seed=0):
    """Words that tell the classes apart, beside words, residuals and a histogram that do not."""
    rng = np.random.default_rng(seed)
    (signal, labels), (noise, _) = word_counts(rows, signal=0.4), word_counts(rows, seed=1, signal=0)
    residuals = np.hstack([rng.poisson(3, (rows, 48)), rng.normal(size=(rows, 144))]).astype(np.float16)
    channels = {
        "signal": Features(signal, Layout(60)),
        "noise": Features(noise, Layout(60)),
        "fisher": Features(residuals, FISHER),
        "histogram": Features(rng.dirichlet(np.ones(8), rows)),
    }
    return Training(channels, labels)


def search(training, seed=0, threads=1, journal=None, is_random=False, **settings):
    return evolve(training, ChannelSettings(**settings), seed, threads, journal or Journal(), is_random)


def fitted(training, formula):
    return KernelSum().fit(replace(training, formulas={"rows": {"formula": formula}}))


@pytest.mark.parametrize("is_random", [False, True])
def test_the_one_useful_channel_of_four_gets_most_of_the_share(is_random):
    """The control draws by chance, so it may have bad luck with one seed."""
    found = [search(training_of(300), seed, is_random=is_random) for seed in range(3 if is_random else 1)]
    useless = [sum(p.share for p in parse_mixture(own.formula) if p.channel != "signal") for own in found]
    assert np.median(useless) < (0.5 if is_random else 0.35)
    assert {own.fallback for own in found} == {None}


def test_it_takes_a_gaussian_kernel_where_no_linear_one_will_do():
    points = np.random.default_rng(0).normal(size=(200, 2))
    channels = training_of(200).channels | {"rings": Features(points)}
    found = search(Training(channels, np.hypot(*points.T) > 1.2))
    assert parse_mixture(found.formula)[0][2:] == ("rings", True, "")


@pytest.mark.parametrize("groups", [None, np.arange(90) // 4])
@pytest.mark.parametrize("is_linear", [True, False])
def test_the_fitness_is_that_of_the_model_that_the_printed_formula_gives(groups, is_linear):
    """The model only approximates a Gaussian kernel."""
    text = (
        "0.4 signal: whiten(log1p(TF)) | 0.2 fisher: byword(RES) * sat(SOFT) | 0.1 fisher: root(whole(RES1))"
        " | 0.2 fisher: gaussian(log1p(whole(SOFT))) | 0.3 histogram: gaussian(sqrt(TF))"
        " | 0.1 histogram: TF^0.2"
    )
    text = re.sub(r"gaussian\((\S+)\)", r"\1", text) if is_linear else text
    training = replace(training_of(90), groups=groups)
    model, fitness = fitted(training, text), fitness_on_channels(training, 2000, 0, 1)
    fitness.ridge = model.ridge
    found = fitness.judge(parse_mixture(text))
    assert found.assessment.formula == model.formula == text
    losses = ClassTargets(training.labels).losses(model.held)
    np.testing.assert_allclose(found.losses, losses, atol=2e-3 if is_linear else 0.25)
    assert found.losses.mean() == pytest.approx(losses.mean(), abs=0.02)


def test_a_child_pays_only_for_its_new_part(monkeypatch):
    computed, compute = [], blocks.Blocks.__call__
    monkeypatch.setattr(
        blocks.Blocks, "__call__", lambda *given: computed.append(given[1]) or compute(*given)
    )
    fitness, parent = fitness_on_channels(training_of(60), 2000, 0, 1), "0.5 signal: TF | 0.5 fisher: RES"
    fitness.judge(parse_mixture(parent))
    computed.clear()
    fitness.judge(parse_mixture(f"{parent.replace('0.5', '0.3')} | 0.4 noise: TF"))
    assert [part.channel for part in computed] == ["noise"]


@pytest.mark.parametrize("is_random", [False, True])
def test_threads_and_a_resume_change_nothing(tmp_path, is_random):
    training, settings, path = (
        training_of(460),
        {"evaluations": 48, "is_random": is_random},
        tmp_path / "checkpoint",
    )
    first = search(training, journal=Journal(path), **settings)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert search(training, threads=2, journal=Journal(path), **settings) == first
    assert first.history[-1]["evaluations"] == 48


def test_with_few_rows_of_noise_it_mostly_keeps_a_fixed_formula():
    trainings = (training_of(24, seed) for seed in range(10))
    shuffled = [
        replace(own, labels=np.random.default_rng(at).permutation(own.labels))
        for at, own in enumerate(trainings)
    ]
    found = [(search(training, evaluations=48), training) for training in shuffled]
    kept = [
        own.formula
        == mixture_text((plain_sum if own.fallback == "plain-sum" else fixed_recipe)(training.channels))
        for own, training in found
        if own.fallback
    ]
    assert sum(kept) == len(kept) >= 7


def test_no_search_sees_the_labels_of_the_groups_that_judge_it(monkeypatch):
    training, trials_of, seen = (
        replace(training_of(120), groups=np.arange(120) // 4),
        ChannelSearch._trials,
        [],
    )
    folds = lenient_folds(training.labels, training.groups, 4, 0)
    monkeypatch.setattr(channel_search, "_folds", lambda *given: folds)
    monkeypatch.setattr(channel_search, "best_ridge", lambda *given: 0.3)
    monkeypatch.setattr(ChannelSearch, "_trials", lambda *given: seen.append(trials_of(*given)) or seen[-1])
    changed = training.labels.copy()
    changed[folds[0][1]] = np.roll(changed[folds[0][1]], 1)
    for labels in (training.labels, changed):
        search(replace(training, labels=labels), evaluations=40)
    assert [one.mixture == other.mixture for one, other in zip(*seen, strict=True)] == [
        True,
        False,
        False,
        False,
    ]


def test_five_samples_fewer_tell_the_same_story():
    whole = training_of(300)
    fewer = Training(
        {n: Features(f.values[5:], f.layout) for n, f in whole.channels.items()}, whole.labels[5:]
    )
    first, second = (Prior.of(parse_mixture(search(each).formula), 0).of_channels for each in (whole, fewer))
    assert max(abs(first.get(name, 0) - second.get(name, 0)) for name in whole.channels) < 0.15
    assert min(first["signal"], second["signal"]) > 0.6


def test_the_optimism_is_what_new_rows_lose():
    """On average over many searches, each of few rows."""
    said, lost = [], []
    for seed in range(6):
        whole, rows = training_of(660), np.random.default_rng(seed).permutation(660)
        some, new = (
            {n: Features(f.values[at], f.layout) for n, f in whole.channels.items()}
            for at in (rows[:120], rows[120:])
        )
        found = search(training := Training(some, whole.labels[rows[:120]]), seed, evaluations=40)
        model, tested = fitted(training, found.formula), ClassTargets(whole.labels[rows[120:]])
        said.append(
            training.targets.mean(training.targets.losses(model.held)) + found.details.get("optimism", 0)
        )
        lost.append(tested.mean(tested.losses(model.scores(new))))
    assert np.mean(said) == pytest.approx(np.mean(lost), abs=0.05)


def test_identical_samples_keep_the_recipe():
    flat = {"flat": Features(np.full((20, 5), 0.2)), "none": Features(np.zeros((20, 4)), Layout(4))}
    assert search(Training(flat, np.arange(20) % 2)).fallback == "fixed-recipe"


def test_with_shuffled_labels_no_gain_is_claimed():
    whole, said = training_of(160), []
    train, test = (
        {n: Features(f.values[at], f.layout) for n, f in whole.channels.items()}
        for at in (slice(80), slice(80, None))
    )
    for shuffle in range(8):
        labels, key = (
            np.random.default_rng(shuffle).permutation(whole.labels),
            {"dataset": "d", "features": "auto", "preset": "", "fold": "0"},
        )
        found = search(training := Training(train, labels[:80]), evaluations=48)
        models = {
            "best": fitted(training, found.formula),
            "fixed-recipe": KernelSum(recipe="fixed-recipe").fit(training),
        }
        results = [
            Result(
                key | {"method": name},
                Scores(m.scores(test), m.classes, np.arange(80), np.full(80, ""), labels[80:], {}),
            )
            for name, m in models.items()
        ]
        said.append(verdicts(results, [(results[0].key, {"fallback": found.fallback})]).verdict.item())
    assert [text for text in said if ": evolution helped" in text] == []


@given(st.integers(0, 10**6))
def test_every_child_can_be_printed_read_and_applied(seed):
    training, settings = training_of(12), ChannelSettings(without=("whiten",))
    variation, mixture = (
        Variation(settings, training.channels, has_factors=False),
        plain_sum(training.channels),
    )
    with seeded(seed, 0):
        for _ in range(6):
            mixture = (
                variation.child(mixture, variation.random_mixture(variation.random_part(), mixture), ())
                or mixture
            )
    again = parse_mixture(mixture_text(mixture))
    assert [part.kernel for part in again] == [part.kernel for part in mixture]
    assert all(len(part.formula) <= 10 and "whiten" not in part.formula.nodes for part in again)
    assert np.isfinite(fitted(training, mixture_text(mixture)).held).all()


def pruned(text):
    fitness = fitness_on_counts(
        problem_of(*word_counts(300, signal=0.3), None, {"words": 12, "grids": [1, 2]}), 0
    )
    return fitness.judge(as_mixture(fitness, text)), Pruning(fitness, as_mixture(fitness, text), 0, 1)


def test_pruning_drops_idle_parts_nodes_and_digits_within_one_standard_error():
    before, after = pruned("whiten(whiten(abs(whiten(TF)) * 0 + log1p(0.97 * TF))); 0.013 * sin(7.3 * KIN)")
    (formula,) = parse(after.judgement.assessment.formula)
    assert len(formula) <= 3
    assert formula.nodes.count("whiten") <= 1
    differences = after.judgement.losses - before.losses
    assert differences.mean() <= differences.std() / 300**0.5


def test_a_parts_cost_is_what_the_formula_loses_without_it():
    rng, labels = np.random.default_rng(0), np.arange(400) % 4
    channels = {
        name: Features(rng.normal(bit[:, None], 0.5, (400, 3)))
        for name, bit in (("a", labels % 2), ("b", labels // 2))
    }
    training = Training(channels, labels)
    whole, rest = (fitted(training, text) for text in ("0.5 a: TF | 0.5 b: TF", "1 b: TF"))
    fitness = fitness_on_channels(training, 2000, 0, 1)
    fitness.ridge = rest.ridge
    cost, _ = pruning.part_costs(fitness, parse_mixture(whole.formula), 1)
    assert cost["f1_cost"] == pytest.approx(whole.validation_f1 - rest.validation_f1, abs=0.01)
    assert cost["f1_cost"] > 0.3


@pytest.mark.parametrize(
    ("text", "count"),
    [("whiten(abs(whiten(TF)))", 1), ("sat(TF) * sat(2 * KIN)", 0), ("row(row(row(TF)))", 2)],
)
def test_nestings(text, count):
    assert pruning.nestings(*parse(text)) == count


def test_the_recipe_of_images_adds_parts_only_for_channels_that_it_was_not_offered():
    channels = dict.fromkeys(IMAGE_CHANNELS, Features(np.ones((2, 3))))
    recipe = fixed_recipe(channels)
    assert {part.channel for part in recipe} <= set(IMAGE_CHANNELS)
    added = [
        part.share for part in fixed_recipe(channels | {"mine": channels["ltp"]}) if part.channel == "mine"
    ]
    assert sum(added) == pytest.approx(1 / 9)

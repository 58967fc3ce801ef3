"""The steps that carry the runs out: searches, scores and models."""

from collections.abc import Iterator
from dataclasses import replace

from evoweight.encoders.channel import Channel
from evoweight.evaluation.results import EARLY
from evoweight.methods.method import ROWS
from evoweight.methods.solvers.settings import MOST_FORMULAS, svm_cost
from evoweight.search.settings import RobustSettings, SearchSettings
from evoweight.support.cost import Cost
from evoweight.weighting.schemes import SCHEMES
from evoweight.workflow import paths
from evoweight.workflow.feature_set import FeatureSet
from evoweight.workflow.pass_steps import is_spread, with_passes
from evoweight.workflow.runs import Run, Runs
from evoweight.workflow.step import Files, Step
from evoweight.workflow.study import Study

_SECONDS_THAT_EARN_A_JOB = 5
"""A shorter run shares its job, since starting Python takes about a second."""


def method_steps(study: Study, runs: Runs) -> Iterator[Step]:
    for words in study.word_sets:
        for preset in dict.fromkeys(preset for preset, _ in runs.ensembles_of(words)):
            yield from (_reducing(study, words, preset, fold) for fold in words.dataset.splits.scored_folds)
    for run in runs.scores:
        if is_spread(run):
            yield from [_searching(study, run)] if run.search else ()
            yield from with_passes(run, _scoring(run))
        elif run.search:
            yield (searching := _searching(study, run))
            yield replace(_scoring(run), batch=searching.batch)
        else:
            yield _scoring(run)
    yield from map(_saving, runs.models)


def _reducing(study: Study, words: FeatureSet, preset: str, fold: str) -> Step:
    inputs = {f"features/{fold}/words": words.files(fold), "rivals/words": study.rivals(words, fold, preset)}
    return Step(
        "gather_features",
        words.ids | {"fold": fold, "preset": preset},
        {"fold": fold, "source": study.reduction(preset)},
        inputs | {"splits": [words.dataset.splits_file]},
        {"features": [words.path(paths.REDUCED, fold=fold, preset=preset)]},
        replace(svm_cost(words.size(fold), MOST_FORMULAS), is_serial=True),
    )


def _searching(study: Study, run: Run) -> Step:
    search, sizes = run.search, [features.size(run.folds[0]) for features in run.channels.values()]
    assert search
    scored = (
        study.config.standard(run.channels[ROWS].layout) if isinstance(search, RobustSettings) else SCHEMES
    )
    params = {
        "key": run.key,
        "outcome": run.dataset.outcome,
        "search": search,
        "weighting": study.config.weighting,
        "left_out": [name for name in SCHEMES if name not in scored],
        "seed": int(run.key["seed"] or 0),
    }
    cost = search.cost(sizes[0]) if isinstance(search, SearchSettings) else search.cost(sizes)
    is_short = run.batch and cost.seconds < _SECONDS_THAT_EARN_A_JOB
    outputs = {"formula": [run.formula_file]}
    return Step(
        "search_formula",
        _wildcards(run),
        params,
        _rows(run),
        outputs,
        cost,
        run.batch if is_short else str(run.formula_file),
    )


def _scoring(run: Run) -> Step:
    inputs, cost = _rows(run) | run.needs, _cost(run)
    if run.beginnings:
        dataset, channels = run.dataset, _in_fold(run)
        sizes = dataset.sizes(dataset.splits.samples)
        seconds = sum(channel.descriptor.cost(sizes, 0).seconds for channel in _channels(run).values())
        memory = (
            sum(features.size(run.folds[0]).columns for features in channels.values()) * len(sizes) * 6e-6
        )
        cost = replace(
            cost, seconds=cost.seconds + seconds * int(run.key["percent"]) / 50, mb=cost.mb + memory
        )
        inputs |= _vocabularies(run)
    if len(run.folds) > 1:
        # Each thread then fits a fold.
        cost = Cost(len(run.folds) * cost.seconds, 0, cost.mb + cost.mb_a_thread, cost.disk_mb)
    params = {
        "key": run.key,
        "outcome": run.dataset.outcome,
        "method": run.method,
        "folds": run.folds,
        "keeps_classifier": run.keeps_classifier,
        "beginnings": run.beginnings,
        "channels": _channels(run) if run.beginnings else {},
    }
    batch = run.batch if cost.seconds < _SECONDS_THAT_EARN_A_JOB else ""
    return Step("score", _wildcards(run), params, inputs, {"scores": [run.output]}, cost, batch)


def _saving(run: Run) -> Step:
    dataset, needs, cost = run.dataset, run.needs, replace(_cost(run), disk_mb=20)
    if run.keeps_classifier:
        needs, cost = {"fitted": needs[f"rivals/{ROWS}"], EARLY: needs[EARLY]}, replace(cost, seconds=1)
    params = {
        "method": run.method,
        "outcome": dataset.outcome,
        "fold": run.folds[0],
        "channels": _channels(run),
        "reading": dataset.model_reading,
        "digests": dataset.model_digests,
        "design": dataset.survey.design,
    }
    folder = paths.ANY_MODEL.format(dataset=dataset.id, model="").removesuffix(".h5")
    wildcards = {"dataset": dataset.id, "model": str(run.output.relative_to(folder).with_suffix(""))}
    inputs = _rows(run) | needs | _vocabularies(run)
    return Step("save_model", wildcards, params, inputs, {"model": [run.output]}, cost)


def _wildcards(run: Run) -> dict[str, str]:
    return {name: paths.safe_id(text) for name, text in run.key.items() if text}


def _in_fold(run: Run) -> dict[str, FeatureSet]:
    return {name: features.in_fold(run.folds[0]) for name, features in run.channels.items()}


def _channels(run: Run) -> dict[str, Channel]:
    return {name: features.channel for name, features in _in_fold(run).items() if features.channel}


def _rows(run: Run) -> Files:
    stored = {name: each for name, each in run.channels.items() if not (run.beginnings and each.channel)}
    folds = () if run.columns else run.folds
    rows = {f"features/{f}/{name}": features.files(f) for f in folds for name, features in stored.items()}
    return rows | {"splits": [run.dataset.splits_file]}


def _vocabularies(run: Run) -> Files:
    words = {
        name: features for name, features in run.channels.items() if features.channel and features.layout
    }
    return {f"vocabulary/{name}": [w.path(paths.VOCABULARY, fold=run.folds[0])] for name, w in words.items()}


def _cost(run: Run) -> Cost:
    sizes = [features.size(run.folds[0]) for features in _in_fold(run).values()]
    return run.method.cost([sizes[0]._replace(columns=run.columns)] if run.columns else sizes)

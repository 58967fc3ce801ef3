"""The steps that spread the final regression on very many rows over jobs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from evoweight.evaluation.results import AUTO
from evoweight.support.cost import Cost
from evoweight.workflow import paths
from evoweight.workflow.runs import Run
from evoweight.workflow.step import Files, Listed, Step

_PASSES, _SHARDS_A_JOB = 16, 16


def is_spread(run: Run) -> bool:
    """A lone channel fits in one job."""
    is_of_auto = run.key["features"] == AUTO and len(run.channels) > 1 and "percent" not in run.key
    return is_of_auto and run.dataset.has_many_rows and run.method.can_be_posed


def with_passes(run: Run, scoring: Step) -> Iterator[Step]:
    """The scoring comes last, and reads the last pass."""
    (fold,), dataset, fit = (
        run.folds,
        run.dataset,
        "-".join(filter(None, (run.key["method"], run.key["seed"]))),
    )
    place, cost = partial(dataset.all_of_auto.path, fold=fold, fit=fit), scoring.cost
    posed: Files = {"problem": [place(paths.RIDGE_PROBLEM)]}
    params = {"method": run.method, "outcome": dataset.outcome, "fold": fold}
    columns = sum(features.size(fold).columns for features in run.channels.values())
    # The problem holds 2000 mapped rows, which may be twice as wide as the stored ones.
    problem_mb = columns * 16e-3
    yield Step(
        "pose_ridge", scoring.wildcards, params, scoring.inputs, posed, replace(cost, disk_mb=problem_mb / 2)
    )
    portions, passed = list(_portions(run)), dict[str, list[Path]]()
    for number in range(_PASSES):
        files = [place(paths.RIDGE_PASS, number=number, portion=at) for at in range(len(portions))]
        for at, (rows, features) in enumerate(portions):
            yield Step(
                "ridge_pass",
                scoring.wildcards | {"pass": str(number), "portion": str(at)},
                {"fold": fold, "rows": rows, "keeps_descent": at == 0},
                features | posed | passed | {"splits": [dataset.splits_file]},
                {"pull": [files[at]]},
                Cost(
                    len(rows.items) * columns * 1e-8,
                    problem_mb + len(dataset.splits.samples) * 2e-3,
                    columns * 3e-3,
                    columns * dataset.class_count * 8e-6,
                ),
            )
        passed = {"passed": files}
    yield replace(scoring, inputs=scoring.inputs | posed | passed, batch="")


def _portions(run: Run) -> Iterator[tuple[Listed, Files]]:
    """For each job of a pass: its places among the training rows, and the files that hold them."""
    (fold,), shards = run.folds, list(run.dataset.shards.values())
    places = {name: at for at, name in enumerate(run.dataset.splits.rows(fold, "train").samples.tolist())}
    files = {f"features/{fold}/{name}": features.files(fold) for name, features in run.channels.items()}
    for own in (slice(start, start + _SHARDS_A_JOB) for start in range(0, len(shards), _SHARDS_A_JOB)):
        if rows := sorted(places[name] for names in shards[own] for name in names if name in places):
            yield Listed(rows), {key: of[own] if len(of) == len(shards) else of for key, of in files.items()}

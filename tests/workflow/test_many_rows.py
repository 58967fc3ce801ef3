"""The final regression, spread over jobs. They run in this process, since there are many."""

import os
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import snakemake, table
from examples import TEXTURES, write_class_folders

from evoweight.evaluation.scores import read_scores
from evoweight.methods.solvers import primal_ridge
from evoweight.workflow import pass_steps, planned_dataset
from evoweight.workflow.config import Config
from evoweight.workflow.plan import Plan
from evoweight.workflow.resources import Machine
from evoweight.workflow.schedule import Schedule
from evoweight.workflow.stages import inputs
from evoweight.workflow.step import stored_provenance

SCORES = "data/derived/tiny/auto/fold-0/scores/fixed-recipe.h5"


def config_of(folder, **keys):
    images = write_class_folders(folder / "images")
    rows = [
        (f"{label}/{n:02}.png", label, "train" if n < 8 else "test", f"{label}{n // 2}", n % 5)
        for label in TEXTURES
        for n in range(12)
    ]
    pd.DataFrame(rows, columns=["path", "label", "split", "group", "age"]).to_csv(
        images / "s.csv", index=False
    )
    return {"datasets": {"tiny": {"path": "images/s.csv", "features": ["auto"], **keys}}}


def made(config):
    """The scores, and the stages that led to them."""
    schedule, stages = Schedule(Plan(Config.parse(config)), Path(), Machine(), Path(os.devnull)), []
    for job in filter(schedule.is_due, schedule.needed_for([SCORES])):
        for step in job.steps:
            if step.stage != "score" or str(step.output) == SCORES:
                import_module(f"evoweight.workflow.stages.{step.stage}").main(step, **step.params)
                stages.append(step.stage)
    return read_scores(Path(SCORES))["0"].scores, stages


@pytest.mark.parametrize("keys", [{}, {"unit": "group", "covariates": ["age"]}])
def test_passes_over_shards_give_the_model_of_one_job(tmp_path, monkeypatch, keys):
    config = config_of(tmp_path, **keys)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(planned_dataset, "_LARGEST_MEAN_SHARD", 10)
    monkeypatch.setattr(primal_ridge, "_FEWEST_EASING", 8)
    monkeypatch.setattr("evoweight.methods.solvers.summed_ridge.MOST_CHOOSING_ROWS", 18 if keys else 2000)
    monkeypatch.setattr("evoweight.data.folds._LEAST_IN_SUBSET", 6)
    of_one_job, stages = made(config)
    assert "ridge_pass" not in stages
    monkeypatch.setattr(planned_dataset, "_MOST_VALUES_OF_A_FIT", 0)
    monkeypatch.setattr(pass_steps, "_SHARDS_A_JOB", 2)
    monkeypatch.setattr(inputs, "_MOST_HELD", 0)
    of_passes, stages = made(config)
    assert stages == ["pose_ridge", *["ridge_pass"] * 32, "score"]
    np.testing.assert_allclose(of_passes, of_one_job, atol=0.01)
    assert np.ptp(of_one_job) > 0.5


def test_passes_that_end_too_soon_name_their_method(tmp_path, monkeypatch):
    config = config_of(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(planned_dataset, "_MOST_VALUES_OF_A_FIT", 0)
    monkeypatch.setattr(pass_steps, "_PASSES", 1)
    made(config)
    assert (
        "the regression of fixed-recipe had not converged" in stored_provenance(Path(SCORES))["warnings"][-1]
    )


def as_many_rows(folder, *arguments):
    (folder / "Few.smk").write_text(
        "from evoweight.workflow import planned_dataset\nplanned_dataset._MOST_VALUES_OF_A_FIT = 0\n"
        f"include: {str(Path(__file__).parents[2] / 'Snakefile')!r}"
    )
    return snakemake(folder, "--snakefile", "Few.smk", "all", *arguments, config=config_of(folder))


@pytest.mark.slow
def test_many_rows_from_images_to_the_page(tmp_path):
    result = as_many_rows(tmp_path)
    assert result.returncode == 0, result.stdout
    assert table(tmp_path, "scores").set_index("method").macro_f1["best"] > 0.9
    assert "Nothing to be done" in as_many_rows(tmp_path).stdout


def test_snakemake_has_a_rule_for_each_job_of_many_rows(tmp_path):
    planned = as_many_rows(tmp_path, "--dry-run").stdout
    jobs = {rule: planned.count(f"rule {rule}:") for rule in ("search_alone", "pose_ridge", "ridge_pass")}
    assert jobs == {"search_alone": 1, "pose_ridge": 3, "ridge_pass": 48}, planned

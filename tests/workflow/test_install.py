"""The other ways to install than from a wheel, each in a fresh environment outside the checkout."""

import shutil

import pytest
import yaml
from commands import SNAKEFILE, SNAKEMAKE, installed, run, succeed, table
from studies import TINY, write_study


@pytest.mark.slow
def test_a_copy_from_a_git_url_runs_the_demo(tmp_path):
    command = installed(tmp_path, f"git+{SNAKEFILE.parent.as_uri()}")
    assert "In treated, the area of the darkest" in succeed(
        tmp_path, command, "fit", "cells", "--out", "demo", is_warm=False
    )


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not on the PATH")
def test_jobs_run_in_the_conda_environment(tmp_path):
    write_study(tmp_path)
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(TINY))
    result = run([*SNAKEMAKE, "--sdm", "conda"], tmp_path, is_warm=False)
    assert result.returncode == 0, result.stdout
    assert "Activating conda environment" in result.stdout
    assert table(tmp_path, "scores").macro_f1.min() > 0.5

"""Each way to install, in a fresh environment outside the checkout."""

import shutil
import sys

import pytest
from commands import SNAKEFILE, run, snakemake, table
from studies import TINY, write_study

ROOT = SNAKEFILE.parent


def succeed(folder, *command):
    result = run(command, folder)
    assert result.returncode == 0, result.stdout
    return result.stdout


def installed(folder, source):
    succeed(folder, sys.executable, "-m", "venv", "env")
    succeed(folder, "env/bin/pip", "install", "--quiet", "--constraint", ROOT / "requirements.lock", source)
    return folder / "env/bin/evoweight"


def built_wheel(folder):
    succeed(folder, sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
    return next(folder.glob("evoweight-*.whl"))


@pytest.mark.wheel
def test_the_wheel_runs_a_study(finished, tmp_path):
    command = installed(tmp_path, built_wheel(tmp_path))
    write_study(tmp_path)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/config.yaml").write_text(str(TINY | {"datasets": {"sheet": {"path": "."}}}))
    succeed(tmp_path, command, "run", "my images/sheet.csv", "--out", "out")
    assert list(table(tmp_path / "out", "scores").macro_f1) == list(table(finished, "scores").macro_f1)
    assert "search_formula" in succeed(
        tmp_path, command, "run", "photo-tiles", "--out", "demo", "--", "--dry-run"
    )


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo(tmp_path, source):
    command = installed(tmp_path, built_wheel(tmp_path) if source == "wheel" else f"git+{ROOT.as_uri()}")
    assert "photo-tiles (phow, quick): evolution" in succeed(
        tmp_path, command, "run", "photo-tiles", "--out", "demo"
    )


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not on the PATH")
def test_jobs_run_in_the_conda_environment(tmp_path):
    write_study(tmp_path)
    result = snakemake(tmp_path, "--sdm", "conda", config=TINY)
    assert result.returncode == 0, result.stdout
    assert "Activating conda environment" in result.stdout
    assert table(tmp_path, "scores").macro_f1.min() > 0.5

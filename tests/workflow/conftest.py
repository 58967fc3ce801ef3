import shutil

import pytest
from commands import snakemake
from studies import TINY, write_study


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    write_study(folder)
    result = snakemake(folder, config=TINY)
    assert result.returncode == 0, result.stdout
    assert "evolved (quick)" in result.stdout
    assert "tiny (phow, quick): evolution " in result.stdout
    return folder


@pytest.fixture
def study(finished, tmp_path):
    """A copy of the finished study, to change."""
    return shutil.copytree(finished, tmp_path / "study")

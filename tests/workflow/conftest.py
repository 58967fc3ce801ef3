import shutil

import pytest
from commands import snakemake
from manual import follower, programs_to_type
from studies import TINY, made_once, write_study


def finish(folder):
    write_study(folder)
    result = snakemake(folder, config=TINY)
    assert result.returncode == 0, result.stdout
    assert "evolved (quick)" in result.stdout
    assert "tiny (phow, quick): evolution " in result.stdout


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    return made_once(tmp_path_factory, "finished", finish)


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    return programs_to_type(tmp_path_factory)


@pytest.fixture(scope="session")
def follow(programs):
    return follower(programs)


@pytest.fixture
def study(finished, tmp_path):
    """A copy of the finished study, to change."""
    return shutil.copytree(finished, tmp_path / "study")

import fcntl
import os
import shutil

import pytest
from commands import snakemake
from studies import TINY, write_study


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """Parallel workers share one."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "finished"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "reports/report.html").exists():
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

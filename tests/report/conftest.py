import pytest
from made_up_study import write_tables

from evoweight.report.stored import Stored


@pytest.fixture(scope="session")
def stored_study(tmp_path_factory):
    def stored(datasets, classes, **more):
        folder = write_tables(tmp_path_factory.mktemp("tables"), datasets, classes, **more)
        return Stored.read(folder)

    return stored


@pytest.fixture(scope="session")
def large(stored_study):
    return stored_study(25, 102)

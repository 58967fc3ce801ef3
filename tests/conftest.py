import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("EVOWEIGHT_TEST_DATA")
    if not folder:
        pytest.skip("EVOWEIGHT_TEST_DATA does not name a folder of real data sets")
    return Path(folder, "data")

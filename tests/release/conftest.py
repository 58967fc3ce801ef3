import json
import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The files that 0.1.0 wrote."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def interface(released):
    return json.loads((released / "interface.json").read_text())

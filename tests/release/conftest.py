import json
import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session", params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda p: p.name)
def released(request, tmp_path_factory):
    """The files that a release wrote."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def interface(released):
    return json.loads((released / "interface.json").read_text())

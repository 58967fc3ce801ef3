import tarfile
from functools import cache
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """A function that gives the folder of an archive here."""

    @cache
    def folder_of(name):
        folder = tmp_path_factory.mktemp(name)
        with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
            archive.extractall(folder)
        return folder

    return folder_of


@pytest.fixture(params=["0.1.0", "0.2.0-study"])
def released(request, unpacked):
    """The files that each release wrote."""
    return unpacked(request.param)

"""Reads a user's file of rows for the stages that need it. It is no stage itself."""

from collections.abc import Sequence

from evoweight.data.fingerprints import unchanged
from evoweight.data.reading import read_data
from evoweight.data.settings import DataFile
from evoweight.encoders.features import Features


def imported_rows(file: DataFile, names: Sequence[str]) -> Features:
    with unchanged({file.path: file.fingerprint}):
        _, imported = read_data(file.path, file.settings, file.kind)
    assert imported
    row_of = {name: row for row, name in enumerate(imported.names)}
    return Features(imported.values[[row_of[name] for name in names]], imported.layout, imported.terms)

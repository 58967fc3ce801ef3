"""The descriptors that are kept of a shard's samples: a draw of each, or all of them if they are costly."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

import h5py
import numpy as np

from evoweight.descriptors.local import LocalDescriptors
from evoweight.storage import Format, Provenance, get_texts, put_provenance, put_texts

_DESCRIPTORS = Format("evoweight-descriptors", 1)


def write_descriptors(
    path: Path, provenance: Callable[[], Provenance], names: Sequence[str], kept: Iterable[LocalDescriptors]
) -> None:
    """One sample is held at a time. The provenance is asked for last, when it has their warnings."""
    with _DESCRIPTORS.create_hdf5(path, {}) as file:
        put_texts(file, "samples", names)
        for row, found in enumerate(kept):
            for field, values in found._asdict().items():
                if values is not None:
                    file[f"{field}/{row}"] = values
        put_provenance(file, provenance())


def read_descriptors(
    paths: Iterable[Path], wanted: Collection[str] | None = None
) -> Iterator[LocalDescriptors]:
    for _, file, row in _rows(paths, wanted):
        yield LocalDescriptors(file[f"vectors/{row}"][:], file[f"positions/{row}"][:])


def read_wholes(paths: Iterable[Path], samples: Sequence[str] | np.ndarray) -> list[np.ndarray]:
    found = {name: file[f"whole/{row}"][:] for name, file, row in _rows(paths, set(samples))}
    return [found[name] for name in samples]


def _rows(paths: Iterable[Path], wanted: Collection[str] | None) -> Iterator[tuple[str, h5py.File, int]]:
    for path in paths:
        with _DESCRIPTORS.open_hdf5(path) as file:
            for row, name in enumerate(get_texts(file, "samples")):
                if wanted is None or name in wanted:
                    yield name, file, row

"""Whether a stored result is whole, and of today's recipe and inputs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from evoweight.support import checksums
from evoweight.support.errors import InputError
from evoweight.support.formats import MEMO
from evoweight.workflow import paths
from evoweight.workflow.ownership import digests_beside
from evoweight.workflow.step import Step, stored_provenance

UNUSABLE = (OSError, LookupError, ValueError, TypeError)
"""What reading a missing or damaged result raises."""

Reader = Callable[[Path], dict[str, Any]]


def current_provenance(file: Path) -> dict[str, Any]:
    """An HDF5 file without a checksum is of older code, and not worth the slow trial of opening it."""
    if file.suffix == ".h5" and file.exists() and not checksums.has_checksum(file):
        raise InputError(f"{file} has no checksum")
    return stored_provenance(file)


def is_current(step: Step, read: Reader = current_provenance) -> bool:
    with suppress(*UNUSABLE):
        stored = read(step.output)
        return (
            stored["recipe"] == step.recipe["recipe"]
            and stored["inputs"] == {str(file): read(file)["id"] for file in step.input_files}
            and (
                stored["outputs"] == digests_beside(step.record, step.output_files)
                if step.record
                else all(file == step.output or file.exists() for file in step.output_files)
            )
        )
    return False


def earlier_output(step: Step) -> Path | None:
    """Its last output, if that is of the same code but other samples. A forced step takes nothing over."""
    with suppress(*UNUSABLE):
        stored = current_provenance(step.output)
        if stored["code"] == step.recipe["code"] and stored["recipe"] != step.recipe["recipe"]:
            return step.output if step.output.exists() else None
    return None


@contextmanager
def remembering_checksums() -> Iterator[Reader]:
    """Results may fill gigabytes, so planning verifies a file only once. Every job verifies what it reads."""
    remembered, stamps = set[str](), set[str]()
    with suppress(InputError, KeyError):
        remembered.update(MEMO.read_json(paths.VERIFIED)["stamps"])
    checksums.verified.update(remembered)

    @cache
    def read(file: Path) -> dict[str, Any]:
        provenance = current_provenance(file)
        if file.suffix == ".h5" and file.exists():
            stamps.add(checksums.stamp(file))
        return provenance

    yield read
    if stamps - remembered:
        with suppress(OSError):
            MEMO.write_json(paths.VERIFIED, {}, {"stamps": sorted(stamps)})

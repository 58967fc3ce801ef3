"""Which results must be made again."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from evoweight.support import checksums
from evoweight.support.errors import InputError
from evoweight.support.formats import MEMO
from evoweight.workflow import paths
from evoweight.workflow.job import Job, stored_provenance

UNUSABLE = (OSError, LookupError, ValueError, TypeError)
"""What reading a missing or damaged result raises."""


def stale(jobs: Iterable[Job]) -> list[Job]:
    """The jobs whose results are damaged, or not of today's recipe and inputs.

    Snakemake adds what follows.
    """
    remembered: list[str] = []
    with suppress(InputError, KeyError):
        remembered = MEMO.read_json(paths.VERIFIED)["stamps"]
    checksums.verified.update(remembered)
    stamps = set()

    @cache
    def read(file: Path) -> dict[str, Any]:
        found = current_provenance(file)
        if file.suffix == ".h5" and file.exists():
            stamps.add(checksums.stamp(file))
        return found

    def is_current(job: Job) -> bool:
        with suppress(*UNUSABLE):
            stored = read(job.output)
            return (
                (stored["recipe"], stored["outputs"]) == (job.recipe["recipe"], job.side_digests())
                and stored["inputs"] == {str(file): read(file)["id"] for file in job.input_files}
                and all(file == job.output or file.exists() for file in job.output_files)
            )
        return False

    found = [job for job in jobs if not is_current(job)]
    # Results may fill gigabytes, so a file is verified here only once. Every job verifies what it reads.
    if whole := stamps & checksums.verified - set(remembered):
        with suppress(OSError):
            MEMO.write_json(paths.VERIFIED, {}, {"stamps": sorted(whole | stamps & set(remembered))})
    return found


def current_provenance(file: Path) -> dict[str, Any]:
    """An HDF5 file without a checksum is of older code, and not worth the slow trial of opening it."""
    if file.suffix == ".h5" and file.exists() and not checksums.has_checksum(file):
        raise InputError(f"{file} has no checksum")
    return stored_provenance(file)

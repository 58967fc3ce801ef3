"""Delete the bulky intermediates. Each leaves its provenance, so that what was made from it stays current."""

from contextlib import suppress
from pathlib import Path

from evoweight.support.errors import InputError
from evoweight.support.formats import FREED
from evoweight.workflow.job import FREED_SUFFIX, Job
from evoweight.workflow.staleness import UNUSABLE, current_provenance

_BULKY = ("*/*/descriptors/*.h5", "*/*/shard-counts/*.h5", "*/*/columns/*.h5", "*/*/fold-*/reduced/*.h5")
_LEFT_BY_KILLED_JOBS = "." + "[0-9a-f]" * 32 + ".*"


def main(job: Job, derived: Path, is_busy: bool) -> None:
    if is_busy:
        raise InputError("another run is using this folder; tidy it when that one has ended")
    freed = 0
    bulky = [file for pattern in _BULKY for file in derived.glob(pattern) if not file.name.startswith(".")]
    for file in bulky:
        with suppress(*UNUSABLE):
            FREED.write_json(file.with_name(file.name + FREED_SUFFIX), current_provenance(file), {})
    for file in (*bulky, *derived.rglob(_LEFT_BY_KILLED_JOBS), *derived.glob(".jobs/*.json")):
        with suppress(FileNotFoundError):
            freed += file.stat().st_size
            file.unlink()
    print(f"\nFreed {freed / 1e6:.0f} MB.\n")

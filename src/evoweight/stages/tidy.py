"""Delete the bulky intermediates. Each leaves its provenance, so that what was made from it stays current."""

import contextlib
from pathlib import Path

from evoweight.errors import InputError
from evoweight.provenance import FREED, read_provenance
from evoweight.stages.job import Job, run
from evoweight.storage import Format

_FREED = Format("evoweight-freed", 1)
_BULKY = ("*/*/descriptors/*.h5", "*/*/shard-counts/*.h5", "*/*/columns/*.h5", "*/*/fold-*/reduced/*.h5")
_LEFT_BY_KILLED_JOBS = "." + "[0-9a-f]" * 32 + ".*"


def main(job: Job) -> None:
    if job.settings["busy"]:
        raise InputError("another run is using this folder; tidy it when that one has ended")
    derived, freed = Path(job.settings["derived"]), 0
    bulky = [file for pattern in _BULKY for file in derived.glob(pattern) if not file.name.startswith(".")]
    for file in bulky:
        with contextlib.suppress(OSError, KeyError):
            _FREED.write_json(file.with_name(file.name + FREED), read_provenance(file), {})
    for file in (*bulky, *derived.rglob(_LEFT_BY_KILLED_JOBS), *derived.glob(".jobs/*.json")):
        with contextlib.suppress(FileNotFoundError):
            freed += file.stat().st_size
            file.unlink()
    print(f"\nFreed {freed / 1e6:.0f} MB.\n")


if __name__ == "__main__":
    run(main)

"""Delete the bulky intermediates. Each leaves its provenance, so that what was made from it stays current."""

import re
from contextlib import suppress
from pathlib import Path

from evoweight.search.settings import PRESETS
from evoweight.support.errors import InputError
from evoweight.support.formats import FREED
from evoweight.support.storage import SCRATCH_PREFIX
from evoweight.workflow.job import FREED_SUFFIX, Job
from evoweight.workflow.own_files import is_own_result
from evoweight.workflow.paths import SHARD
from evoweight.workflow.staleness import UNUSABLE, current_provenance

_BULKY = ("*/*/descriptors/*.h5", "*/*/shard-counts/*.h5", "*/*/fold-*/reduced/*.h5")


def main(job: Job, derived: Path, is_busy: bool) -> None:
    if is_busy:
        raise InputError("another run is using this folder; tidy it when that one has ended")
    freed = 0
    bulky = [file for pattern in _BULKY for file in derived.glob(pattern) if _is_intermediate(file)]
    for file in bulky:
        with suppress(*UNUSABLE):
            FREED.write_json(file.with_name(file.name + FREED_SUFFIX), current_provenance(file), {})
    for file in (*bulky, *derived.rglob(f"{SCRATCH_PREFIX}*"), *derived.glob(".jobs/*.json")):
        with suppress(FileNotFoundError):
            freed += file.stat().st_size
            file.unlink()
    print(f"\nFreed {freed / 1e6:.0f} MB.\n")


def _is_intermediate(file: Path) -> bool:
    """A user's copy of one, under another name, is none. Ours are named by their shard or preset."""
    is_named_so = file.stem in PRESETS if file.parent.name == "reduced" else re.fullmatch(SHARD, file.stem)
    return bool(is_named_so) and is_own_result(file)

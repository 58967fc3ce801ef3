"""Delete the bulky intermediates. Each leaves its provenance, so that what was made from it stays current."""

import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from evoweight.search.settings import PRESETS
from evoweight.support.errors import InputError, exit_on_bad_input
from evoweight.support.formats import FREED
from evoweight.support.storage import SCRATCH_PREFIX
from evoweight.workflow.ownership import is_own_result
from evoweight.workflow.paths import RECIPES, SHARD
from evoweight.workflow.run_folder import RunFolder
from evoweight.workflow.staleness import UNUSABLE, current_provenance
from evoweight.workflow.step import FREED_SUFFIX

_BULKY = (
    "*/*/descriptors/*.h5",
    "*/*/shard-counts/*.h5",
    "*/*/fold-*/reduced/*.h5",
    "*/*/fold-*/passes/*/*.h5",
)


def tidy(derived: Path) -> None:
    if (ours := RunFolder.current()) and any(run.may_be_alive for run in ours.others()):
        raise InputError("another run is using this folder; tidy it when that one has ended")
    freed = 0
    bulky = [file for pattern in _BULKY for file in derived.glob(pattern) if _is_intermediate(file)]
    for file in bulky:
        with suppress(*UNUSABLE):
            FREED.write_json(file.with_name(file.name + FREED_SUFFIX), current_provenance(file), {})
    for file in (*bulky, *derived.rglob(f"{SCRATCH_PREFIX}*")):
        with suppress(FileNotFoundError):
            freed += file.stat().st_size
            file.unlink()
    shutil.rmtree(derived.parents[1] / RECIPES, ignore_errors=True)
    print(f"\nFreed {freed / 1e6:.0f} MB.\n")


def _is_intermediate(file: Path) -> bool:
    """A user's copy of one, under another name, is none. Ours are named by their shard or preset."""
    is_named_so = (
        file.stem in PRESETS if file.parent.name == "reduced" else re.fullmatch(f"{SHARD}|problem", file.stem)
    )
    return bool(is_named_so) and is_own_result(file)


if __name__ == "__main__":
    with exit_on_bad_input():
        tidy(Path(sys.argv[1]))

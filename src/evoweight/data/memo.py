"""Remembers what was found in a file, for as long as the file and the code stay the same."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

from evoweight.data.fingerprints import stamp_of
from evoweight.data.media.excerpt import Excerpt
from evoweight.support.errors import InputError
from evoweight.support.formats import MEMO
from evoweight.support.threads import thread_map, usable_threads

MOST_THREADS = 8


def remembered(
    memo: Path | None,
    recipe: str,
    find: Callable[[Excerpt], Any],
    excerpts: Sequence[Excerpt],
    is_kept: Callable[[Any], bool] = lambda found: found is not None,
    on_new: Callable[[int], None] = lambda count: None,
) -> list[Any]:
    """What `find` gives for each, which JSON must be able to hold. `recipe` stands for its code and options.

    A failure may have been the file system's, so only what `is_kept` is remembered.
    """
    known, stamp = {}, cache(stamp_of)
    with suppress(InputError):
        if memo and (stored := MEMO.read_json(memo))["recipe"] == recipe:
            known = stored["findings"]
    keys = [xxhash.xxh3_128_hexdigest(ascii([each, *map(stamp, each.files)]).encode()) for each in excerpts]
    # The regions of one file come in a row, so that it is decoded once.
    new = dict(sorted(((k, e) for k, e in zip(keys, excerpts, strict=True) if k not in known), key=_by_file))
    on_new(len(new))
    threads = usable_threads(min(MOST_THREADS, len(new) or 1))
    found = dict(zip(new, thread_map(find, new.values(), threads), strict=True))
    if memo and new:
        kept = {key: known[key] for key in keys if key in known} | {
            k: f for k, f in found.items() if is_kept(f)
        }
        MEMO.write_json(memo, {}, {"recipe": recipe, "findings": kept})
    return [found[key] if key in found else known[key] for key in keys]


def _by_file(entry: tuple[str, Excerpt]) -> tuple[str, str]:
    return str(entry[1].path), entry[1].array or ""

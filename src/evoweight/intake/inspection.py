"""Decodes every sample's file once, and remembers what it found for as long as the file stays the same."""

import contextlib
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from evoweight.code_digest import code_digest
from evoweight.descriptors import imported
from evoweight.descriptors.settings import ImportedSettings
from evoweight.errors import InputError
from evoweight.parallel import thread_map, usable_threads
from evoweight.samples.image_settings import ImageSettings
from evoweight.samples.images import read_pixels
from evoweight.storage import Format

_MEMO = Format("evoweight-inspections", 1)
_MOST_THREADS = 8
_SLOW_FILES = 200


class Finding(NamedTuple):
    digest: str = ""
    """Of the file's bytes."""
    problem: str = ""
    form: str = ""
    """What should be the same in all samples: an image's depth, or the length of descriptors."""
    blank: bool = False
    size: int = 0
    """Pixels, or values of descriptors."""


def inspect_files(
    paths: Sequence[Path], settings: ImageSettings | ImportedSettings, memo: Path | None
) -> list[Finding]:
    recipe, remembered = f"{settings!r} {code_digest(__name__)}", {}
    with contextlib.suppress(InputError):
        if memo and (stored := _MEMO.read_json(memo))["recipe"] == recipe:
            remembered = {key: Finding(*found) for key, found in stored["findings"].items()}
    keys = [_key(path) for path in paths]
    new = {key: path for key, path in zip(keys, paths, strict=True) if key not in remembered}
    if len(new) >= _SLOW_FILES:
        print(f"Checking {len(new)} files.", file=sys.stderr)
    decode = _image if isinstance(settings, ImageSettings) else _descriptors
    found = thread_map(
        lambda path: _inspect(path, decode, settings), new.values(), usable_threads(_MOST_THREADS)
    )
    findings = remembered | dict(zip(new, found, strict=True))
    if memo and new:
        # A failure may have been the file system's, so it is tried again next time.
        kept = {key: findings[key] for key in keys if findings[key].digest}
        _MEMO.write_json(memo, {}, {"recipe": recipe, "findings": kept})
    return [findings[key] for key in keys]


def _key(path: Path) -> str:
    with contextlib.suppress(OSError):
        stat = path.stat()
        # The change time catches a file replaced by one with an older date.
        return f"{path} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"
    return str(path)


def _inspect(path: Path, decode: Callable[..., tuple[str, bool, int]], settings: object) -> Finding:
    digest = xxhash.xxh3_128()
    try:
        with path.open("rb") as file:
            while chunk := file.read(1 << 22):
                digest.update(chunk)
        return Finding(digest.hexdigest(), "", *decode(path, settings))
    except OSError as error:
        return Finding(problem=f"{path}: cannot be read ({error.strerror})")
    except InputError as error:
        return Finding(digest.hexdigest(), str(error))


def _image(path: Path, settings: ImageSettings) -> tuple[str, bool, int]:
    pixels, stored_type = read_pixels(path, settings)
    return stored_type, bool((pixels == pixels[0, 0]).all()), pixels.shape[0] * pixels.shape[1]


def _descriptors(path: Path, settings: ImportedSettings) -> tuple[str, bool, int]:
    vectors = imported.describe(path, settings).vectors
    return f"{vectors.shape[1]} dimensions" if len(vectors) else "", not np.any(vectors), vectors.size

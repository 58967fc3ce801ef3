"""Decodes every sample once, and remembers what it found for as long as its file stays the same."""

import contextlib
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

from evoweight.data.folders import files_under
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import Seen, medium_of, reader_name, reader_of, suffixes_of
from evoweight.support.code_digest import code_digest
from evoweight.support.errors import InputError, some
from evoweight.support.formats import MEMO
from evoweight.support.storage import content_digest
from evoweight.support.threads import thread_map, usable_threads

_MOST_THREADS = 8
_SLOW_FILES = 200


def inspect_samples(
    samples: Sequence[Excerpt], medium: str, options: Mapping[str, Any], memo: Path | None
) -> list[Seen]:
    """`options` go to the medium's reader."""
    recipe = f"{options!r} {code_digest(__name__, reader_name(medium))}"
    remembered = {}
    with contextlib.suppress(InputError):
        if memo and (stored := MEMO.read_json(memo))["recipe"] == recipe:
            remembered = {key: Seen(*found) for key, found in stored["findings"].items()}
    stamp_of, digest_of = cache(_stamp), cache(lambda path: content_digest(*_files(path)))
    keys = [f"{s} {stamp_of(s.path)}" + (f" {stamp_of(s.mask)}" if s.mask else "") for s in samples]
    new = {key: sample for key, sample in zip(keys, samples, strict=True) if key not in remembered}
    if len(new) >= _SLOW_FILES:
        print(f"Checking {len(new)} samples.", file=sys.stderr)

    def inspect(sample: Excerpt) -> Seen:
        try:
            digest = digest_of(sample.path) + (f"-{sample.start}-{sample.end}" if sample.end else "")
            digest += f"-{digest_of(sample.mask)}" if sample.mask else ""
        except OSError as error:
            return Seen(problem=f"{error.filename or sample.path}: cannot be read ({error.strerror})")
        try:
            seen = reader_of(medium).inspect(sample.given, **options)
        except InputError as error:
            other = medium_of(sample.path) if sample.path.suffix.lower() in suffixes_of() else medium
            return Seen(
                digest=digest, problem=str(error) + (f". It seems to be {other}." if other != medium else "")
            )
        return seen._replace(digest=seen.digest or digest)

    found = thread_map(inspect, new.values(), usable_threads(min(_MOST_THREADS, len(new) or 1)))
    findings = remembered | dict(zip(new, found, strict=True))
    if memo and new:
        # A failure may have been the file system's, so it is tried again next time.
        kept = {key: findings[key] for key in keys if not findings[key].problem}
        MEMO.write_json(memo, {}, {"recipe": recipe, "findings": kept})
    return [findings[key] for key in keys]


def names_by(field: str, findings: Mapping[str, Seen]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name, finding in findings.items():
        if value := getattr(finding, field):
            names[value].append(name)
    return names


def notes_of(findings: Mapping[str, Seen]) -> list[str]:
    return [
        f"{len(names)} sample(s) {note}: {some(names, 20)}"
        for note, names in names_by("note", findings).items()
    ]


def _files(path: Path) -> list[Path]:
    return sorted(files_under(path, [])) if path.is_dir() else [path]


def _stamp(path: Path) -> str:
    with contextlib.suppress(OSError):
        # The change time catches a file replaced by one with an older date.
        facts = [(s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for s in map(Path.stat, _files(path))]
        return xxhash.xxh3_64_hexdigest(repr(facts).encode())
    return ""

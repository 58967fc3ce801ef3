"""Decodes every sample once, and remembers what it found for as long as its file stays the same."""

import contextlib
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from evoweight.data.fingerprints import fingerprint_of, stamp_of
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import Finding, medium_of, reader_name, reader_of, suffixes_of
from evoweight.support.code_digest import code_digest
from evoweight.support.errors import InputError, Notice, some
from evoweight.support.formats import MEMO
from evoweight.support.threads import thread_map, usable_threads

_MOST_THREADS = 8
_SLOW_FILES = 200


def inspect_samples(
    samples: Sequence[Excerpt], medium: str, options: Mapping[str, Any], memo: Path | None
) -> list[Finding]:
    """`options` go to the medium's reader."""
    recipe = f"{options!r} {code_digest(__name__, reader_name(medium))}"
    remembered = {}
    with contextlib.suppress(InputError):
        if memo and (stored := MEMO.read_json(memo))["recipe"] == recipe:
            remembered = {key: Finding(*fields) for key, fields in stored["findings"].items()}
    stamp, fingerprint = cache(stamp_of), cache(fingerprint_of)
    keys = [" ".join([str(sample), *map(stamp, sample.files)]) for sample in samples]
    new = {key: sample for key, sample in zip(keys, samples, strict=True) if key not in remembered}
    if len(new) >= _SLOW_FILES:
        print(f"Checking {len(new)} samples.", file=sys.stderr)

    def inspect(sample: Excerpt) -> Finding:
        try:
            fingerprints = list(map(fingerprint, sample.files))
        except OSError as error:
            return Finding(problem=f"{error.filename or sample.path}: cannot be read ({error.strerror})")
        frames = [str(sample.start), str(sample.end)] if sample.end else []
        content, *masks = (text.partition(":")[2] for text in fingerprints)
        digest = "-".join([content, *frames, *masks])
        try:
            seen = reader_of(medium).inspect(sample.given, **options)
        except InputError as error:
            other = medium_of(sample.path) if sample.path.suffix.lower() in suffixes_of() else medium
            return Finding(
                digest=digest, problem=str(error) + (f". It seems to be {other}." if other != medium else "")
            )
        return seen._replace(digest=seen.digest or digest, fingerprints=" ".join(fingerprints))

    inspected = thread_map(inspect, new.values(), usable_threads(min(_MOST_THREADS, len(new) or 1)))
    findings = remembered | dict(zip(new, inspected, strict=True))
    if memo and new:
        # A failure may have been the file system's, so it is tried again next time.
        kept = {key: findings[key] for key in keys if not findings[key].problem}
        MEMO.write_json(memo, {}, {"recipe": recipe, "findings": kept})
    return [findings[key] for key in keys]


def names_by(field: str, findings: Mapping[str, Finding]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name, finding in findings.items():
        if value := getattr(finding, field):
            names[value].append(name)
    return names


def notes_of(findings: Mapping[str, Finding]) -> list[Notice]:
    return [
        Notice(f"{len(names)} sample(s) {note}", some(names, 20))
        for note, names in names_by("note", findings).items()
    ]

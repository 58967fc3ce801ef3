"""Decodes every sample once, and remembers what it found for as long as its file stays the same."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

from evoweight.data.fingerprints import fingerprint_of
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import Finding, medium_of, reader_name, reader_of, suffix_of, suffixes_of
from evoweight.data.memo import remembered
from evoweight.support.code_digest import code_digest
from evoweight.support.errors import InputError, Notice, some

_SLOW_FILES = 200


def inspect_samples(
    samples: Sequence[Excerpt], medium: str, options: Mapping[str, Any], memo: Path | None
) -> list[Finding]:
    """`options` go to the medium's reader."""
    fingerprint = cache(fingerprint_of)

    def inspect(sample: Excerpt) -> Finding:
        try:
            fingerprints = list(map(fingerprint, sample.files))
        except OSError as error:
            return Finding(problem=f"{error.filename or sample.path}: cannot be read ({error.strerror})")
        frames = [str(sample.start), str(sample.end)] if sample.end else []
        content, *masks = (text.partition(":")[2] for text in fingerprints)
        digest = "-".join([content, *frames, *masks, *_region(sample)])
        try:
            seen = reader_of(medium).inspect(sample.given, **options)
        except InputError as error:
            other = medium_of(sample) if suffix_of(sample.path) in suffixes_of() else medium
            return Finding(
                digest=digest, problem=str(error) + (f". It seems to be {other}." if other != medium else "")
            )
        # One file of many images changes whenever any of them does.
        own = seen.digest if sample.array is None else seen.content
        return seen._replace(digest=own or digest, fingerprints=" ".join(fingerprints))

    def announce(count: int) -> None:
        if count >= _SLOW_FILES:
            print(f"Checking {count} samples.", file=sys.stderr)

    recipe = f"{options!r} {code_digest(__name__, reader_name(medium))}"
    findings = remembered(memo, recipe, inspect, samples, lambda seen: not seen.problem, announce)
    return [Finding(*fields) for fields in findings]


def _region(sample: Excerpt) -> list[str]:
    """What its files' digests leave open."""
    facts = (
        sample.scene,
        sample.level,
        sample.box,
        sample.object,
        sample.outline,
        [name for name, _ in sample.stains],
    )
    return [xxhash.xxh3_64_hexdigest(ascii(facts).encode())] if any(facts) else []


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

"""Tells the files that we wrote, and that nobody has changed since, from all others.

HDF5 files, JSON files and logs hold their own checksums. Tables, figures and pages are listed in a *record*,
the `provenance.json` beside them. Until their job has written that, they are listed in its *ledger*.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from evoweight.support import checksums, storage
from evoweight.support.errors import InputError
from evoweight.support.formats import REPORT
from evoweight.workflow import job_log

Digests = dict[Path, set[str]]
"""The contents that we have given each file. Version 0.1.0 kept none."""

LEDGER = ".written"
_FURTHER_RECORDS_OF_0_1_0 = ("figures/provenance.json", "figures/samples/*/*.json")
_SECONDS_TO_COPY = 5


def is_own_result(file: Path) -> bool:
    """Whether this is a whole HDF5 or JSON file of ours."""
    with suppress(OSError, InputError):
        if file.suffix == ".json":
            checksums.verify_json(file, document := _document(file))
            # Users delete the checksum when they edit a file on purpose.
            return "checksum" in document and has_our_format(file)
        if checksums.has_checksum(file):
            checksums.verify_hdf5(file)
            return True
        # Version 0.1.0 wrote no checksum. The name of the format stands near the start.
        with file.open("rb") as opened:
            return b"evoweight-" in opened.read(4096)
    return False


def has_our_format(json_file: Path) -> bool:
    return str(_document(json_file).get("format")).startswith("evoweight-")


def is_own_benchmark(file: Path) -> bool:
    with suppress(OSError):
        lines = file.read_bytes().splitlines()
        return not lines or (
            lines[0].startswith(b"s\th:m:s\t") and len({line.count(b"\t") for line in lines}) == 1
        )
    return False


def is_own_log(file: Path, benchmark: Path) -> bool:
    """Up to version 0.2.0, a log had no checksum. Its job's benchmark was written after it."""
    with suppress(OSError):
        if not file.stat().st_size or job_log.is_unedited(file):
            return True
        return (
            not file.read_bytes().startswith(job_log.MARK)
            and is_own_benchmark(benchmark)
            and file.stat().st_mtime <= benchmark.stat().st_mtime + _SECONDS_TO_COPY
        )
    return False


def is_as_listed(file: Path, listed: Digests) -> bool:
    with suppress(OSError):
        return file in listed and checksums.content_digest(file) in listed[file]
    return False


def provenance_in(record: Path) -> dict[str, Any]:
    """Empty if this is no record of ours. One that fails its checksum still tells what was written."""
    document = _document(record)
    provenance = document.get("provenance") if document.get("format") == REPORT.name else None
    return provenance if isinstance(provenance, dict) else {}


def listed_in(record: Path) -> Digests:
    """The files that the record's job has written, in its last run and in any that did not end."""
    folder, outputs = record.parent, provenance_in(record).get("outputs")
    entries: list[Any] = list(outputs.items()) if isinstance(outputs, dict) else []
    if isinstance(outputs, list):
        entries += ([name, ""] for name in _outputs_of_0_1_0(record))
    with suppress(OSError):
        for line in (folder / LEDGER).read_bytes().splitlines():
            with suppress(ValueError):
                entries.append(json.loads(line))
    listed: Digests = defaultdict(set)
    for entry in entries:
        match entry:
            case [str(name), str(digest)] if ".." not in Path(name).parts and not Path(name).anchor:
                listed[folder / name].add(digest)
    listed.pop(record, None)
    return dict(listed)


def add_to_ledger(record: Path, digests: Mapping[Path, str]) -> None:
    """Several processes may draw figures. Each entry is one write, and starts its own line."""
    for file, digest in digests.items():
        with (record.parent / LEDGER).open("ab", buffering=0) as ledger:
            ledger.write(b"\n" + json.dumps([os.path.relpath(file, record.parent), digest]).encode())


@contextmanager
def keeping_ledger(record: Path, outputs: list[Path]) -> Iterator[None]:
    """Hold this while the job writes its outputs, so that they are known for ours even after a kill."""

    def enter(file: Path, content: Path) -> None:
        if file in outputs and file != record:
            add_to_ledger(record, {file: checksums.content_digest(content)})

    storage.before_replacing.append(enter)
    try:
        yield
    finally:
        storage.before_replacing.remove(enter)
    listed = listed_in(record)
    others = [file for file in listed if file not in outputs and is_as_listed(file, listed)]
    (record.parent / LEDGER).unlink(missing_ok=True)
    add_to_ledger(record, {file: checksums.content_digest(file) for file in others})


def digests_beside(record: Path, outputs: Iterable[Path]) -> dict[str, str]:
    written = (file for file in outputs if file != record and file.exists())
    return {os.path.relpath(file, record.parent): checksums.content_digest(file) for file in written}


def write_record(
    record: Path, outputs: Iterable[Path], provenance: Mapping[str, Any], content: Mapping[str, Any]
) -> None:
    """warnings.csv has the warnings, and keeps names out of them if asked to."""
    REPORT.write_json(
        record,
        {**provenance, "outputs": digests_beside(record, outputs), "warnings": [], "notices": []},
        content,
    )


def remove_empty_folders(file: Path, top: Path) -> None:
    with suppress(OSError):
        for folder in file.relative_to(top).parents[:-1]:
            (top / folder).rmdir()


def _outputs_of_0_1_0(record: Path) -> Iterator[str]:
    """They are named from the working folder, and the figures had records of their own."""
    further = (file for pattern in _FURTHER_RECORDS_OF_0_1_0 for file in record.parent.glob(pattern))
    for file in (record, *further):
        for name in provenance_in(file).get("outputs", ()):
            if (inner := str(name).partition(f"{record.parent.name}/")[2]) and not inner.endswith(".json"):
                yield inner


def _document(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(document := json.loads(file.read_bytes()), dict):
            return document
    return {}

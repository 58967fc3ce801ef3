"""All that one job is to do. The plan freezes it in a file, and the job reads nothing else of the plan."""

import json
import logging
import os
import platform
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import PackageNotFoundError, version
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import uuid4

import xxhash
from pydantic_core import to_jsonable_python

from evoweight.data.fingerprints import unchanged
from evoweight.data.media.excerpt import Excerpt
from evoweight.support.checksums import content_digest
from evoweight.support.code_digest import code_digest
from evoweight.support.cost import Cost
from evoweight.support.settings import Kind, Settings
from evoweight.support.storage import read_provenance
from evoweight.workflow import paths

FREED_SUFFIX = ".freed.json"
"""Added to the name of a deleted intermediate, for the small file that keeps its provenance."""

_LIBRARIES = ("evoweight", "numpy", "scipy", "scikit-learn", "numba", "deap", "pillow")
_EXTRAS = ("av", "torch", "transformers", "timm")
_PYTHONS_OWN = (f"{sys.prefix}/lib", f"{sys.base_prefix}/lib")

log = logging.getLogger("evoweight")


@dataclass(frozen=True)
class Samples:
    sources: dict[str, Excerpt]
    blank: list[str]
    digest: str
    """It covers their names and contents. A param is known by its digest, so moving data reruns nothing."""
    contents: dict[str, str]
    """A digest of each."""
    fingerprints: dict[str, str]
    without_words: tuple[str, ...] = ()
    """No vocabulary is learned from these, so none of their descriptors need be drawn."""

    def unchanged(self, *names: str) -> AbstractContextManager[None]:
        """Hold this while the named samples, or else all, are read. It fails if one of them changes."""
        files = (
            zip(self.sources[n].files, self.fingerprints[n].split(), strict=True)
            for n in names or self.sources
        )
        return unchanged(dict(chain.from_iterable(files)))


@dataclass
class Job:
    stage: str
    wildcards: dict[str, str]
    params: dict[str, Any]
    """The arguments of the stage's `main`."""
    inputs: dict[str, list[Path]]
    outputs: dict[str, list[Path]]
    log: str
    cost: Cost = field(default_factory=Cost)
    threads: int = 1
    is_quiet: bool = False
    """It then writes to its log alone."""
    recipe: dict[str, Any] = field(default_factory=dict)
    """What a result is made by: `settings`, and digests of the `code` and of the whole `recipe`."""
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.recipe:
            known = {name: getattr(value, "digest", value) for name, value in self.params.items()}
            code = code_digest(f"evoweight.workflow.stages.{self.stage}", *_modules(self.params))
            self.recipe = {"code": code, "settings": _plain(known)}
            whole = json.dumps(_plain([self.recipe, self.inputs, self.outputs]))
            self.recipe["recipe"] = xxhash.xxh3_128_hexdigest(whole.encode())

    @property
    def name(self) -> str:
        return " ".join([self.stage, *(f"{key}={value}" for key, value in self.wildcards.items())])

    def input(self, name: str) -> Path:
        (file,) = self.inputs[name]
        return file

    def inputs_under(self, prefix: str) -> dict[str, list[Path]]:
        """The inputs that are named `prefix/name`, by that name."""
        split = ((name.rpartition("/"), files) for name, files in self.inputs.items())
        return {name: files for (before, _, name), files in split if before == prefix}

    @cached_property
    def input_files(self) -> list[Path]:
        return list(dict.fromkeys(file for files in self.inputs.values() for file in files))

    @property
    def output_files(self) -> list[Path]:
        return [file for files in self.outputs.values() for file in files]

    @property
    def has_record(self) -> bool:
        """Tables, figures and pages cannot hold a checksum, so the provenance beside them does."""
        return "provenance" in self.outputs

    @property
    def output(self) -> Path:
        """The file that holds the provenance."""
        return self.outputs.get("provenance", self.output_files)[0]

    @property
    def earlier(self) -> Path:
        """Where its last output lies, if it may take samples over from that."""
        return paths.job_file(self.log).with_suffix(".earlier")

    def keys_of(self, samples: Samples, further: object = None) -> dict[str, str]:
        """For each sample, a digest of its content and of all that the job does to every sample alike."""
        common = json.dumps([self.recipe["code"], self.recipe["settings"] | {"samples": None}, further])
        return {
            name: xxhash.xxh3_128_hexdigest(f"{common} {content}".encode())
            for name, content in samples.contents.items()
        }

    def freeze(self) -> None:
        """A user's descriptor is found where the plan found it, but libraries come from the job's Python."""
        folders = [folder for folder in sys.path if not folder.startswith(_PYTHONS_OWN)]
        frozen = json.dumps(_plain({"job": self, "import_path": folders}))
        paths.job_file(self.log).write_text(frozen, encoding="utf-8")

    def side_digests(self) -> dict[str, str]:
        files = self.output_files if self.has_record else []
        written = (file for file in files if file != self.output and file.exists())
        return {os.path.relpath(file, self.output.parent): content_digest(file) for file in written}

    def warn(self, message: object) -> None:
        if str(message) not in self.warnings:
            self.warnings.append(str(message))
            log.warning("warning: %s", message)

    def provenance(self) -> dict[str, Any]:
        """Warnings travel with each result, so that the report has those of every stage."""
        upstream = {str(file): stored_provenance(file) for file in self.input_files}
        inherited = [warning for found in upstream.values() for warning in found["warnings"]]
        return {
            # Never the same twice: another processor or library may give other numbers for the same job.
            "id": uuid4().hex,
            "stage": self.stage,
            "wildcards": self.wildcards,
            **self.recipe,
            "inputs": {file: found["id"] for file, found in upstream.items()},
            "outputs": self.side_digests(),
            "versions": _versions(*(name for name in _EXTRAS if name in sys.modules)),
            "warnings": list(dict.fromkeys([*inherited, *self.warnings])),
            "own_warnings": self.warnings,
        }


def stored_provenance(path: Path) -> dict[str, Any]:
    """A table has none, and is known by its content."""
    if path.suffix not in (".h5", ".json"):
        return {"id": content_digest(path), "warnings": []}
    return read_provenance(path if path.exists() else Path(f"{path}{FREED_SUFFIX}"))


def _plain(value: Any) -> Any:
    return to_jsonable_python(value, serialize_as_any=True)


def _modules(value: Any) -> Iterator[str]:
    """Stages import descriptors, encoders and methods by name, so their own digests do not cover them."""
    if isinstance(value, Kind):
        yield from value.code
    elif isinstance(value, Mapping | Settings):
        yield from (module for inner in dict(value).values() for module in _modules(inner))


@cache
def _versions(*extras: str) -> dict[str, str]:
    """In a conda environment, evoweight is on the path but not installed."""
    found = {"python": platform.python_version()}
    for library in (*_LIBRARIES, *extras):
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found

"""One call of a stage: its arguments, its files, and the provenance of what it makes."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

import xxhash
from pydantic_core import to_jsonable_python

from evoweight.data.fingerprints import unchanged
from evoweight.data.media.excerpt import Excerpt
from evoweight.support.checksums import content_digest
from evoweight.support.code_digest import code_digest
from evoweight.support.cost import Cost
from evoweight.support.errors import Notice
from evoweight.support.provenance import new_provenance
from evoweight.support.settings import Kind, Settings
from evoweight.support.storage import read_provenance

FREED_SUFFIX = ".freed.json"
"""Added to the name of a deleted intermediate, for the small file that keeps its provenance."""

Files = dict[str, list[Path]]
"""By the names under which a stage asks for them."""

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


@dataclass(frozen=True)
class Listed:
    """Such as the names of samples, which are too many to store in each provenance."""

    items: list[Any]

    @property
    def digest(self) -> str:
        return xxhash.xxh3_128_hexdigest(repr(self.items).encode())


@dataclass
class Step:
    stage: str
    wildcards: dict[str, str]
    params: dict[str, Any]
    """The arguments of the stage's `main`."""
    inputs: Files
    outputs: Files
    cost: Cost = field(default_factory=Cost)
    batch: str = ""
    """Steps of one batch run in one job, in the order of the plan."""
    code: Sequence[str] = ()
    """The modules that it imports by name, beside those of its params."""
    root: Path = Path()
    """The folder of the results, which is not the working folder if the workflow is a module."""
    threads: int = 1
    recipe: dict[str, Any] = field(default_factory=dict)
    """What a result is made by: `settings`, and digests of the `code` and of the whole `recipe`."""
    warnings: list[Notice] = field(default_factory=list)

    def under(self, root: Path) -> Self:
        """The step as it runs in this folder, with its recipe."""
        inputs, outputs = (
            {name: [root / file for file in files] for name, files in side.items()}
            for side in (self.inputs, self.outputs)
        )
        settings = plain({name: getattr(value, "digest", value) for name, value in self.params.items()})
        code = code_digest(f"evoweight.workflow.stages.{self.stage}", *self.code, *_modules(self.params))
        whole = xxhash.xxh3_128_hexdigest(json.dumps(plain([code, settings, inputs, outputs])).encode())
        recipe = {"code": code, "settings": settings, "recipe": whole}
        return replace(self, inputs=inputs, outputs=outputs, root=root, recipe=recipe)

    @property
    def name(self) -> str:
        return " ".join([self.stage, *(f"{key}={value}" for key, value in self.wildcards.items())])

    def input(self, name: str) -> Path:
        (file,) = self.inputs[name]
        return file

    def inputs_under(self, prefix: str) -> Files:
        """The inputs that are named `prefix/name`, by that name."""
        split = ((name.rpartition("/"), files) for name, files in self.inputs.items())
        return {name: files for (before, _, name), files in split if before == prefix}

    @cached_property
    def input_files(self) -> list[Path]:
        return list(dict.fromkeys(chain.from_iterable(self.inputs.values())))

    @property
    def output_files(self) -> list[Path]:
        return list(chain.from_iterable(self.outputs.values()))

    @property
    def record(self) -> Path | None:
        """Tables, figures and pages cannot hold a checksum, so this provenance beside them does."""
        return self.outputs["provenance"][0] if "provenance" in self.outputs else None

    @property
    def output(self) -> Path:
        """The file that holds the provenance."""
        return self.record or self.output_files[0]

    def keys_of(self, samples: Samples, further: object = None) -> dict[str, str]:
        """For each sample, a digest of its content and of all that the step does to every sample alike."""
        common = json.dumps([self.recipe["code"], self.recipe["settings"] | {"samples": None}, further])
        return {
            name: xxhash.xxh3_128_hexdigest(f"{common} {content}".encode())
            for name, content in samples.contents.items()
        }

    def warn(self, notice: Notice) -> None:
        if notice not in self.warnings:
            self.warnings.append(notice)
            log.warning("warning: %s", notice)

    def provenance(self) -> dict[str, Any]:
        """Warnings travel with each result, so that the report has those of every stage."""
        upstream = {str(file): stored_provenance(file) for file in self.input_files}
        inherited = (Notice(**parts) for origin in upstream.values() for parts in origin.get("notices", ()))
        notices = list(dict.fromkeys([*inherited, *self.warnings]))
        return new_provenance(self.stage) | {
            "wildcards": self.wildcards,
            **self.recipe,
            "inputs": {file: origin["id"] for file, origin in upstream.items()},
            "warnings": list(map(str, notices)),
            "notices": list(map(vars, notices)),
            "own_warnings": list(map(vars, self.warnings)),
        }


def stored_provenance(path: Path) -> dict[str, Any]:
    """A table has none, and is known by its content."""
    if path.suffix not in (".h5", ".json"):
        return {"id": content_digest(path)}
    return read_provenance(path if path.exists() else Path(f"{path}{FREED_SUFFIX}"))


def plain(value: Any) -> Any:
    return to_jsonable_python(value, serialize_as_any=True)


def _modules(value: Any) -> Iterator[str]:
    """Stages import descriptors, encoders and methods by name, so their digests do not cover these."""
    if isinstance(value, Kind):
        yield from value.code
    elif isinstance(value, Mapping | Settings):
        yield from (module for inner in dict(value).values() for module in _modules(inner))

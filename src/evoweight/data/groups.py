"""Joins given groups, sources and copies into the groups that no split may part."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal

import numpy as np

from evoweight.data.copies import copy_numbers, joined, links_of
from evoweight.data.dataset import Sample
from evoweight.data.media.kinds import Finding
from evoweight.data.source_words import Level
from evoweight.data.sources import Source, sources_of
from evoweight.support.errors import Notice, listed, some

Parting = Literal["side", "fold", ""]
"""The field of a sample that gives the split, or nothing if the split is drawn."""

ONLY_COPIES = "copies"
_IF_INDEPENDENT = "If the samples share no source after all, set 'independent' to true."
# As Roboflow's exports and augmentation scripts name a changed copy.
_COPY = re.compile(
    r"(?i)(_[a-z]+)?\.rf\.[0-9a-f]{32}$|[-_ ](aug(mented)?|[hv]?flip(ped)?|rot(ated)?|mirror(ed)?)[-_]?\d*$"
)


@dataclass(frozen=True)
class Grouping:
    findings: dict[Sample, Finding]
    """The samples that are kept, each with its group."""
    sources: list[Source]
    """Those that were found, and not given."""
    grouped_by: str
    """What makes the groups, in words that name no sample."""
    test_copies: list[str]
    """The samples that are left out."""
    notes: list[Notice]
    has_given_groups: bool

    def problems(self, parting: Parting, has_classes: bool = True) -> Iterator[str]:
        """What makes an honest split impossible, or leaves it in doubt."""
        samples = list(self.findings)
        for source in self.sources:
            yield from () if self.has_given_groups else _gaps(source, samples)
            yield from _parted(source, samples, parting) if parting else ()
        if has_classes and not parting:
            yield from self._whole_classes()

    @property
    def advice(self) -> str:
        """For a split that the groups make impossible."""
        if self.sources:
            return f" The groups come from {self.grouped_by}. {_IF_INDEPENDENT}"
        copies = " Copies share a group. If they are no copies after all, set 'duplicates' to warn."
        return copies if self.grouped_by == ONLY_COPIES else ""

    def _whole_classes(self) -> Iterator[str]:
        groups, sizes = defaultdict(set), Counter(sample.label for sample in self.findings)
        for sample in self.findings:
            groups[sample.label].add(sample.group or sample.name)
        alone = [f"'{label}' (from {min(of)})" for label, of in groups.items() if len(of) == 1 < sizes[label]]
        if alone and len(groups) > 1:
            yield (
                f"all samples of the class {some(sorted(alone))} share one group, so no test could tell the "
                f"class from that group. Add samples from other sources, or leave the class out with "
                f"'classes'.{self.advice}"
            )


def group_samples(
    findings: Mapping[Sample, Finding],
    kind: str,
    parting: Parting = "",
    *,
    finds_sources: bool = True,
    finds_copies: bool = True,
) -> Grouping:
    """Where the split is given, a test sample that copies a training sample is left out."""
    copies = _copy_numbers(findings, kind) if finds_copies else np.arange(len(findings))
    is_kept = _is_first_of_its_copies(list(findings), copies, parting)
    test_copies = [sample.name for sample, kept in zip(findings, is_kept, strict=True) if not kept]
    findings = {sample: findings[sample] for sample, kept in zip(findings, is_kept, strict=True) if kept}
    samples, copies = list(findings), copies[is_kept]
    sources = sources_of(findings) if finds_sources and findings else []
    given = Source("the given group names", Level.UNNAMED, [sample.group for sample in samples])
    numbers, joining = joined(len(samples), [links_of(given.keys)]), []
    units = numbers
    for source in sources:
        wider = joined(len(samples), [links_of(numbers), links_of(source.keys)])
        joining += [] if np.array_equal(wider, numbers) else [source]
        numbers = wider
    unit_names = _group_names(samples, [given, *joining], units if any(given.names) else numbers)
    if (is_link := _links_groups(copies, numbers)).any():
        # One look-alike would merge two whole groups, so it takes a closer likeness.
        copies = np.where(is_link, -1 - _copy_numbers(findings, kind, is_strict=True), copies)
    numbers = joined(len(samples), [links_of(numbers), links_of(copies)])
    phrases = [source.phrase for source in (given, *joining) if any(source.names)]
    grouped_by = listed(phrases) if phrases else ONLY_COPIES if len(set(copies)) < len(copies) else ""
    if grouped_by:
        # Ids do not break the scores down, so that they stay off the page.
        ids = {source.header for source in sources}
        findings = {
            replace(
                sample,
                group=name,
                unit=unit if phrases else "",
                further=tuple(column for column in sample.further if column[0] not in ids),
            ): seen
            for (sample, seen), name, unit in zip(
                findings.items(), _group_names(samples, [given, *joining], numbers), unit_names, strict=True
            )
        }
    notes = list(_notes(samples, given, copies))
    return Grouping(dict(findings), joining, grouped_by, test_copies, notes, any(given.names))


def _notes(samples: list[Sample], given: Source, copies: np.ndarray) -> Iterator[Notice]:
    if spellings := _sets_of(dict(zip(given.names, given.keys, strict=True))):
        yield Notice("groups that differ only in spelling count as one", some(spellings, 20))
    numbers, labels = {}, defaultdict(set)
    for sample, number in zip(samples, copies, strict=True):
        numbers[sample.name] = number
        labels[number].add(sample.label)
    if sets := _sets_of(numbers):
        yield Notice(f"{len(sets)} set(s) of copies each share a group", some(sets, 20))
    if mixed := _sets_of({name: number for name, number in numbers.items() if len(labels[number]) > 1}):
        yield Notice(f"{len(mixed)} set(s) of copies with different labels", some(mixed, 20))


def _copy_numbers(findings: Mapping[Sample, Finding], kind: str, is_strict: bool = False) -> np.ndarray:
    """A copy that is cut or turned by any angle is known only by its name."""
    stems = [
        (sample.label, PurePosixPath(sample.name.removesuffix(sample.source.part)).stem)
        for sample in findings
    ]
    originals = [(label, _COPY.sub("", stem)) for label, stem in stems]
    copied = {original for original, stem in zip(originals, stems, strict=True) if original != stem}
    by_name = links_of(original if original in copied else "" for original in originals)
    return joined(len(findings), [links_of(copy_numbers(list(findings.values()), kind, is_strict)), by_name])


def _links_groups(copies: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each sample, whether it and its copies lie in two or more groups of several samples."""
    pairs = np.unique(np.column_stack([copies, groups])[np.bincount(groups)[groups] > 1], axis=0)
    sets, counts = np.unique(pairs[:, 0], return_counts=True)
    return np.isin(copies, sets[counts > 1])


def _is_first_of_its_copies(samples: list[Sample], copies: np.ndarray, parting: Parting) -> np.ndarray:
    """Copies stay on the training side or, of given folds, in the first that holds one."""
    homes = [
        sample.fold if parting == "fold" else str(bool(parting) and sample.side == "test")
        for sample in samples
    ]
    firsts: dict[int, str] = {}
    for number, home in zip(copies, homes, strict=True):
        firsts[number] = min(home, firsts.get(number, home))
    return np.array([home == firsts[number] for number, home in zip(copies, homes, strict=True)], bool)


def _group_names(samples: list[Sample], sources: list[Source], numbers: np.ndarray) -> list[str]:
    """A group is named after the source of its first sample, or else after that sample."""
    names: dict[int, str] = {}
    taken = set()
    for first in np.unique(numbers):
        name = next(filter(None, (source.names[first] for source in sources)), samples[first].name)
        names[first] = f"{name} ({samples[first].name})" if name in taken else name
        taken.add(name)
    return [names[number] for number in numbers]


def _sets_of(keys: Mapping[str, Hashable]) -> list[str]:
    """The names that share a key, as "a = b"."""
    sets = defaultdict(list)
    for name, key in keys.items():
        sets[key].append(name)
    return [" = ".join(shared[:10]) for shared in sets.values() if len(shared) > 1]


def _gaps(source: Source, samples: list[Sample]) -> Iterator[str]:
    unknown = [sample.name for sample, name in zip(samples, source.names, strict=True) if not name]
    if unknown and source.header and source.level:
        yield (
            f"{source.phrase} makes the groups, but it is empty for {some(unknown)}. Fill it in, with a new "
            f"name for each unknown source. {_IF_INDEPENDENT}"
        )


def _parted(source: Source, samples: list[Sample], parting: Parting) -> Iterator[str]:
    homes, names = defaultdict(set), dict(zip(source.keys, source.names, strict=True))
    for sample, key in zip(samples, source.keys, strict=True):
        homes[key].add(getattr(sample, parting))
    if parted := sorted(names[key] for key in homes if key and len(homes[key]) > 1):
        yield (
            f"the given split parts samples that share a source, going by {source.phrase}: {some(parted)}. "
            "That would inflate the scores. Move each source to one side, or set 'split.folds' to split by "
            f"group. {_IF_INDEPENDENT}"
        )

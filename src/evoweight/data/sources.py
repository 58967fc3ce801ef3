"""What shows that samples share a source: a column, DICOM's patient, one file, or a part of their names."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evoweight.data.dataset import Sample, columns_of
from evoweight.data.media.kinds import Finding
from evoweight.data.name_parts import MOST_SHARED_VALUES, individuals_in, is_within, repeated_part, wells_in
from evoweight.data.source_words import Level, is_plate, plain, spelling_of
from evoweight.data.tables.column_roles import level_of_column
from evoweight.data.tables.numbers import MISSING


class Source(NamedTuple):
    phrase: str
    """What shows it. It names no sample, since it goes on the page."""
    level: Level
    names: Sequence[str]
    """Each sample's source, or an empty text where it is not known."""
    header: str = ""

    @property
    def keys(self) -> list[str]:
        """The names, whatever their spelling."""
        spellings = {name: spelling_of(name) for name in set(self.names)}
        return [spellings[name] for name in self.names]

    @property
    def repeats(self) -> bool:
        return len(known := list(filter(None, self.keys))) > len(set(known))


def sources_of(findings: Mapping[Sample, Finding]) -> list[Source]:
    """The sources that make the groups. Beside given groups, only those that must never be parted."""
    samples, labels = list(findings), [sample.label for sample in findings]
    candidates = [
        source if source.level else _without_classes(source, labels)
        for source in (*_columns(samples, labels), *_dicom(list(findings.values())), *_names(samples, labels))
        if len(set(source.keys)) > 1
    ]
    chosen = [source for source in candidates if source.level == Level.INDIVIDUAL]
    others = [source for source in candidates if source.level < Level.INDIVIDUAL and source.repeats]
    if others and not samples[0].group and not any(all(source.names) for source in chosen):
        chosen.append(_widest(others))
    is_row = not any(sample.excerpt for sample in samples)
    cut = Source(
        "the repeated ids" if is_row else "the file that they are cut from",
        Level.FIELD,
        [s.origin for s in samples],
    )
    return [source for source in (*chosen, cut) if source.repeats and len(set(source.names)) > 1]


def _widest(sources: list[Source]) -> Source:
    """That of the highest level, unless another holds it whole.

    Joining them all would not do: fields are numbered anew in each well, which would link every well.
    """
    widest = max(sources, key=lambda source: source.level)
    for source in sources:
        if (
            all(source.names)
            and len(set(source.keys)) < len(set(widest.keys))
            and is_within(widest.keys, source.keys)
        ):
            widest = source
    return widest


def _without_classes(source: Source, labels: Sequence[str]) -> Source:
    """An unnamed value that a whole class has is its other name, and a few that classes share are sites."""
    pairs = set(zip(source.names, labels, strict=True))
    if len(set(source.names)) <= MOST_SHARED_VALUES and not is_within(source.names, labels):
        return source._replace(names=[""] * len(labels))
    values = Counter(label for _, label in pairs)
    return source._replace(
        names=[name if values[label] > 1 else "" for name, label in zip(source.names, labels, strict=True)]
    )


def _columns(samples: Sequence[Sample], labels: Sequence[str]) -> Iterator[Source]:
    columns = columns_of(samples)
    plates = next((cells for header, cells in columns.items() if is_plate(header)), None)
    for header, cells in columns.items():
        if (level := level_of_column(header, cells, labels)) is None:
            continue
        names = ["" if cell.casefold() in MISSING | {"none", "unknown"} else cell for cell in cells]
        if level == Level.WELL and plates:
            names = [well and f"{well} of {plate}" for well, plate in zip(names, plates, strict=True)]
        yield Source(f"the column '{header}'", level, names, header)


def _dicom(findings: Sequence[Finding]) -> Iterator[Source]:
    """Some programs that hide patients give them all one id. The studies then still differ."""
    yield Source("DICOM's patient", Level.INDIVIDUAL, [seen.patient for seen in findings])
    yield Source("DICOM's study", Level.SPECIMEN, [seen.study for seen in findings])


def _names(samples: Sequence[Sample], labels: Sequence[str]) -> Iterator[Source]:
    if any(sample.source.row is not None for sample in samples):
        return
    names = [sample.origin or sample.name for sample in samples]
    yield Source("the patient or animal in their names", Level.INDIVIDUAL, individuals_in(names, labels))
    if all(wells := wells_in(names, labels)):
        yield Source("the wells in their names", Level.WELL, wells)
    elif part := repeated_part(names, labels):
        folders = (plain(name).split("/")[:-1] for name in names)
        is_folder = all(value in parents for value, parents in zip(part[0], folders, strict=True) if value)
        yield Source("their subfolders" if is_folder else "a repeated part of their names", part[1], part[0])

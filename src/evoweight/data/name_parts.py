"""Finds a source in the samples' paths: a subfolder or a part of the file names that repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from evoweight.data.dataset import side_named
from evoweight.data.media.kinds import suffixes_of
from evoweight.data.source_words import SHARED_BY_SOURCES, Level, level_of_word, plain, spelling_of

MOST_SHARED_VALUES = 3
"""So few values that the classes share are laboratories or days, and no sources."""

_PIECE = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d|[^\W_]+")
_NUMBERED = re.compile(r"([^\W\d_]+)[-_ .#]?(\d+[a-z]?(?![^\W_])|\d+)")
_MSR_SUBJECT = re.compile(r"a\d\d_(s\d\d)_e\d\d")
_WELL = re.compile(r"[a-p](0[1-9]|1\d|2[0-4])")
_EXPORTED_WELL = re.compile(
    r"(?<![a-z\d])([a-p]\d\d?(?=_s\d+_w\d|_w\d|f\d+d\d|_t\d{4}f|--w\d|_\d\d_\d_\d)"
    r"|r\d\dc\d\d(?=f\d)|[a-p] - \d+(?=\(fld))"
)
_NO_PLATE = re.compile(r"(time ?_?point|z_?step|day|week|hour|[tzd])[-_ ]?\d|\d+ ?[hd]$|images$")
"""The same well is pictured in several such folders."""
_PARTS = "tile patch crop frame slice take rep replicate trial aug copy row col channel ch x y z w"
_NO_SOURCES = SHARED_BY_SOURCES | set(_PARTS.split())
"""With a number, these say which part of a source a sample is, or where the source was kept."""


def individuals_in(names: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The numbered individual in each name, such as patient03, or else an empty text."""
    return [_named(name, label, Level.INDIVIDUAL) for name, label in zip(names, labels, strict=True)]


def wells_in(names: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Each name's well as a plate reader writes it, with what stands before it for the plate."""
    wells = []
    for name, label in zip(names, labels, strict=True):
        *folders, file = plain(name).split("/")
        if not (well := _EXPORTED_WELL.search(file)):
            return [""] * len(names)
        kept = (
            f for f in folders if f != plain(label) and not side_named(f, True) and not _NO_PLATE.match(f)
        )
        plate = " ".join([*kept, file[: well.start()]]).strip(" _-")
        wells.append(well[0].upper() + f" of {plate}" * bool(plate))
    return wells


def repeated_part(names: Sequence[str], labels: Sequence[str]) -> tuple[list[str], Level] | None:
    """Each sample's part of its path that stands for a source, and what is known of that source.

    A part that stays within one class goes first, since that is the one that would give the label away.
    """
    candidates = list(_candidates(_telling_parts(names, labels), labels))
    specimens = [_named(name, label, Level.SPECIMEN) for name, label in zip(names, labels, strict=True)]
    pure = (parts for parts in candidates if is_within(parts, labels) and _repeated_share(parts) >= 0.5)
    parts = next(pure, candidates[0] if candidates else [])
    if any(specimens) and (
        not parts or (all(specimens) and is_within(parts, specimens) and is_within(specimens, labels))
    ):
        return specimens, Level.SPECIMEN
    return (parts, Level.UNNAMED) if parts else None


def _named(name: str, label: str, level: Level) -> str:
    """A class that is called mouse or patient07 says what the sample shows, and not where it is from."""
    if level == Level.INDIVIDUAL and (subject := _MSR_SUBJECT.search(name)):
        return subject[1]
    for match in _NUMBERED.finditer(plain(name)):
        is_source = level_of_word(match[1]) == level or (match[1], level) == ("sub", Level.INDIVIDUAL)
        if is_source and spelling_of(label) not in (match[1], spelling_of(match[0])):
            return match[0]
    return ""


def _telling_parts(names: Sequence[str], labels: Sequence[str]) -> list[list[str]]:
    """Each name's parts, without those that its whole class shares or that name a class or a side."""
    known, class_words = (
        suffixes_of(),
        {word for label in set(labels) for word in _PIECE.findall(plain(label))},
    )
    paths = [PurePosixPath(plain(name)) for name in names]
    stems = [_PIECE.findall(path.stem if path.suffix in known else path.name) for path in paths]
    shapes = Counter(_shape(piece) for pieces in stems for piece in pieces)
    parts = []
    for path, pieces in zip(paths, stems, strict=True):
        # p01t1 is two parts where many names have that shape. Elsewhere it is a hash.
        cut = (
            re.findall(r"\D*\d+|\D+", piece) if _is_joined(piece, shapes, len(names)) else [piece]
            for piece in pieces
        )
        words = [*path.parent.parts, *_with_numbers([word for piece in cut for word in piece])]
        parts.append([word for word in words if word.isdecimal() or word not in class_words])
    rows_of = defaultdict(list)
    for row, label in enumerate(labels):
        rows_of[label].append(row)
    for rows in rows_of.values():
        shared = set.intersection(*(set(enumerate(parts[row])) for row in rows))
        sides = {word for row in rows for word in parts[row] if word.isalpha()}
        sides = {word for word in sides if side_named(word) or side_named(word[:-1])}
        for row in rows:
            parts[row] = [w for at, w in enumerate(parts[row]) if (at, w) not in shared and w not in sides]
    return parts


def _shape(piece: str) -> str:
    return re.sub(r"\d+", "0", piece)


def _is_joined(piece: str, shapes: Counter[str], count: int) -> bool:
    return "-" not in piece and _shape(piece).count("0") > 1 and shapes[_shape(piece)] > count / 10


def _with_numbers(words: list[str]) -> list[str]:
    """`tile_3` is one part, as `tile3` is. A well is known by its plate."""
    parts: list[str] = []
    for word in words:
        if parts and word.isdecimal() and (parts[-1] in _NO_SOURCES or level_of_word(parts[-1])):
            parts[-1] += word
        elif parts and _shape(parts[-1]) == "plate0" and _WELL.fullmatch(word):
            parts[-1] = f"well {word} of {parts[-1]}"
        else:
            parts.append(word)
    return parts


def _candidates(parts: list[list[str]], labels: Sequence[str]) -> Iterator[list[str]]:
    """For each place in the names, the samples' parts there, if they may be sources."""
    is_first = True
    for at in range(max(map(len, parts), default=0)):
        values = [own[at] if at < len(own) and not _is_no_source(own[at]) else "" for own in parts]
        # A last part is mostly a running number, which starts again in each class or laboratory.
        is_last = [len(own) == at + 1 for own in parts]
        if not is_within([value * last for value, last in zip(values, is_last, strict=True)], labels):
            values = [value * (not last) for value, last in zip(values, is_last, strict=True)]
        sizes = Counter(pair for pair in zip(values, labels, strict=True) if pair[0])
        repeated = {value for (value, _), size in sizes.items() if size > 1}
        if len(repeated) <= MOST_SHARED_VALUES and not is_within(
            [v * (v in repeated) for v in values], labels
        ):
            continue
        # Further on, a few equal parts are chance.
        if len(repeated) > 1 and (is_first or _repeated_share(values) >= 0.5):
            yield values
        is_first = is_first and not any(values)


def _is_no_source(part: str) -> bool:
    numbered = _NUMBERED.fullmatch(part)
    return bool(numbered and numbered[1] in _NO_SOURCES)


def is_within(inner: Sequence[str], outer: Sequence[str]) -> bool:
    """Whether the samples that share a value of `inner` share one of `outer`."""
    return len({pair for pair in zip(inner, outer, strict=True) if pair[0]}) == len(set(inner) - {""})


def _repeated_share(values: Sequence[str]) -> float:
    return sum(size for value, size in Counter(values).items() if value and size > 1) / len(values)

"""Joins the files that each hold one channel of the same field. Their names differ only in the channel."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from natsort import natsorted

from evoweight.data.dataset import Dataset, Sample
from evoweight.data.media.excerpt import Box
from evoweight.data.media.kinds import IMAGE_SUFFIXES, VOLUME_SUFFIXES, suffix_of
from evoweight.data.source_words import STAIN
from evoweight.support.errors import InputError, Notice, listed, some

MOST_STAINS = 64
# Every bracket differs between the files of a field. The one with a name, or else the first, is the channel.
_EXPORTS = [
    re.compile(f"(?i){pattern}")
    for pattern in (
        r"_(w\d[a-z][^_/.]*)",  # MetaMorph
        r"(?:\b|_)(?:[a-p]\d\d|s\d+)_(w\d)([^/.]*)\.",  # MetaXpress
        r"(?:\b|[_\d])(ch(?:an(?:nel)?)?[-_]?\d\d?)(?!\d)",  # Harmony, Leica, Keyence
        r"[a-p]\d\df\d+(d\d)\.",  # CellInsight
        r"\bwv ([^)]+)\)",  # IN Cell
        r"T\d{4}F\d{3}L\d\d(A\d\d)Z\d+(?P<channel>C\d\d)",  # CellVoyager
        r"\b[a-p]\d\d?_\d\d_(\d)_\d+(?:Z\d+)?_(?P<channel>[^/]+)_\d{3}\.",  # Cytation
        r"[-_\d](c\d\d?)(?:_org|[tz]\d+)*\.tiff?$",  # ZEN, NIS-Elements
        r"(?:^|/)(c\d)-[^/]*\.tiff?$",  # ImageJ
    )
]
_WORD, _BETWEEN = r"[^-_ ./]+", r"[-_ ./]+"
_JOINED = re.compile(r"(?i)merged?|overlay|composite|c\d\+\d|c\d-\d")
_TINT = 0.1

_Fields = dict[tuple, dict[str, Sample]]
"""For each field, its files by their channels."""


def with_stains_joined(dataset: Dataset, pattern: re.Pattern[str] | None) -> Dataset:
    """Without a pattern, the names must be those of a usual export, and the files must look like channels."""
    samples = dataset.samples
    are_files = all(
        sample.excerpt is None and suffix_of(sample.path) in (*IMAGE_SUFFIXES, *VOLUME_SUFFIXES)
        for sample in samples
    )
    if pattern is not None and not pattern.pattern:
        return dataset
    if pattern and not are_files:
        raise InputError(
            "channel_pattern: it joins whole image files. For regions, give a sheet with columns "
            "path_<channel>."
        )
    for each in [pattern] if pattern else _usual_patterns(samples) if are_files else ():
        fields, others = _fields(samples, each)
        if pattern or (len(others) < len(samples) / 2 and _look_like_channels(fields)):
            return _joined(dataset, fields, others, is_guessed=not pattern)
    return dataset


def _usual_patterns(samples: Sequence[Sample]) -> Iterator[re.Pattern[str]]:
    """Where some name holds a known stain, whatever stands in its place in the other names is a stain too."""
    few = [sample.name for sample in samples[:MOST_STAINS]]
    yield from (pattern for pattern in _EXPORTS if any(map(pattern.search, few)))
    places = (
        at for name in few for at, word in enumerate(re.findall(_WORD, name)[::-1]) if STAIN.fullmatch(word)
    )
    for place in dict.fromkeys(places):
        yield re.compile(rf"(?<![^-_ ./])({_WORD})(?=(?:{_BETWEEN}{_WORD}){{{place}}}$)")


def _fields(samples: Sequence[Sample], pattern: re.Pattern[str]) -> tuple[_Fields, list[Sample]]:
    fields, others = defaultdict[tuple, dict[str, Sample]](dict), []
    for sample in samples:
        if not (match := pattern.search(sample.name)):
            others.append(sample)
            continue
        channel = match["channel" if "channel" in pattern.groupindex else min(1, pattern.groups)] or ""
        edges = [edge for at in range(1, pattern.groups + 1) or [0] for edge in match.span(at)]
        ends = [0, *edges, len(sample.name)]
        rest = tuple(sample.name[start:stop] for start, stop in zip(ends[::2], ends[1::2], strict=True))
        if _JOINED.fullmatch(channel) or channel.upper() in (
            field := fields[rest, sample.label, sample.side]
        ):
            others.append(sample)
        else:
            field[channel.upper()] = sample
    return {key: files for key, files in fields.items() if files}, others


def _look_like_channels(fields: _Fields) -> bool:
    """Most fields have them all. Those of a field are of one size, and each is grey or has one tint."""
    from evoweight.data.media.regions import scan_of  # Slow to import.

    channels = {channel for files in fields.values() for channel in files}
    complete = [files for files in fields.values() if len(files) == len(channels)]
    if not 1 < len(channels) <= MOST_STAINS or len(complete) < len(fields) / 2:
        return False
    with suppress(InputError):  # The check will name the file.
        scans = [scan_of(sample.path) for sample in complete[0].values()]
        corners = (scan.region(Box(0, 0, 1024, 1024).within(*scan.sizes[0]))[0] for scan in scans)
        return len({scan.sizes[0] for scan in scans}) == 1 and all(
            _has_one_tint(each.values) for each in corners
        )
    return True


def _has_one_tint(values: np.ndarray) -> bool:
    pixels = np.nan_to_num(values.reshape(-1, values.shape[2]).astype(float))
    shares = pixels.sum(axis=0) / (pixels.max(axis=1).sum() or 1)
    # The tint of a channel is grey or strong. That of a photograph is weak.
    is_grey_or_strong = shares.min() > 0.99 or shares.min() < _TINT
    errors = abs(pixels - pixels.max(axis=1, keepdims=True) * shares)
    return bool(is_grey_or_strong and errors.mean() <= _TINT * pixels.std())


def _joined(dataset: Dataset, fields: _Fields, others: list[Sample], is_guessed: bool) -> Dataset:
    channels = natsorted({channel for files in fields.values() for channel in files})
    if not 1 < len(channels) <= MOST_STAINS:
        raise InputError(
            f"channel_pattern: it finds {len(channels)} channel(s), and 2 to {MOST_STAINS} are needed. "
            f"{some(channels)}"
        )
    advice = "If each file is a sample of its own, set 'channel_pattern' to ''." if is_guessed else ""
    overlays = [sample.name for sample in others if _JOINED.search(sample.path.name)]
    problems = [
        f"{s.name}: its name gives no channel of its own. {advice}" for s in others if s.name not in overlays
    ]
    samples = []
    for files in fields.values():
        first = files[natsorted(files)[0]]
        if missing := [channel for channel in channels if channel not in files]:
            problems.append(
                f"{first.name}: no file of its channel {listed(missing)} lies beside it. {advice}"
            )
            continue
        stains = tuple((channel, files[channel].path) for channel in channels)
        samples.append(replace(first, excerpt=replace(first.source, stains=stains)))
    notes = [
        Notice(f"{len(overlays)} file(s) show several channels at once, and are left out", some(overlays, 3))
    ]
    layout = f"{dataset.layout}. Each sample has a file for each of the channels {listed(channels)}. {advice}"
    return replace(
        dataset,
        samples=tuple(samples),
        warnings=(*dataset.warnings, *notes * bool(overlays)),
        problems=(*dataset.problems, *(problem.strip() for problem in problems)),
        layout=layout.strip(". "),
    )

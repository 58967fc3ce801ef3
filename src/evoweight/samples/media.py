"""The kinds of sample, each with its reader.

A reader is a module with `read(sample, **options)`, whose result a descriptor takes, and with
`inspect(sample, **options) -> Seen`. If an earlier medium has one of its suffixes, it has `claims(path)` too.
"""

from collections.abc import Collection
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from evoweight.errors import InputError

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".gif", ".webp", ".pgm", ".ppm", ".pbm")
ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv")
TEXT_SUFFIXES = (".txt", ".csv", ".tsv")
FRAME_FOLDER = ("/",)


class Seen(NamedTuple):
    """What a reader found in a sample that it could read."""

    form: str = ""
    """What should be the same in all samples, such as an image's depth or a series' channels."""
    blank: bool = False
    size: int = 0
    """Pixels, or other values."""
    note: str = ""
    """A warning, worded so that it fits every sample with the same fault."""
    digest: str = ""
    """Of the values, where the file's bytes would cover other samples or a label too."""


class Medium(NamedTuple):
    reader: str
    features: str
    """The default."""
    formats: tuple[tuple[str, ...], ...]
    """Suffixes, in sets of which a folder uses one."""
    mixed_forms: str = ""
    """The warning for samples that differ in form. Without one, they are refused."""


MEDIA = {
    "images": Medium(
        "evoweight.samples.images", "phow", (IMAGE_SUFFIXES,), "mixed depths are scaled differently, and"
    ),
    "descriptors": Medium("evoweight.descriptors.imported", "descriptors", (ARRAY_SUFFIXES,)),
    "video": Medium("evoweight.samples.video", "video", (VIDEO_SUFFIXES, FRAME_FOLDER), "mixed frame rates"),
    "audio": Medium("evoweight.samples.audio", "audio", ((".wav",),), "mixed sampling rates"),
    "series": Medium("evoweight.samples.series", "series", ((*TEXT_SUFFIXES, ".arff"), ARRAY_SUFFIXES)),
    "skeletons": Medium("evoweight.samples.skeletons", "skeleton", (TEXT_SUFFIXES, ARRAY_SUFFIXES)),
    "depth": Medium(
        "evoweight.samples.depth",
        "dcsf",
        ((".bin",), ARRAY_SUFFIXES, FRAME_FOLDER, VIDEO_SUFFIXES),
        "mixed frame sizes",
    ),
}


def reader_of(medium: str) -> ModuleType:
    return import_module(MEDIA[medium].reader)


def suffixes_of(media: Collection[str] = MEDIA) -> set[str]:
    return {suffix for name in media for suffixes in MEDIA[name].formats for suffix in suffixes} - {"/"}


def medium_of(path: Path) -> str:
    """By its suffix and, where several media share that, by its content."""
    suffix = "/" if path.is_dir() else path.suffix.lower()
    first, *others = [n for n, m in MEDIA.items() if any(suffix in f for f in m.formats)] or ["images"]
    for name in others:
        with suppress(InputError, OSError):  # The check of the file will say what is wrong with it.
            if reader_of(name).claims(path):
                return name
    return first

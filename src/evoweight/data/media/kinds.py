"""The kinds of sample, each with its reader.

A reader is a module of the medium's name. It has `read(sample, **options)`, whose result a descriptor takes,
and `inspect(sample, **options) -> Finding`. If it shares another's suffix, it has `claims(path)` too.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
import xxhash
from pydantic import Field, NonNegativeInt, model_validator
from pydantic.json_schema import SkipJsonSchema

from evoweight.data.media.excerpt import Excerpt
from evoweight.data.tables.text import PACKED_SUFFIXES
from evoweight.support.errors import InputError
from evoweight.support.settings import Settings

SLIDE_SUFFIXES = (".svs", ".ndpi", ".scn", ".mrxs", ".bif", ".vms", ".vmu", ".svslide")
DICOM_SUFFIXES = (".dcm", ".dicom", ".ima")
STACK_SUFFIXES = (
    ".tif",
    ".tiff",
    ".btf",
    ".qptiff",
    ".lsm",
    ".czi",
    ".nd2",
    ".lif",
    ".zarr",
    *DICOM_SUFFIXES,
)
"""These may hold a picture or a volume."""
IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".webp", ".avif", ".heic", ".heif", ".jp2"),
    *(".pgm", ".ppm", ".pbm", *STACK_SUFFIXES, *SLIDE_SUFFIXES),
)
VOLUME_SUFFIXES = (".nii", ".nrrd")
SCENE_SUFFIXES = (".czi", ".nd2", ".lif", ".zarr")
"""These may hold several images."""
ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv")
AUDIO_SUFFIXES = (
    ".wav",
    ".flac",
    ".ogg",
    ".oga",
    ".opus",
    ".mp3",
    ".sph",
    ".aif",
    ".aiff",
    ".au",
    ".w64",
    ".rf64",
)
TEXT_SUFFIXES = (".txt", ".csv", ".tsv")
NO_PICTURES = ("EPS", "WMF", "HDF5", "MPEG", "BUFR", "GRIB", "ICO", "ICNS", "CUR", "IPTC")
"""Among Pillow's formats. For EPS it would run another program."""
FRAME_FOLDER = ("/",)


FramesAxis = Literal["first", "last"] | None
"""Where an array of depths has its frames. None means last in MATLAB's files, and first in NumPy's."""


class Learned(Settings):
    """What the training images have shown of how to read an image."""

    depths: tuple[str, ...] = ()
    """The types that they are stored in, without strays."""
    ranges: tuple[tuple[float, float], ...] = ()
    """Black and white of images deeper than 8 bits, for each band or for all."""
    stains: tuple[str, ...] = ()
    """The names of the channels, in the order that is used."""
    window: NonNegativeInt = 0
    """The side of the square that every image is cut to, if their sizes are an accident of cropping."""
    refuses_others: bool = False
    """A finished model refuses another depth, and other stains."""
    rescale: Annotated[float, Field(gt=0)] | None = None
    """The user's factor from the values of new images to those of training."""

    @property
    def is_eight_bit(self) -> bool:
        return self.depths == ("uint8",)


class ImageSettings(Settings):
    """How an image file's values become one picture."""

    channel: NonNegativeInt | Literal["all"] | None = None
    """The channel to use, counted from 0, or `all`. A number also picks one of red, green and blue."""
    plane: NonNegativeInt | None = None
    """The slice, time point or page to use, counted from 0."""
    projection: Literal["max", "mean"] | None = None
    """Join all planes by their `max` or `mean`."""
    range: tuple[float, float] | None = None
    """The stored values of black and white, such as `[0, 4095]`. By default, the training images set them."""
    size: Annotated[int, Field(ge=8, le=8192)] | None = None
    """Scale every image to the area of a square of this side, or every volume to that of such a cube."""
    size_is: Literal["real", "cropping", "resolution"] | None = None
    """Why images differ in size. `real` uses size, as of cells at one magnification. `cropping` cuts all to
    one square about their centre, and `resolution` scales all to one size. `fit` asks if size predicts the
    label.
    """
    learned: SkipJsonSchema[Learned | None] = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.plane is not None and self.projection:
            raise ValueError("give either plane or projection")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("range is [black, white], and black must be the lower")
        return self


class Finding(NamedTuple):
    """What the check found in one sample."""

    form: str = ""
    """What should be the same in all samples, such as an image's depth or a series' channels."""
    blank: bool = False
    size: int = 0
    """Pixels, or other values."""
    note: str = ""
    """A warning, worded so that it fits every sample with the same fault."""
    digest: str = ""
    """The file's digest. If the file holds other samples or a label too, it is that of the values."""
    problem: str = ""
    """What kept it from being read."""
    bands: int = 0
    """A grey image has 1, even if saved as RGB."""
    is_rgb: bool = False
    shorter_side: int = 0
    is_cut: bool = False
    """Whether a box or a mask gives it its size."""
    darkest: float = 0
    brightest: float = 0
    """Both are stored values, before any scaling."""
    length: int = 0
    """A sequence's frames or steps."""
    rate: int = 0
    """A sound's samples a second."""
    content: str = ""
    """A digest of the decoded values, which finds a copy in another format."""
    fingerprints: str = ""
    """Its file's fingerprint and, after a space, its mask's."""
    sketch: str = ""
    """It is nearly the same for a changed copy."""
    mean: float = 0
    """An image's mean stored value."""
    stored_type: str = ""
    """The type of an image's or a frame's values, such as "uint16"."""
    ranges: Sequence[Sequence[float]] = ()
    """The darkest and brightest values of each band of a deep image, without hot pixels."""
    stain_names: Sequence[str] = ()
    patient: str = ""
    study: str = ""
    """Both are DICOM's ids."""
    shape: Sequence[int] = ()
    """A volume's slices, rows and columns."""
    spacing: Sequence[float] = (0, 0, 0)
    """As in `Plane`."""
    marked: int = 0
    """A bit for each place where something seems burnt into an image."""
    held: int = 0
    """The bytes of the image that it is cut from, if that is held in memory."""

    @property
    def is_in_colour(self) -> bool:
        return self.is_rgb and self.bands == 3

    @property
    def stains(self) -> int:
        """The number of bands, if the image is neither grey nor RGB."""
        return 0 if self.is_rgb or self.bands == 1 else self.bands


def digest_of(values: np.ndarray, before: str = "") -> str:
    return xxhash.xxh3_64_hexdigest(
        np.ascontiguousarray(values).ravel().view(np.uint8).data, xxhash.xxh3_64_intdigest(before.encode())
    )


class Medium(NamedTuple):
    features: str
    """The default."""
    formats: tuple[tuple[str, ...], ...]
    """Suffixes, in sets of which a folder uses one."""
    options: tuple[str, ...] = ()
    """The keys of a descriptor that go to the reader."""
    mixed_forms: str = ""
    """The warning for samples that differ in form. Without one, they are refused."""
    is_sequence: bool = True
    borrowed: tuple[tuple[str, ...], ...] = ()
    """Formats that usually hold another medium."""


MEDIA = {
    "volumes": Medium(
        "volume",
        (VOLUME_SUFFIXES,),
        ("images",),
        "mixed bit depths",
        False,
        (STACK_SUFFIXES, ARRAY_SUFFIXES, FRAME_FOLDER),
    ),
    "images": Medium(
        "phow",
        (IMAGE_SUFFIXES,),
        ("max_height", "images"),
        "mixed bit depths",
        False,
        (VOLUME_SUFFIXES, ARRAY_SUFFIXES),
    ),
    "descriptors": Medium("descriptors", (ARRAY_SUFFIXES,), ("packed_bits", "grids"), is_sequence=False),
    "video": Medium("video", (VIDEO_SUFFIXES, FRAME_FOLDER), ("max_height", "images"), "mixed frame rates"),
    "audio": Medium("audio", (AUDIO_SUFFIXES,), (), "mixed sampling rates"),
    "series": Medium("series", ((*TEXT_SUFFIXES, ".arff", ".ts"), ARRAY_SUFFIXES)),
    "skeletons": Medium("skeleton", (TEXT_SUFFIXES, ARRAY_SUFFIXES)),
    "depth": Medium(
        "dcsf",
        ((".bin",), ARRAY_SUFFIXES, FRAME_FOLDER, VIDEO_SUFFIXES),
        ("max_depth", "frames_axis"),
        "mixed frame sizes (if the frames are on another axis, set 'frames_axis')",
    ),
}
PICTURE_MEDIA = ("images", "volumes")
"""Their samples may be made of several files, or be regions of one."""
PIXEL_MEDIA = tuple(name for name, medium in MEDIA.items() if "images" in medium.options)
"""The range of their values is learned from the training samples."""


def reader_name(medium: str) -> str:
    return f"evoweight.data.media.{medium}"


def reader_of(medium: str) -> ModuleType:
    return import_module(reader_name(medium))


def suffixes_of(media: Collection[str] = MEDIA) -> set[str]:
    return {suffix for name in media for suffixes in MEDIA[name].formats for suffix in suffixes} - {"/"}


def suffix_of(path: Path) -> str:
    """A packed file has the suffix of what it holds, and a field of a Zarr plate that of the plate."""
    suffix, inner = path.suffix.lower(), Path(path.stem).suffix.lower()
    if suffix in PACKED_SUFFIXES and inner in (*TEXT_SUFFIXES, ".nii"):
        return inner
    return ".zarr" if not suffix and ".zarr/" in path.as_posix().lower() else suffix


def is_dicom(path: Path) -> bool:
    """Scanners name their files by a number or an id, without a suffix. Only the content tells then."""
    if (suffix := path.suffix.lower()) in DICOM_SUFFIXES:
        return not path.name.startswith(".")
    if suffix[1:].isalpha() or path.name.upper() == "DICOMDIR":
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"
    return False


def rare_image_suffixes(among: set[str]) -> set[str]:
    """The suffixes `among` these that no medium lists, and that Pillow reads as pictures."""
    if not (unknown := among - suffixes_of() - {"", ".db", ".ini", ".json", ".xml", ".md", ".pdf"}):
        return set()
    import PIL.Image  # Its list of formats is slow to make.

    formats = PIL.Image.registered_extensions()
    return {
        suffix
        for suffix in unknown
        if formats.get(suffix) in PIL.Image.OPEN and formats[suffix] not in NO_PICTURES
    }


def medium_of(sample: Path | Excerpt) -> str:
    """By its suffix and, where several media share that, by its content."""
    excerpt, claimed = Excerpt.of(sample), sample
    suffix = "/" if (suffix := suffix_of(excerpt.path)) != ".zarr" and excerpt.path.is_dir() else suffix
    if excerpt.slices or (excerpt.row is not None and excerpt.array is None):
        return "volumes" if excerpt.slices else "series"
    if excerpt.stains or excerpt.array is not None or excerpt.scene is not None:
        first, others = "images", ["volumes"]
    else:
        first, *others = [n for n, m in MEDIA.items() if any(suffix in f for f in m.formats)] or ["images"]
        borrowers = [n for n, m in MEDIA.items() if any(suffix in f for f in m.borrowed)]
        others, claimed = [*borrowers, *others] if suffix == "/" else [*others, *borrowers], excerpt.path
    for name in others:
        with suppress(InputError, OSError):  # The check of the file will say what is wrong with it.
            if reader_of(name).claims(claimed):
                return name
    return first

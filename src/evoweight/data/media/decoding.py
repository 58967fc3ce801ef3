"""Opens an image file of any format. Ordinary formats are told apart by their content."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import PIL.Image

from evoweight.data.media.formats import microscopes, ome_zarr, pictures, scanners, slides, stacks, tiff
from evoweight.data.media.kinds import ARRAY_SUFFIXES, SCENE_SUFFIXES, SLIDE_SUFFIXES, is_dicom, suffix_of
from evoweight.data.media.planes import Plane, Scan
from evoweight.support.errors import InputError

_BY_SUFFIX: dict[str, Callable[[Path, int], Scan]] = {
    **dict.fromkeys(SLIDE_SUFFIXES, slides.slide_scan),
    **dict.fromkeys(ARRAY_SUFFIXES, stacks.array_scan),
    ".czi": microscopes.czi_scan,
    ".nd2": microscopes.nd2_scan,
    ".lif": microscopes.lif_scan,
    ".zarr": ome_zarr.zarr_scan,
    ".nii": lambda path, _: Scan.of(scanners.nifti_planes(path)),
    ".nrrd": lambda path, _: Scan.of(scanners.nrrd_planes(path)),
}
_SCENES = dict(
    zip(
        SCENE_SUFFIXES,
        (microscopes.czi_scenes, microscopes.nd2_scenes, microscopes.lif_scenes, ome_zarr.zarr_scenes),
        strict=True,
    )
)


def decode(path: str | PathLike[str]) -> list[Plane]:
    return open_scan(Path(path)).whole()


def open_scan(path: Path, scene: int | None = None, level: int = 0) -> Scan:
    """`level` is the one that will be read. Whatever the decoder raises is bad input."""
    if scene is None and (scenes := scenes_in(path)) > 1:
        raise InputError(
            f"it holds {scenes} images. Give its folder, or a sheet, which makes a sample of each."
        )
    with _decoding(suffix := suffix_of(path)):
        scan = _BY_SUFFIX[suffix](path, scene or 0) if suffix in _BY_SUFFIX else _by_content(path, level)
    if level >= len(scan.sizes):
        raise InputError(f"'level' is {level}, counted from 0, but it has {len(scan.sizes)} level(s)")
    return scan._replace(read=_decoding(suffix)(scan.read))


def series_scan(files: Sequence[Path]) -> Scan:
    from evoweight.data.media.formats import dicom  # Slow to import.

    with _decoding():
        return Scan.of(dicom.series_planes(files))


def scenes_in(path: Path) -> int:
    with _decoding(suffix := suffix_of(path)):
        return _SCENES[suffix](path) if suffix in _SCENES else 1


@contextmanager
def _decoding(suffix: str = "") -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"it is past the limits of a picture. Save it as a tiled TIFF. ({error})") from None
    except Exception as error:  # Decoders raise anything from OSError to SyntaxError on a damaged file.
        if suffix in (*SCENE_SUFFIXES, *SLIDE_SUFFIXES):
            raise InputError(
                f"cannot be read as {suffix[1:].upper()} ({error}). If it is whole, export it as OME-TIFF."
            ) from None
        raise InputError(f"cannot be read as an image ({error})") from None


def _by_content(path: Path, level: int) -> Scan:
    if path.is_dir():
        if not (files := sorted(filter(is_dicom, path.iterdir()))):
            raise InputError("it is a folder that holds no DICOM series")
        return series_scan(files)
    with path.open("rb") as file:
        header = file.read(132)
        file.seek(0)
        if header[128:] == b"DICM":
            from evoweight.data.media.formats import dicom  # Slow to import.

            return Scan.of(dicom.dicom_planes(file))
        if header.startswith(tiff.SIGNATURES):
            return tiff.tiff_scan(path, level)
        return Scan.of(pictures.picture_planes(file, header))

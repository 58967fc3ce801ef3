"""Cells in fields, volumes, and maps of slides, each with the defaults."""

import sys
from collections.abc import Iterator
from pathlib import Path

import imagecodecs
import numpy as np
import pandas as pd
import tifffile
from PIL import Image

from benchmarks.common import Folders, Row, at_most, duration, samples_of, verdict
from benchmarks.processes import COMMAND, fit_with, fitted, python_seconds, python_usage, scores_of
from evoweight.data.splits import Splits

_TILE, _SLIDE_SIDE = 200, 50_000
_TISSUE_SIDES = (20, 28, 40, 56)
"""In tiles. Each square has twice the tissue of the one before."""


def cells_in_fields(folders: Folders) -> Iterator[Row]:
    out = fit_with(folders, "rbc_fields", folders.data / "rbc_fields.csv")
    splits, best = (
        Splits.read(out / "data/derived/rbc_fields/splits.json"),
        scores_of(out, "macro_f1")["best"],
    )
    groups = len({group for side in ("train", "test") for group in splits.rows("0", side).groups})
    what = f"red blood cells as boxes in {groups} fields: macro-F1"
    yield Row(what, f"{100 * best:.1f}", "", "", "69", verdict(best >= 0.69))


def volumes(folders: Folders) -> Iterator[Row]:
    best = scores_of(fit_with(folders, "vessels", folders.data / "medmnist/vesselmnist3d.npz"), "auc")["best"]
    what, peer = "aneurysms (VesselMNIST3D): AUC", "its authors' 3-D ResNet-18: 0.874"
    yield Row(what, f"{best:.3f}", peer, "", "0.93", verdict(best >= 0.93))


def _textures(folders: Folders, by_scale: bool = True) -> tuple[Path, list[np.ndarray], np.ndarray]:
    """A model of KTH-TIPS, and its whole test images with their labels."""
    name, keys = ("textures", ()) if by_scale else ("textures-at-random", ("independent=true",))
    out = fit_with(folders, name, folders.data / "kth_tips", "split.train_fraction=0.5", *keys)
    test = Splits.read(out / "data/derived/kth_tips/splits.json").rows("0", "test")
    images = [np.asarray(Image.open(folders.data / "kth_tips" / name).convert("L")) for name in test.samples]
    whole = [at for at, image in enumerate(images) if image.shape == (_TILE, _TILE)]
    return out / "reports/models/kth_tips/best.h5", [images[at] for at in whole], test.labels[whole]


def _mapped(model: Path, slide: Path, side: int) -> tuple[pd.DataFrame, float, float]:
    """The tiles' table, the processor time, and the peak memory in GB."""
    used = python_usage(COMMAND, "predict", model, slide, f"--tiles={side}", "--maps", slide.parent / "maps")
    peak = used.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    return pd.read_csv(slide.parent / f"maps/{slide.stem}.tiles.csv"), used.ru_utime + used.ru_stime, peak


def mosaic(folders: Folders) -> Iterator[Row]:
    """The set's usual split is a random half. By default, `fit` keeps whole magnifications for testing."""
    yield from _mosaic(folders, False, "test textures")
    yield from _mosaic(folders, True, "test textures at magnifications that training lacked")


def _mosaic(folders: Folders, by_scale: bool, of_what: str) -> Iterator[Row]:
    model, images, labels = _textures(folders, by_scale)
    side = int(len(images) ** 0.5)
    grid = np.random.default_rng(0).permutation(len(images))[: side**2].reshape(side, side)
    Image.fromarray(np.block([[images[at] for at in row] for row in grid])).save(
        file := folders.out / "mosaic.png"
    )
    for tile, target in ((_TILE, "95%"), (_TILE // 2, "")):
        tiles = _mapped(model, file, tile)[0]
        # A tile that is taken for blank counts as wrong.
        right = np.sum(tiles.label == labels[grid[tiles.y // _TILE, tiles.x // _TILE]])
        share = right / (count := (side * _TILE // tile) ** 2)
        what = f"a mosaic of {of_what}, in {count} tiles of {tile} pixels: right"
        yield Row(what, f"{share:.1%}", "", "", target, verdict(share >= 0.95) if target else "")


def huge_slide(folders: Folders) -> Iterator[Row]:
    model, images, _ = _textures(folders)
    counts, seconds, peaks = [], [], []
    for side in _TISSUE_SIDES:
        _write_slide(slide := folders.out / "slide.tif", images, side)
        tiles, took, peak = _mapped(model, slide, _TILE)
        counts, seconds, peaks = [*counts, len(tiles)], [*seconds, took], [*peaks, peak]
        yield Row(
            f"a slide of 50,000 x 50,000 pixels, with {len(tiles)} tiles of tissue", duration(took), "", ""
        )
    yield Row("its peak memory", f"{max(peaks):.2f} GB", "", "", "2 GB", verdict(max(peaks) < 2))
    early, late = (np.ptp(seconds[at]) / np.ptp(counts[at]) for at in (slice(3), slice(2, None)))
    what, ratio = "a further tile, with much tissue against little", late / early
    yield Row(what, duration(late), duration(early), f"{ratio:.2f}", "1.2", verdict(ratio <= 1.2))


def slide_against_files(folders: Folders) -> Iterator[Row]:
    """The model is that of the aerial images, and every second one of them makes the tissue."""
    out = fitted(folders.data / "uc_merced.csv", folders.out)[0]
    model, slide, files = (
        out / "reports/models/uc_merced/best.h5",
        folders.out / "aerial.tif",
        folders.out / "tiles",
    )
    pictures = (Image.open(each.path).convert("RGB") for each in samples_of(folders, "uc_merced")[::2])
    tiles = np.array([np.asarray(each) for each in pictures if each.size == (256, 256)][:1024])
    pixels = tiles.reshape(32, 32, 256, 256, 3).swapaxes(1, 2).reshape(8192, 8192, 3)
    with tifffile.TiffWriter(slide) as file:
        for factor in (1, 4, 16):
            level = {"subifds": 2} if factor == 1 else {"subfiletype": 1}
            file.write(pixels[::factor, ::factor], tile=(256, 256), compression="jpeg", **level)
    table, of_slide, _ = _mapped(model, slide, 256)
    files.mkdir(exist_ok=True)
    for x, y in zip(table.x, table.y, strict=True):
        Image.fromarray(pixels[y : y + 256, x : x + 256]).save(files / f"{x}-{y}.jpg", quality=95)
    of_files = python_seconds(COMMAND, "predict", model, files)
    yield at_most(
        f"mapping a slide of {len(table)} tiles, against predicting them as files", of_slide, of_files, 1
    )


def _write_slide(path: Path, images: list[np.ndarray], side: int) -> None:
    """A pyramid of JPEG tiles, with a square of `side` textures on white glass."""
    rows = np.random.default_rng(0).integers(len(images), size=(side, side))
    tissue, stored = Image.fromarray(np.block([[images[at] for at in row] for row in rows])), 2 * _TILE
    glass = imagecodecs.jpeg8_encode(np.full((stored, stored), 245, np.uint8))

    def tiles(pixels: np.ndarray, count: int) -> Iterator[bytes]:
        for row, column in np.ndindex(count, count):
            part = pixels[row * stored : (row + 1) * stored, column * stored : (column + 1) * stored]
            padding = [(0, stored - length) for length in part.shape]
            yield (
                imagecodecs.jpeg8_encode(np.pad(part, padding, constant_values=245), 95)
                if part.size
                else glass
            )

    with tifffile.TiffWriter(path, bigtiff=True) as file:
        for factor in (1, 4, 16):
            length, level = _SLIDE_SIDE // factor, {"subifds": 2} if factor == 1 else {"subfiletype": 1}
            parts = tiles(np.asarray(tissue.reduce(factor)), -(-length // stored))
            file.write(
                parts, shape=(length, length), dtype="u1", tile=(stored, stored), compression="jpeg", **level
            )

"""Heat maps of new images, as `evoweight predict` writes them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import xxhash
from PIL import ImageDraw, PngImagePlugin

from evoweight.methods.heat_maps import HeatMap, heat_map
from evoweight.methods.model import Model
from evoweight.report.pictures import overlay, scale_of
from evoweight.support.errors import InputError
from evoweight.support.full_disk import is_full_disk
from evoweight.support.set_aside import SetAside
from evoweight.support.storage import replacing
from evoweight.support.threads import thread_map, usable_threads

_LEAST_WIDTH, _CAPTION_HEIGHT, _BAR_WIDTH = 256, 36, 120


def write_heat_maps(
    model: Model, names: Sequence[str], samples: Sequence[Any], answers: Iterable[Any], folder: Path
) -> bool:
    """For each sample, write a picture and the map's values. Returns whether the maps are exact."""
    stems = [re.sub(r"[^\w.+-]+", "_", Path(name).name) for name in names]
    times, is_exact = Counter(stem.casefold() for stem in stems), True
    stems = [stem if times[stem.casefold()] == 1 else f"{row}-{stem}" for row, stem in enumerate(stems, 1)]
    pairs = [[folder / f"{stem}.heat.{end}" for end in ("png", "tif")] for stem in stems]
    SetAside(folder).move(
        file for pair in pairs for file in pair if os.path.lexists(file) and not _is_own(file)
    )
    maps = thread_map(
        lambda pair: heat_map(model, *pair), zip(samples, answers, strict=True), usable_threads(model.n_jobs)
    )
    for pair, drawn in zip(pairs, maps, strict=True):
        images = _picture(drawn), PIL.Image.fromarray(drawn.values.astype(np.float32))
        try:
            for file, image in zip(pair, images, strict=True):
                with replacing(file) as scratch:
                    scratch.write_bytes(_signed(image, file.suffix))
        except OSError as error:
            if is_full_disk(error):
                raise
            raise InputError(f"--heat-maps {folder}: cannot be written ({error.strerror})") from None
        is_exact &= drawn.is_exact
    return is_exact


def _signed(image: PIL.Image.Image, suffix: str) -> bytes:
    """The file's bytes. They hold a digest of the pixels, so that a later run can tell an edited file."""
    signature, content = f"evoweight {xxhash.xxh3_128_hexdigest(image.tobytes())}", BytesIO()
    if suffix == ".png":
        (texts := PngImagePlugin.PngInfo()).add_text("Software", signature)
        image.save(content, "PNG", pnginfo=texts)
    else:
        image.save(content, "TIFF", software=signature)
    return content.getvalue()


def _is_own(file: Path) -> bool:
    # Pillow raises errors of many types for a damaged file.
    with suppress(Exception):
        if b"evoweight " in (content := file.read_bytes()):
            with PIL.Image.open(file, formats=("PNG", "TIFF")) as image:
                return content == _signed(PIL.Image.fromarray(np.asarray(image)), file.suffix)
    return False


def _picture(drawn: HeatMap) -> PIL.Image.Image:
    whole, scale = PIL.Image.fromarray(np.round(255 * drawn.pixels).astype(np.uint8)), scale_of([drawn])
    width, height = (round(side * max(1, _LEAST_WIDTH / whole.width)) for side in whole.size)
    whole, steps = whole.resize((width, height)), np.linspace(-scale, scale, _BAR_WIDTH)[None] / _BAR_WIDTH
    panels = {
        (width + 4, 0): drawn._replace(pixels=np.asarray(whole) / 255),
        (50, height + 21): drawn._replace(pixels=np.ones((10, _BAR_WIDTH)), values=steps),
    }
    picture = PIL.Image.new("RGB", (2 * width + 4, height + _CAPTION_HEIGHT), "white")
    picture.paste(whole)
    for corner, panel in panels.items():
        picture.paste(PIL.Image.fromarray(np.round(255 * overlay(panel, scale)).astype(np.uint8)), corner)
    pen, how = ImageDraw.Draw(picture), "exact sums" if drawn.is_exact else "an approximation"
    pen.text((3, height + 3), f"Orange speaks for {drawn.label}, blue against ({how})", "black")
    pen.text((3, height + 20), f"{-scale:+g}", "black")
    pen.text(
        (55 + _BAR_WIDTH, height + 20),
        f"{scale:+g} in the score, if all of the image were like that",
        "black",
    )
    return picture

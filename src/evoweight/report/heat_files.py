"""Heat maps of new images, as `evoweight predict` writes them."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from PIL import ImageDraw

from evoweight.methods.heat_maps import HeatMap, heat_map
from evoweight.methods.model import Model
from evoweight.report.pictures import overlay
from evoweight.support.errors import InputError
from evoweight.support.threads import thread_map, usable_threads

_LEAST_WIDTH, _CAPTION_HEIGHT = 256, 20


def write_heat_maps(model: Model, names: Sequence[str], samples: Sequence[Any], folder: Path) -> bool:
    """For each sample, write a picture and the map's values. Returns whether the maps are exact."""
    stems = [re.sub(r"[^\w.+-]+", "_", Path(name).name) for name in names]
    times, is_exact = Counter(stem.casefold() for stem in stems), True
    maps = thread_map(lambda sample: heat_map(model, sample), samples, usable_threads(model.n_jobs))
    for row, (stem, drawn) in enumerate(zip(stems, maps, strict=True), 1):
        start = folder / (stem if times[stem.casefold()] == 1 else f"{row}-{stem}")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _picture(drawn).save(f"{start}.heat.png")
            PIL.Image.fromarray(drawn.values.astype(np.float32)).save(f"{start}.heat.tif")
        except OSError as error:
            raise InputError(f"--heat-maps {folder}: cannot be written ({error.strerror})") from None
        is_exact &= drawn.is_exact
    return is_exact


def _picture(drawn: HeatMap) -> PIL.Image.Image:
    panels = [
        PIL.Image.fromarray(np.round(255 * own).astype(np.uint8)) for own in (drawn.pixels, overlay(drawn))
    ]
    width, height = (round(side * max(1, _LEAST_WIDTH / panels[0].width)) for side in panels[0].size)
    picture = PIL.Image.new("RGB", (2 * width + 4, height + _CAPTION_HEIGHT), "white")
    for at, panel in enumerate(panels):
        picture.paste(panel.resize((width, height)), (at * (width + 4), 0))
    how = "exact sums" if drawn.is_exact else "an approximation"
    ImageDraw.Draw(picture).text(
        (3, height + 3), f"Orange speaks for {drawn.label}, blue against ({how})", "black"
    )
    return picture

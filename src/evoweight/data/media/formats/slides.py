"""The files of slide scanners, through OpenSlide."""

from pathlib import Path

import numpy as np
import PIL.Image

from evoweight.data.media.planes import Plane, Scan, refuse_huge
from evoweight.support.extras import from_extra


def slide_scan(path: Path, scene: int) -> Scan:
    with from_extra("slides", "a slide"):
        import openslide

    slide = openslide.OpenSlide(path)
    spacing = (0.0, *(float(slide.properties.get(f"openslide.mpp-{axis}", 0)) for axis in "yx"))

    def read(level: int, rows: slice, columns: slice) -> list[Plane]:
        size, scale = (columns.stop - columns.start, rows.stop - rows.start), slide.level_downsamples[level]
        refuse_huge(size[1], size[0], 3 * size[0] * size[1])
        region = slide.read_region((round(scale * columns.start), round(scale * rows.start)), level, size)
        # What was not scanned is transparent.
        (glass := PIL.Image.new("RGB", size, "white")).paste(region, mask=region)
        return [Plane(np.asarray(glass), True, spacing=spacing)]

    return Scan([(height, width) for width, height in slide.level_dimensions], read)

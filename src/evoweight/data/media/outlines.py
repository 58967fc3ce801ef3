"""The polygons that people draw about an object or a region."""

from math import ceil, floor

import numpy as np
import PIL.Image
from PIL import ImageDraw

from evoweight.data.media.excerpt import Box, Outline
from evoweight.data.media.planes import refuse_huge


def box_about(outline: Outline) -> Box:
    xs, ys = zip(*(point for rings in outline for point in rings[0]), strict=True)
    return Box(floor(min(xs)), floor(min(ys)), ceil(max(xs)), ceil(max(ys)))


def drawn(outline: Outline, box: Box, shape: tuple[int, int] | None = None) -> np.ndarray:
    """What lies inside, within the box. `shape` shrinks that box."""
    extent = np.array([box.xmax - box.xmin, box.ymax - box.ymin])
    height, width = shape or extent[::-1].tolist()
    refuse_huge(height, width, height * width)
    inside = np.zeros((height, width), bool)
    for rings in outline:
        pen = ImageDraw.Draw(picture := PIL.Image.new("1", (width, height)))
        for at, ring in enumerate(rings):
            # Pillow counts from a pixel's centre.
            points = (np.array(ring) - box[:2]) * (width, height) / extent - 0.5
            pen.polygon(points.round().ravel().tolist(), fill=not at)
        inside |= np.asarray(picture)
    return inside

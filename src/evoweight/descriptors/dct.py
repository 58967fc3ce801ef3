"""Colour DCT patches: the low frequencies of each channel, on a grid without overlap."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.fft import dctn

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import PixelDescriptor, grey_or_rgb, with_bands

_FREQUENCIES = 8


class Dct(PixelDescriptor):
    """The orthonormal DCT of red, green and blue. Escalante et al. give only the 400 words; the rest is our
    choice.
    """

    sees_colour, effort = True, Effort(0.02)
    sentence = "DCT coefficients of {patch} x {patch} patches"
    encoding = {"words": 400, "grids": (1,), "sample_per_image": 128}

    kind: Literal["dct"] = "dct"
    patch: Annotated[int, Field(ge=2)] = 8
    """The side of a patch. A larger one keeps only its lowest 8 x 8 frequencies."""

    def patch_side(self, height: int) -> int:
        return 3 * self.patch

    def describe(self, pixels: np.ndarray) -> Described:
        """Grey counts as three channels; partial patches are left."""
        height, width = pixels.shape[:2]
        side, kept = self.patch, min(self.patch, _FREQUENCIES)
        rows, columns = height // side, width // side
        colour = with_bands(grey_or_rgb(pixels), 3)
        patches = colour[: rows * side, : columns * side].reshape(rows, side, columns, side, 3)
        patches = np.ascontiguousarray(patches.transpose(0, 2, 4, 1, 3), dtype=np.float32)
        coefficients = dctn(patches, axes=(3, 4), norm="ortho")[..., :kept, :kept]
        ys, xs = (np.indices((rows, columns)).reshape(2, -1) + 0.5) * side
        vectors = coefficients.reshape(rows * columns, 3 * kept * kept)
        return Described(vectors, np.column_stack([xs / width, ys / height]))

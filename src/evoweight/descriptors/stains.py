"""Other pictures of an image for words to be cut from: its logarithm, or one stain of a brightfield image."""

from typing import Literal

import numpy as np

from evoweight.support.errors import InputError

Picture = Literal["given", "logarithm", "haematoxylin", "eosin", "dab"]

_DARKEST = 0.05
# How much red, green and blue each stain absorbs (Ruifrok and Johnston 2001).
_ABSORPTIONS = {"haematoxylin": (0.65, 0.70, 0.29), "eosin": (0.07, 0.99, 0.11), "dab": (0.27, 0.57, 0.78)}
_UNMIXING = dict(zip(_ABSORPTIONS, np.linalg.inv([*_ABSORPTIONS.values()]).T.astype(np.float32), strict=True))


def picture_of(pixels: np.ndarray, picture: Picture) -> np.ndarray:
    """From 0 to 1. In the logarithm, a difference is a ratio, so contrast no longer depends on the light."""
    if picture == "given":
        return pixels
    if picture == "logarithm":
        return np.log(1 + pixels * np.float32(1 / _DARKEST)) * np.float32(1 / np.log1p(1 / _DARKEST))
    if pixels.shape[2:] != (3,):
        raise InputError(f"the picture '{picture}' is made from RGB images, and this is none")
    return np.exp(np.minimum(np.log(np.maximum(pixels, np.float32(_DARKEST / 5))) @ _UNMIXING[picture], 0))

"""A pretrained network, which has shown on a probe that its output is a repeatable grid."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import torch
import transformers
from llvmlite import binding

from evoweight.descriptors.network_files import folder_of
from evoweight.support.errors import InputError

# Where the probe is changed, as shares of its height and width. No two mirror each other.
_SPOTS = ((0.04, 0.32), (0.39, 0.96), (0.68, 0.11), (0.96, 0.61))
_LEAST_RANK_OF_A_SPOT = 0.8


class Network:
    def __init__(self, folder: Path, side: int, scaling: str, precision: Any) -> None:
        self._model, self._side = _model_in(folder), side
        self._mixing, self._black = _input_scale(folder, self._model.config, scaling)
        probe = self._square(np.random.default_rng(0).random((8, 8, 3), np.float32))
        hidden = self._hidden(probe)
        if not np.allclose(hidden, self._hidden(probe), rtol=1e-3, atol=1e-3):
            raise InputError("it gives other features each time that it sees the same image")
        if hidden.ndim not in (2, 3):
            raise InputError("its output is neither tokens nor a feature map")
        self._first, self._rows = self._patches_among(hidden, probe) if hidden.ndim == 2 else (0, 0)
        self._model.to(precision)

    def features(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The grid of features, as (rows, columns, features), and the pooled feature."""
        hidden = self._hidden(self._square(pixels))
        if hidden.ndim == 3:
            # Maps are square, which tells on which end their channels are.
            grid = np.moveaxis(hidden, 0, -1) if hidden.shape[1] == hidden.shape[2] else hidden
        else:
            grid = hidden[self._first : self._first + self._rows**2].reshape(self._rows, self._rows, -1)
        return grid, hidden[0] if self._first else grid.reshape(-1, grid.shape[2]).mean(axis=0)

    def _square(self, pixels: np.ndarray) -> Any:
        image = torch.from_numpy(np.atleast_3d(pixels).copy()).permute(2, 0, 1)[None]
        square = torch.nn.functional.interpolate(image, self._side, mode="bicubic", antialias=True)
        return square.expand(-1, 3, -1, -1)

    def _hidden(self, square: Any) -> np.ndarray:
        scaled = torch.einsum("nchw,cd->ndhw", square, self._mixing) + self._black[:, None, None]
        with torch.inference_mode():
            output = self._model(pixel_values=scaled.contiguous().to(self._model.device, self._model.dtype))
        return output.last_hidden_state[0].float().cpu().numpy()

    def _patches_among(self, tokens: np.ndarray, probe: Any) -> tuple[int, int]:
        """The first patch's token, and the rows of the grid. Class, register and detection tokens are none.

        A spot that is changed in the image changes the token of its own patch more than most others.
        """
        ranks, reach = [], max(1, self._side // 32)
        for spot in _SPOTS:
            top, left = (round(share * self._side) - reach for share in spot)
            changed, stripes = probe.clone(), torch.arange(2 * reach) % 4 // 2
            changed[..., top : top + 2 * reach, left : left + 2 * reach] = stripes
            moved = np.linalg.norm(self._hidden(changed) - tokens, axis=1) / np.linalg.norm(tokens, axis=1)
            ranks.append(moved.argsort().argsort() / max(1, len(tokens) - 1))
        patch = getattr(self._model.config, "patch_size", None)
        rows = min(math.isqrt(len(tokens)), self._side // patch if isinstance(patch, int) else self._side)
        places = [int(down * rows) * rows + int(across * rows) for down, across in _SPOTS]
        further = len(tokens) - rows**2
        fits = {
            first: np.mean([own[first + place] for own, place in zip(ranks, places, strict=True)])
            for first in (further, min(1, further), 0)
        }
        if rows > 2 and max(fits.values()) < _LEAST_RANK_OF_A_SPOT:
            raise InputError(f"its {len(tokens)} tokens do not form a grid over the image")
        return max(fits, key=lambda first: fits[first]), rows


def fastest_precision() -> Any:
    """Without instructions of its own, bfloat16 is several times slower."""
    if torch.cuda.is_available():
        has_own = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = binding.get_host_cpu_features()
        has_own = any(features.get(name) for name in ("avx512bf16", "amx-bf16"))
    return torch.bfloat16 if has_own else torch.float32


@cache
def network(name: str, revision: str | None, side: int, scaling: str, is_fastest: bool) -> Network:
    folder = folder_of(name, revision)
    try:
        return Network(folder, side, scaling, fastest_precision() if is_fastest else torch.float32)
    except Exception as error:  # Each architecture fails in its own way.
        raise InputError(
            f"network: '{name}' cannot describe images of 'side' {side}: {error}. "
            "facebook/dinov2-small and timm/resnet18.a1_in1k are known to work."
        ) from None


def _model_in(folder: Path) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model, loading = transformers.AutoModel.from_pretrained(
        folder,
        use_safetensors=True,
        trust_remote_code=False,
        local_files_only=True,
        dtype=torch.float32,
        output_loading_info=True,
    )
    # The library would fill these with random numbers. Only its pooling layer goes unused here.
    if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
        raise InputError(f"it lacks weights, such as {missing[0]}")
    return getattr(model, "vision_model", model).eval().to("cuda" if torch.cuda.is_available() else "cpu")


def _input_scale(folder: Path, config: Any, scaling: str) -> tuple[Any, Any]:
    """What red, green and blue each add to the network's three inputs, and those inputs for black."""
    colours = np.array([(0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255), (51, 102, 204)])
    stated = getattr(config, "pretrained_cfg", None)
    if stated or scaling == "mean-std":
        stated = stated or transformers.ImageProcessingMixin.get_image_processor_dict(folder)[0]
        mean, deviation = (stated.get(key) or stated[f"image_{key}"] for key in ("mean", "std"))
        inputs = (colours / 255 - mean) / deviation
    else:
        # Plain colours come through the processor's own resizing and cropping unchanged.
        processor = transformers.AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
        images = [PIL.Image.new("RGB", (64, 64), tuple(map(int, colour))) for colour in colours]
        given = processor(images, return_tensors="pt")["pixel_values"].numpy()
        if given.ndim != 4 or given.shape[1] != 3:
            raise InputError("it takes no plain grid of pixels")
        inputs = given[:, :, given.shape[2] // 2, given.shape[3] // 2]
    mixing = inputs[1:4] - inputs[0]
    if not np.allclose(colours[4] / 255 @ mixing + inputs[0], inputs[4], atol=0.01 * abs(mixing).max()):
        raise InputError("its processor does more to a colour than to scale it")
    return torch.tensor(mixing, dtype=torch.float32), torch.tensor(inputs[0], dtype=torch.float32)

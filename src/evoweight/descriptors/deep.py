"""Patch tokens, or the last feature map, of a pretrained network; and its pooled feature."""

import math
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from evoweight.descriptors.local import LocalDescriptors
from evoweight.descriptors.network_folder import pinned
from evoweight.descriptors.settings import DeepSettings
from evoweight.errors import InputError

_loading = Lock()


class _Network(NamedTuple):
    model: Any
    mean: torch.Tensor
    deviation: torch.Tensor


def describe(pixels: np.ndarray, settings: DeepSettings) -> LocalDescriptors:
    """One image at a time on one thread, so that its result depends on no other image and no core count."""
    with _loading:
        model, mean, deviation = _network(settings.network, settings.revision)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.inference_mode():
            image = torch.from_numpy(np.atleast_3d(pixels).copy()).permute(2, 0, 1)[None]
            square = torch.nn.functional.interpolate(image, settings.side, mode="bicubic", antialias=True)
            output = model(pixel_values=((square - mean) / deviation).to(model.device))
    except (ValueError, RuntimeError, AssertionError) as error:
        raise InputError(f"{settings.network} fails on images of 'side' {settings.side}: {error}") from None
    finally:
        torch.set_num_threads(threads)
    return _described(output)


def _described(output: Any) -> LocalDescriptors:
    hidden = output.last_hidden_state[0].cpu().numpy()
    if hidden.ndim == 3:
        # Maps are square, which tells on which end their channels are.
        grid = np.moveaxis(hidden, 0, -1) if hidden.shape[1] == hidden.shape[2] else hidden
    else:
        # Class and register tokens stand before the patches.
        side = math.isqrt(len(hidden))
        grid = hidden[-side * side :].reshape(side, side, -1)
    tokens = grid.reshape(-1, grid.shape[2])
    has_class_token = hidden.ndim == 2 and len(hidden) > len(tokens)
    pooled = hidden[0] if has_class_token else tokens.mean(axis=0)
    positions = (np.indices(grid.shape[:2]).reshape(2, -1)[::-1].T + 0.5) / len(grid)
    return LocalDescriptors(_unit(tokens).astype(np.float16), positions, _unit(pooled[None]))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


@cache
def _network(name: str, revision: str | None) -> _Network:
    if Path(name).is_absolute():
        if revision not in (None, pinned(name)["revision"]):
            raise InputError(f"{name}: its files are not those that the words were learned with")
        revision = None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # Neither a pickle nor code from the hub is ever run.
        model, loading = transformers.AutoModel.from_pretrained(
            name,
            revision=revision,
            use_safetensors=True,
            trust_remote_code=False,
            dtype=torch.float32,
            output_loading_info=True,
        )
        scaling = getattr(model.config, "pretrained_cfg", None) or _preprocessing(name, revision)
        mean, deviation = (torch.tensor(scaling[key])[:, None, None] for key in ("mean", "std"))
    except (OSError, ValueError, KeyError, ImportError) as error:
        raise InputError(f"network: '{name}' cannot be loaded as a network for images ({error})") from None
    # The library would fill these with random numbers. Only its pooling layer goes unused here.
    if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
        raise InputError(f"network: '{name}' lacks weights, such as {missing[0]}")
    model = getattr(model, "vision_model", model)
    return _Network(model.eval().to("cuda" if torch.cuda.is_available() else "cpu"), mean, deviation)


def _preprocessing(name: str, revision: str | None) -> dict[str, Any]:
    stated, _ = transformers.ImageProcessingMixin.get_image_processor_dict(name, revision=revision)
    return {"mean": stated["image_mean"], "std": stated["image_std"]}

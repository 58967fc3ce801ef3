"""Patch tokens, or the last feature map, of a pretrained network; and its pooled feature."""

import math
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import PixelDescriptor, grey_or_rgb
from evoweight.support.errors import InputError
from evoweight.support.storage import content_digest

_loading = Lock()


class Deep(PixelDescriptor):
    sees_colour, costly, baseline, needs = True, True, "pooled-svm", ("torch", "transformers")
    effort = Effort(0.02, 0.25, mb=1500)
    sentence = "local features of the pretrained network {network} at {side} x {side} pixels"
    encoding = {"words": 1000, "grids": (1, 2)}

    kind: Literal["deep"] = "deep"
    network: Annotated[str, Field(min_length=1)] = "facebook/dinov2-small"
    revision: str | None = None
    side: Annotated[int, Field(ge=32)] = 224

    def found_keys(self, example: Any) -> dict[str, Any]:
        return _pinned(self.network)

    def describe(self, pixels: np.ndarray) -> Described:
        """One image on one thread, so that its result depends on no other image and no core count."""
        import torch

        with _loading:
            model, mean, deviation = _network(self.network, self.revision)
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            with torch.inference_mode():
                image = torch.from_numpy(np.atleast_3d(grey_or_rgb(pixels)).copy()).permute(2, 0, 1)[None]
                square = torch.nn.functional.interpolate(image, self.side, mode="bicubic", antialias=True)
                output = model(pixel_values=((square - mean) / deviation).to(model.device))
        except (ValueError, RuntimeError, AssertionError) as error:
            raise InputError(f"{self.network} fails on images of 'side' {self.side}: {error}") from None
        finally:
            torch.set_num_threads(threads)
        return _described(output)


def _described(output: Any) -> Described:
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
    return Described(_unit(tokens).astype(np.float16), positions, _unit(pooled[None])[0])


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


@cache
def _network(name: str, revision: str | None) -> tuple[Any, Any, Any]:
    """The model, and the mean and the deviation of each colour."""
    import torch
    import transformers

    if Path(name).is_absolute():
        if revision not in (None, _pinned(name)["revision"]):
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
    return model.eval().to("cuda" if torch.cuda.is_available() else "cpu"), mean, deviation


def _preprocessing(name: str, revision: str | None) -> dict[str, Any]:
    from transformers import ImageProcessingMixin

    stated, _ = ImageProcessingMixin.get_image_processor_dict(name, revision=revision)
    return {"mean": stated["image_mean"], "std": stated["image_std"]}


def _pinned(network: str) -> dict[str, str]:
    """A folder's absolute path, with a digest as its revision. Nothing for a name on the hub."""
    folder = Path(network).expanduser()
    if not folder.is_dir():
        if network.startswith((".", "/", "~")):
            raise InputError(f"network: no such folder: {network}")
        return {}
    files = sorted(file for file in folder.iterdir() if file.suffix in (".json", ".safetensors"))
    if not {".json", ".safetensors"} <= {file.suffix for file in files}:
        raise InputError(f"network: {network} must hold config.json and weights as .safetensors")
    return {"network": str(folder.absolute()), "revision": content_digest(*files)}

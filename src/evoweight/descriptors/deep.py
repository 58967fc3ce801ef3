"""Patch tokens, or the last feature map, of a pretrained network; and its pooled feature."""

from threading import Lock
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from evoweight.descriptors.descriptor import Described, Effort, Shared
from evoweight.descriptors.network_files import pinned, shareable_name
from evoweight.descriptors.pixels import PixelDescriptor, grey_or_rgb

_loading = Lock()


class Deep(PixelDescriptor):
    """It takes image networks that `transformers.AutoModel` loads, which include timm's. Each descriptor is
    scaled to unit length. The pooled feature is the class token, or else the mean of the map. `pooled-svm`
    scores it beside the words.
    """

    sees_colour, costly, baseline, needs = True, True, "pooled-svm", ("torch", "transformers")
    effort, is_dense = Effort(0.02, 0.25, mb=1500), True
    sentence = "local features of the pretrained network {network} at {side} x {side} pixels"
    encoding = {"words": 1000, "grids": (1, 2)}

    kind: Literal["deep"] = "deep"
    network: Annotated[str, Field(min_length=1)] = "facebook/dinov2-small"
    """A name on the Hugging Face hub, or a folder."""
    revision: str | None = None
    """A commit or branch on the hub. By default, the commit that was fetched first on this machine."""
    side: Annotated[int, Field(ge=32)] = 224
    """Images are stretched to a square of this side."""
    scaling: Literal["processor", "mean-std"] = "processor"
    """`processor` scales colours as the network's own processor does. `mean-std` takes only its mean and
    deviation, as models of version 0.1.0 did.
    """
    precision: Literal["float32", "fastest"] = "float32"
    """`fastest` takes bfloat16 on a processor or GPU that has instructions for it. Features then differ by
    about 1% from one machine to another.
    """

    def found_keys(self, example: Any) -> dict[str, Any]:
        return pinned(self.network, self.revision)

    def without_paths(self) -> Self:
        return self.model_copy(update={"network": shareable_name(self.network, self.revision)})

    def extract(self, sample: Any, shared: Shared | None = None) -> Described:
        """An unfit network is refused first, so that no sample gets the blame."""
        self.reading()
        self._loaded()
        return super().extract(sample, shared)

    def _loaded(self) -> Any:
        from evoweight.descriptors.network import network

        with _loading:
            return network(self.network, self.revision, self.side, self.scaling, self.precision == "fastest")

    def describe(self, pixels: np.ndarray) -> Described:
        """One image on one thread, so that its result depends on no other image and no core count."""
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            grid, pooled = self._loaded().features(grey_or_rgb(pixels))
        finally:
            torch.set_num_threads(threads)
        positions = (np.indices(grid.shape[:2]).reshape(2, -1)[::-1].T + 0.5) / len(grid)
        tokens = _unit(grid.reshape(-1, grid.shape[2])).astype(np.float16)
        return Described(tokens, positions, _unit(pooled[None])[0])


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)

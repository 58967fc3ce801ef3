"""A saved model that a job applies."""

from dataclasses import dataclass
from pathlib import Path

from evoweight.data.division import Division
from evoweight.data.fingerprints import unchanged
from evoweight.methods.model import Model
from evoweight.methods.model_file import load_model
from evoweight.methods.tile_answers import for_tiles


@dataclass(frozen=True)
class SavedModel:
    path: Path
    fingerprint: str
    allow: tuple[str, ...]
    rescale: float | None
    tiles: int | None
    level: int | None

    @property
    def digest(self) -> str:
        return f"{self.fingerprint.partition(':')[2]} {self.rescale} {self.tiles} {self.level}"

    def opened(self, threads: int) -> tuple[Model, Division]:
        """As it judges single tiles."""
        with unchanged({self.path: self.fingerprint}):
            return for_tiles(
                load_model(self.path, threads, allow=self.allow, rescale=self.rescale), self.tiles, self.level
            )

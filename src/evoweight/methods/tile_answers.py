"""A model's answers for each tile of some images."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from math import prod

from evoweight.data.division import MOST_TILES, Division
from evoweight.data.media.excerpt import Excerpt
from evoweight.methods.model import Model
from evoweight.support.errors import InputError


def for_tiles(model: Model, tiles: int | None, level: int | None) -> tuple[Model, Division]:
    """The model as it judges single tiles, and the division into all of them, by default as in training."""
    if not model.takes_images:
        raise InputError("tiles: they are cut from images, and this model takes none")
    chosen = {key: value for key, value in (("tiles", tiles), ("level", level)) if value is not None}
    division = Division.parse(
        dict(Division.of_model(model.reading)) | chosen | {"tiles_per_image": MOST_TILES}
    )
    if not division.tiles:
        raise InputError(
            "tiles: this model was not trained on tiles, so give their side in pixels, such as 256"
        )
    if model.design.by_group:
        # Its probabilities hold for whole groups, but it tells unfamiliar samples one by one.
        trust = model.trust and replace(model.trust, calibration=None)
        model = replace(model, design=model.design.model_copy(update={"by_group": False}), trust=trust)
    return _at_trained_magnification(model, division.tiles), division


def _at_trained_magnification(model: Model, side: int) -> Model:
    """A smaller tile shows less than a training image did, so it is not enlarged to that image's size."""
    reading = model.reading or {}
    if not (sides := reading.get("sides")):
        return model
    least, most = (prod(shape) ** 0.5 for shape in sides)
    factor = side / min(max(side, least), most)
    channels = {name: (each.resized(factor), words) for name, (each, words) in model.channels.items()}
    division = Division.of_model(reading).model_dump(mode="json") | {"tiles": side}
    return replace(model, channels=channels, reading=reading | {"division": division})


def rows_by_image(regions: Iterable[Excerpt]) -> dict[Excerpt, list[int]]:
    rows = defaultdict(list)
    for row, region in enumerate(regions):
        rows[region.image].append(row)
    return rows

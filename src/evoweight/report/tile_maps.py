"""The map of an image's tiles: a table, a picture with a legend, and GeoJSON that QuPath opens."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from evoweight.data.media.excerpt import Box, Excerpt
from evoweight.data.tissue import tissue_of
from evoweight.evaluation.outcome import Printed
from evoweight.methods.prediction import as_csv
from evoweight.report.figures.style import save, styled
from evoweight.report.settings import Style
from evoweight.support.storage import write_text

ENDINGS = ("tiles.csv", "map.png", "tiles.geojson")
_OPACITY, _WIDTH, _LEGEND_COLUMNS = 0.55, 10, 4


class TileMap(NamedTuple):
    image: Excerpt
    side: int
    boxes: Sequence[Box]
    table: Printed
    """The columns that `predict` prints. The answers follow `sample`, `x` and `y`."""
    classes: Sequence[str]
    """All that the model knows, in order. A model of a number has none."""
    unfamiliar: np.ndarray
    """For each tile."""


def stems_of(images: Iterable[Excerpt]) -> list[str]:
    """For the names of their files. They differ even where letter case does not count."""
    stems = [re.sub(r"[^\w.+-]+", "_", image.path.stem + image.part).strip("_") for image in images]
    times = Counter(stem.casefold() for stem in stems)
    return [stem if times[stem.casefold()] == 1 else f"{row}-{stem}" for row, stem in enumerate(stems, 1)]


def write_map(drawn: TileMap, files: Sequence[Path], style: Style, threads: int) -> None:
    """`files` are in the order of `ENDINGS`."""
    table, picture, outlines = files
    write_text(table, as_csv(drawn.table))
    write_text(outlines, json.dumps({"type": "FeatureCollection", "features": _features(drawn, style)}))
    with styled(style):
        save(_figure(drawn, style, threads), [picture])


def _colours(classes: Sequence[str], style: Style) -> dict[str, tuple[float, float, float]]:
    many = colormaps["turbo"](np.linspace(0.05, 0.95, len(classes)))
    return dict(
        zip(classes, map(to_rgb, style.colours if len(classes) <= len(style.colours) else many), strict=False)
    )


def _corners(box: Box) -> list[tuple[int, int]]:
    return [
        (box.xmin, box.ymin),
        (box.xmax, box.ymin),
        (box.xmax, box.ymax),
        (box.xmin, box.ymax),
        (box.xmin, box.ymin),
    ]


def _features(drawn: TileMap, style: Style) -> list[dict[str, Any]]:
    colours, answers = _colours(drawn.classes, style), drawn.table[3][1]
    measured = {
        header: column.astype(float) for header, column in drawn.table[3:] if column.dtype.kind in "bf"
    }
    features = []
    for row, box in enumerate(drawn.boxes):
        properties: dict[str, Any] = {
            "objectType": "tile",
            "measurements": {h: round(of[row], 4) for h, of in measured.items()},
        }
        if drawn.classes:
            colour = [round(255 * part) for part in colours[answers[row]]]
            properties["classification"] = {"name": str(answers[row]), "color": colour}
        geometry = {"type": "Polygon", "coordinates": [_corners(box)]}
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    return features


def _figure(drawn: TileMap, style: Style, threads: int) -> Figure:
    (_, area, overview), answers = tissue_of(drawn.image, drawn.side, threads), drawn.table[3][1]
    shape = np.clip((area.ymax - area.ymin) / (area.xmax - area.xmin), 0.2, 2)
    figure = Figure((_WIDTH, shape * _WIDTH / 2 + 1 + 0.2 * (len(drawn.classes) // _LEGEND_COLUMNS)))
    plain, painted = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, pixels in ((plain, overview), (painted, 90 + 0.65 * overview.mean(axis=2))):
        axes.imshow(pixels, "gray", vmin=0, vmax=255, extent=(area.xmin, area.xmax, area.ymax, area.ymin))
        axes.set_xlabel("x, in pixels")
    plain.set(title=drawn.image.path.name + drawn.image.part, ylabel="y, in pixels")
    painted.set_title(f"{len(answers):,} tiles of {drawn.side} pixels. Blank ones have no colour.")
    keys = dict[str, Patch]()
    if drawn.classes:
        colours, counts = _colours(drawn.classes, style), Counter(answers)
        faces: Any = [colours[answer] for answer in answers]
        keys |= {
            f"{name}: {counts[name] / len(answers):.0%}": Patch(color=colours[name], alpha=_OPACITY)
            for name in drawn.classes
        }
    else:
        scale = ScalarMappable(Normalize(answers.min(), answers.max()), "viridis")
        faces = scale.to_rgba(answers)
        figure.colorbar(scale, ax=[plain, painted], label="predicted value", shrink=0.7, alpha=_OPACITY)
    tiles = PolyCollection(
        list(map(_corners, drawn.boxes)), facecolors=faces, linewidths=0, antialiaseds=False
    )
    tiles.set_alpha(_OPACITY)
    painted.add_collection(tiles, autolim=False)
    if odd := [_corners(box) for box in compress(drawn.boxes, drawn.unfamiliar)]:
        hatched: dict[str, Any] = {"facecolor": "none", "hatch": "///", "linewidth": 0, "hatchcolor": "black"}
        painted.add_collection(PolyCollection(odd, **hatched), autolim=False)
        keys[f"unlike the training samples: {len(odd) / len(answers):.0%}"] = Patch(**hatched)
    if keys:
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=_LEGEND_COLUMNS)
    return figure

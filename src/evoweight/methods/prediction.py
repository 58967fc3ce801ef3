"""What `evoweight predict` prints: a row of CSV for each sample, or for each group."""

import csv
import io
from collections.abc import Sequence

import numpy as np

from evoweight.data.media.excerpt import Box, Excerpt
from evoweight.data.units import numbered_units
from evoweight.evaluation.bags import means_by
from evoweight.evaluation.outcome import Printed
from evoweight.methods.familiarity import SHARE_FLAGGED
from evoweight.methods.judging import Judged
from evoweight.methods.model import Model
from evoweight.methods.new_inputs import Inputs, warn
from evoweight.methods.tile_answers import rows_by_image
from evoweight.support.csv_text import escape
from evoweight.support.errors import some


def answers(model: Model, inputs: Inputs, judged: Judged, probabilities: bool) -> Printed:
    """The scores, or else the probabilities and whether each row is unfamiliar."""
    calibration, outcome = model.trust and model.trust.calibration, model.outcome
    answer, *details = outcome.printed(judged.scores, model.classes_, calibration, probabilities)
    noun, names, of_groups = _naming(model, inputs, judged)
    if model.trust and judged.unfamiliar is not None:
        _warn_of_unfamiliar(noun, names, judged.unfamiliar, model.trust.familiarity.has_bar)
    if probabilities and outcome.has_classes and not outcome.is_ordered:
        likeliest = outcome.decoded(model.known_trust().calibration(judged.scores), model.classes_)
        if unlikely := np.sum(answer[1] != likeliest):
            warn(
                f"for {unlikely} {noun}(s), the label is not the likeliest class. Labels weigh all classes "
                "alike, so that rare ones are found, while probabilities follow the frequencies in training"
            )
    flags = [("unfamiliar", judged.unfamiliar)] * probabilities
    others = [*flags, *details] if outcome.has_classes else [*details, *flags]
    return [(noun, np.array(names)), answer, *others, *of_groups]


def of_tiles(table: Printed, tiles: Sequence[Excerpt]) -> Printed:
    """A tile is named by its image and its top left corner."""
    x, y, *_ = np.array([tile.box for tile in tiles]).T
    return [("sample", np.array([str(tile.image) for tile in tiles])), ("x", x), ("y", y), *table[1:]]


def of_objects(table: Printed, objects: Sequence[Excerpt]) -> Printed:
    """With the columns that join each row to the user's own sheet."""
    cells: dict[str, list] = {"image": [str(each.image) for each in objects]}
    if any(each.object for each in objects):
        cells["object"] = [each.object or "" for each in objects]
    elif all(each.box for each in objects):
        cells |= {edge: [getattr(each.box, edge) for each in objects] for edge in Box._fields}
    return [*table, *((header, np.array(column)) for header, column in cells.items())]


def counts_by_image(model: Model, regions: Sequence[Excerpt], decoded: np.ndarray) -> Printed:
    """How many samples of each image have each class; or for a number, their mean."""
    rows = rows_by_image(regions)
    columns = [(name, [np.sum(decoded[at] == name) for at in rows.values()]) for name in model.shown_classes]
    columns = columns or [("mean", [decoded[at].mean() for at in rows.values()])]
    totals = [("image", list(map(str, rows))), ("samples", list(map(len, rows.values())))]
    return [(header, np.array(column)) for header, column in (*totals, *columns)]


def as_csv(table: Printed) -> str:
    headers, columns = zip(*table, strict=True)
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows([map(escape, headers), *zip(*map(_cells, columns), strict=True)])
    return text.getvalue()


def _naming(model: Model, inputs: Inputs, judged: Judged) -> tuple[str, list[str], Printed]:
    """What a row is, the rows' names, and the last columns, which are about groups."""
    if inputs.groups is None:
        return "sample", inputs.names, []
    units, firsts = numbered_units(inputs.groups)
    if judged.deciding is None:
        pooled = model.outcome.decoded(means_by(units, judged.scores), model.classes_)[units]
        header = "group_label" if model.outcome.has_classes else "group_value"
        return "sample", inputs.names, [("group", np.array(inputs.groups)), (header, pooled)]
    deciding = np.array(["; ".join(inputs.names[row] for row in rows) for rows in judged.deciding])
    return (
        "group",
        [inputs.groups[row] for row in firsts],
        [("samples", np.bincount(units)), ("deciding", deciding)],
    )


def _cells(column: np.ndarray) -> list:
    if column.dtype == bool:
        return np.where(column, "true", "false").tolist()
    return [escape(cell) if isinstance(cell, str) else cell for cell in column.tolist()]


def _warn_of_unfamiliar(noun: str, names: Sequence[str], unfamiliar: np.ndarray, has_bar: bool) -> None:
    if flagged := [name for name, flag in zip(names, unfamiliar, strict=True) if flag]:
        warn(
            f"{len(flagged)} of {len(names)} {noun}(s) are unfamiliar, where up to {SHARE_FLAGGED:.1%} "
            "of ordinary ones are. They are unlike the training samples, so their labels cannot be trusted: "
            f"{some(flagged)}"
        )
    elif not has_bar:
        warn("the model had too few training samples or groups to tell which samples are unfamiliar")

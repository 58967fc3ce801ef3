"""Join the shards of one image, and write its table, its picture and its GeoJSON."""

from dataclasses import replace

import numpy as np

from evoweight.data.media.excerpt import Box
from evoweight.methods.judging import Judged
from evoweight.methods.new_inputs import Inputs
from evoweight.methods.prediction import answers, of_tiles
from evoweight.report.settings import Style
from evoweight.report.tile_maps import TileMap, write_map
from evoweight.support.formats import TILE_SCORES
from evoweight.workflow.ownership import write_record
from evoweight.workflow.results_folder import ResultsFolder
from evoweight.workflow.saved_model import SavedModel
from evoweight.workflow.step import Samples, Step


def main(step: Step, saved: SavedModel, image: Samples, style: Style) -> None:
    (model, division), (whole,) = saved.opened(step.threads), image.sources.values()
    corners, scores, unfamiliar = (
        np.concatenate([TILE_SCORES.read_state(file, name) for file in step.inputs["shards"]])
        for name in ("boxes", "scores", "unfamiliar")
    )
    boxes = [Box(*box) for box in corners.tolist()]
    tiles = [replace(whole, box=box) for box in boxes]
    has_probabilities = bool(model.trust and model.trust.calibration)
    table = answers(
        model, Inputs(list(map(str, tiles)), tiles), Judged(scores, unfamiliar, {}), has_probabilities
    )
    drawn = TileMap(
        whole, division.tiles or 0, boxes, of_tiles(table, tiles), model.shown_classes, unfamiliar
    )
    with image.unchanged(), ResultsFolder(step.root).replacing(step.output, step.output_files):
        write_map(drawn, step.outputs["map"], style, step.threads)
        write_record(step.output, step.output_files, step.provenance(), {})

"""Score a shard of one image's tiles with a saved model."""

import numpy as np

from evoweight.methods.new_inputs import checked
from evoweight.support.formats import TILE_SCORES
from evoweight.workflow.saved_model import SavedModel
from evoweight.workflow.step import Samples, Step


def main(step: Step, saved: SavedModel, tiles: Samples) -> None:
    model, regions = saved.opened(step.threads)[0], list(tiles.sources.values())
    with tiles.unchanged():
        checked(model, tiles.sources)
        judged = model.judged(regions)
    boxes = np.array([region.box for region in regions])
    TILE_SCORES.write_states(
        step.output, step.provenance(), boxes=boxes, scores=judged.scores, unfamiliar=judged.flags
    )

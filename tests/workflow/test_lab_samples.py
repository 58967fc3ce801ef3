"""One study of cells in fields, slides and volumes, and what its models then do."""

import json
import shutil
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from commands import evoweight, predicted_csv, snakemake, table
from lab_data import SIDE, write_fields, write_slide, write_slides, write_volumes
from PIL import Image
from studies import made_once, rules_run

from evoweight import load_model
from evoweight.methods.tile_answers import for_tiles

AUTO = {"features": ["auto"], "split": {"train_fraction": 0.6}}
STUDY = {
    "datasets": {
        "cells": AUTO | {"path": "cells.csv"},
        "slides": AUTO | {"path": "slides", "tiles": SIDE, "unit": "group"},
        "volumes": {"features": ["auto"], "path": "volumes.npz"},
    },
    "search": {"best": {"evaluations": 10}},
    "report": {"formats": ["png"], "dpi": 50, "permutations": 50},
}
MOSAIC = [["fine", "", "coarse"], ["coarse", "coarse", "fine"]]
TILES = [(SIDE * x, SIDE * y, label) for y, row in enumerate(MOSAIC) for x, label in enumerate(row) if label]


def run_study(folder):
    write_fields(folder, 10).to_csv(folder / "cells.csv", index=False)
    write_slides(folder / "slides", 20)
    write_volumes(folder / "volumes.npz", 30)
    write_slide(folder / "new/mosaic.png", MOSAIC, 99)
    result = snakemake(folder, config=STUDY)
    assert result.returncode == 0, result.stdout


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return shutil.copytree(
        made_once(tmp_path_factory, "lab", run_study), tmp_path_factory.mktemp("copy") / "lab"
    )


def predicted(study, dataset, *arguments):
    return pd.read_csv(StringIO(predicted_csv(study, f"reports/models/{dataset}/best.h5", *arguments)))


def places_and_labels(tiles):
    return list(tiles[["x", "y", "label"]].itertuples(index=False))


def test_all_are_learned_and_the_stains_keep_their_names(study):
    assert table(study, "scores").query("method == 'best'").macro_f1.tolist() == [1, 1, 1]
    assert "GFP" in load_model(study / "reports/models/cells/best.h5").formula_
    assert "GFP" in (study / "reports/report.html").read_text()


def test_predict_gives_a_row_an_object_and_counts_by_image(study):
    cells = write_fields(study, 2, seed=1)
    cells[["path_GFP", "path_DAPI", "mask"]].drop_duplicates().to_csv(study / "new.csv", index=False)
    rows = predicted(study, "cells", "new.csv", "--counts", "counts.csv")
    assert rows[["object", "label"]].equals(cells[["object", "label"]])
    assert pd.read_csv(study / "counts.csv")[["samples", "coarse", "fine"]].values.tolist() == [[6, 3, 3]] * 2
    cells.to_csv(study / "labelled.csv", index=False)
    result = evoweight(
        study,
        "evaluate",
        "reports/models/cells/best.h5",
        "labelled.csv",
        "--out=of-cells",
        "--set=report={formats: [png], dpi: 50}",
    )
    assert result.returncode == 0, result.stdout
    assert table(study / "of-cells", "scores").query("method == 'best'").macro_f1.tolist() == [1]


def test_a_model_of_slides_answers_by_slide_from_a_zip(study):
    shutil.make_archive(study / "coarse", "zip", study / "slides/coarse")
    rows = predicted(study, "slides", "coarse.zip")
    assert rows[["label", "samples"]].values.tolist() == [["coarse", 3]] * 10


def test_volumes_are_predicted(study):
    assert predicted(study, "volumes", "volumes.npz").label.tolist() == [0, 1] * 15


def test_a_map_is_a_table_a_picture_and_outlines(study):
    printed = predicted(study, "slides", "new/mosaic.png", "--maps", "maps")
    assert list(printed)[:4] == ["sample", "x", "y", "label"] and places_and_labels(printed) == TILES
    assert printed.equals(pd.read_csv(study / "maps/mosaic.tiles.csv"))
    features = json.loads((study / "maps/mosaic.tiles.geojson").read_text())["features"]
    assert [
        (*each["geometry"]["coordinates"][0][0], each["properties"]["classification"]["name"])
        for each in features
    ] == TILES
    assert np.asarray(Image.open(study / "maps/mosaic.map.png")).std() > 10


def test_a_larger_tile_keeps_the_magnification_of_training(study):
    model = load_model(study / "reports/models/slides/best.h5")
    assert for_tiles(model, 2 * SIDE, None)[0].descriptor.images.size == 2 * model.descriptor.images.size


def test_the_workflow_maps_slides_and_redraws_only_a_changed_one(study, tmp_path):
    shutil.copytree(study / "new", tmp_path / "new")
    config = {"maps": {"first": {"model": str(study / "reports/models/slides/best.h5"), "path": "new"}}}
    assert set(rules_run(tmp_path, config=config)) >= {"score_tiles", "draw_map"}
    (file,) = tmp_path.glob("reports/maps/first/*/tiles.csv")
    assert places_and_labels(pd.read_csv(file)) == TILES
    written = file.stat().st_mtime_ns
    write_slide(tmp_path / "new/other.png", [["fine"]], 98)
    rules_run(tmp_path)
    assert (
        len(list(tmp_path.glob("reports/maps/first/*/map.png"))) == 2 and file.stat().st_mtime_ns == written
    )

"""The pages for a lab's jobs, typed as they stand, and what their models then do."""

import json
import shutil
from io import StringIO
from itertools import takewhile

import numpy as np
import pandas as pd
import pytest
import tifffile
from commands import evoweight, examples_in, predicted_csv, table
from experiments import write_blurs
from lab_data import BLURS, CLASSES, slide_of, write_fields, write_volumes
from made_up_images import grey, save
from manual import SMALL_REPORT, keep_short
from PIL import Image

from evoweight import load_model
from evoweight.methods.tile_answers import for_tiles

TILE = 256
MOSAIC = [["fine", "", "coarse"], ["coarse", "coarse", "fine"]]
TILES = [(TILE * x, TILE * y, label) for y, row in enumerate(MOSAIC) for x, label in enumerate(row) if label]


def rows_after(printed, header):
    """The table that `predict` has printed among the other commands' lines."""
    lines = printed[printed.index(f"\n{header}") + 1 :].splitlines()
    rows = takewhile(lambda line: line.count(",") == lines[0].count(",") and ", " not in line, lines)
    return pd.read_csv(StringIO("\n".join(rows)))


def best_f1(results):
    return table(results, "scores").query("method == 'best'").macro_f1.item()


def test_cells_in_fields(follow, tmp_path):
    write_fields(tmp_path, 10).to_csv(tmp_path / "cells.csv", index=False)
    cells = write_fields(tmp_path, 2, seed=1)
    cells[["path_GFP", "path_DAPI", "mask"]].drop_duplicates().to_csv(tmp_path / "new-cells.csv", index=False)
    keep_short(out := tmp_path / "cells", "cells")
    rows = rows_after(follow("docs/objects.md", tmp_path), "sample,label")
    assert best_f1(out) == 1 and "GFP" in (out / "reports/report.html").read_text()
    model = out / "reports/models/cells/best.h5"
    assert "GFP" in load_model(model).formula_
    assert rows[["object", "label"]].equals(cells[["object", "label"]])
    assert (
        pd.read_csv(tmp_path / "counts.csv")[["samples", "coarse", "fine"]].values.tolist() == [[6, 3, 3]] * 2
    )
    cells.to_csv(tmp_path / "labelled.csv", index=False)
    result = evoweight(
        tmp_path, "evaluate", model, "labelled.csv", "--out=of", f"--set=report={SMALL_REPORT}"
    )
    assert result.returncode == 0 and best_f1(tmp_path / "of") == 1, result.stdout


def write_plate(folder, rows, has_classes=True):
    for row in rows:
        for column, site in np.ndindex(4, 2):
            label, seed = CLASSES[column % 2], (ord(row), column, site)
            stem = folder / (label * has_classes) / f"{row}{column + 2:02}_s{site + 1}"
            save(stem.with_name(f"{stem.name}_DAPI.tif"), grey((*seed, 0), side=24))
            save(stem.with_name(f"{stem.name}_GFP.tif"), grey((*seed, 1), BLURS[label], 24))


def test_a_plate(follow, tmp_path):
    write_plate(tmp_path / "plate", "BCDE")
    write_plate(tmp_path / "new-plate", "F", has_classes=False)
    keep_short(out := tmp_path / "plate-results", "plate")
    printed = follow("docs/plates.md", tmp_path)
    assert "32 samples" in printed and "16 groups" in printed and best_f1(out) == 1
    assert rows_after(printed, "sample,label").groupby("group").group_label.first().tolist() == CLASSES * 2


def scan_of(labels, seed):
    return np.dstack([slide_of(labels, seed, TILE)] * 3)


def places_and_labels(file):
    return list(pd.read_csv(file)[["x", "y", "label"]].itertuples(index=False))


def test_slides_and_their_maps(follow, tmp_path):
    for at in range(14):
        label, name = CLASSES[at % 2], np.random.default_rng(at).bytes(3).hex()
        save(tmp_path / f"slides/{label}/{name}.png", scan_of([[label, "", label]], at))
    (new := tmp_path / "new-slides").mkdir()
    for file in tmp_path / "new-slide.svs", new / "first.svs":
        tifffile.imwrite(file, scan_of(MOSAIC, 99), tile=(TILE, TILE), description="Aperio", metadata=None)
    (tmp_path / "maps.yaml").write_text(examples_in("docs/slides.md", "yaml")[0])
    keep_short(out := tmp_path / "tissue", "slides")
    printed = rows_after(follow("docs/slides.md", tmp_path), "sample,x,y,label")
    assert best_f1(out) == 1 and places_and_labels(tmp_path / "maps/new-slide.tiles.csv") == TILES
    assert printed.equals(pd.read_csv(tmp_path / "maps/new-slide.tiles.csv"))
    features = json.loads((tmp_path / "maps/new-slide.tiles.geojson").read_text())["features"]
    assert [
        (*each["geometry"]["coordinates"][0][0], each["properties"]["classification"]["name"])
        for each in features
    ] == TILES
    assert np.asarray(Image.open(tmp_path / "maps/new-slide.map.png")).std() > 10

    model = load_model(file := out / "reports/models/slides/best.h5")
    assert for_tiles(model, 2 * TILE, None)[0].descriptor.images.size == 2 * model.descriptor.images.size
    shutil.make_archive(tmp_path / "coarse", "zip", tmp_path / "slides/coarse")
    by_slide = pd.read_csv(StringIO(predicted_csv(tmp_path, file, "coarse.zip")))
    assert by_slide[["label", "samples"]].values.tolist() == [["coarse", 2]] * 7

    (mapped,) = tmp_path.glob("reports/maps/cohort/*/tiles.csv")
    assert places_and_labels(mapped) == TILES
    written = mapped.stat().st_mtime_ns
    save(new / "second.png", scan_of([["fine"]], 98))
    again = follow("docs/slides.md", tmp_path, blocks=slice(-1, None))
    assert again.count("rule draw_map:") == 1 and mapped.stat().st_mtime_ns == written


def test_volumes(follow, tmp_path):
    write_volumes(tmp_path / "scans", 30)
    keep_short(out := tmp_path / "scan-results", "scans")
    follow("docs/volumes.md", tmp_path)
    rows = pd.read_csv(StringIO(predicted_csv(tmp_path, out / "reports/models/scans/best.h5", "scans")))
    assert best_f1(out) == 1 and rows.label.tolist() == ["coarse"] * 15 + ["fine"] * 15


def test_one_answer_a_patient(follow, tmp_path):
    ranked = write_blurs(tmp_path, 48).sort_values("label", ignore_index=True)
    patients = ranked.index // 2
    sheet = ranked[["path"]].assign(patient=[f"P{at:02}" for at in patients], age=40 + patients % 7, sex="F")
    sheet.to_csv(tmp_path / "new-patients.csv", index=False)
    sheet.assign(label=np.where(patients < 12, "normal", "ill")).to_csv(
        tmp_path / "patients.csv", index=False
    )
    # With the last command's keys from the start, one fit serves both.
    keep_short(out := tmp_path / "patients", "patients", covariates=["age", "sex"])
    rows = rows_after(follow("docs/patients.md", tmp_path), "group,label")
    assert rows.samples.tolist() == [2] * 24 and np.mean((rows.label == "ill") == (rows.index >= 12)) > 0.7
    assert set(table(out, "estimates").level) == {"groups"}
    assert "What do the images add" in (out / "reports/report.html").read_text()


def test_a_number_a_grade_and_a_decision(follow, tmp_path):
    sheet = write_blurs(tmp_path, 48)
    sheet = sheet[["path"]].assign(label=(sheet.label / sheet["Pixel size"]).round(3))
    sheet.to_csv(tmp_path / "sizes.csv", index=False)
    grades = pd.qcut(sheet.label, 3, ["normal", "mild", "severe"])
    sheet.assign(label=grades).to_csv(tmp_path / "grades.csv", index=False)
    new = write_blurs(tmp_path / "new-images", 6, seed=1).sort_values("path")
    keep_short(tmp_path / "sizes", "sizes")
    # With the last command's keys from the start, one fit serves both.
    keep_short(tmp_path / "grades", "grades", positive=["mild", "severe"], sensitivity=0.95)
    printed = follow("docs/outcomes.md", tmp_path)
    values = rows_after(printed, "sample,value,low,high").value
    assert list(values) == pytest.approx(list(new.label / new["Pixel size"]), abs=0.4)
    assert "sample,label,unfamiliar,normal,mild,severe,positive" in printed
    assert table(tmp_path / "grades", "scores").query("method == 'best'").kappa.astype(float).item() > 0.4

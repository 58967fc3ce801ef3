"""Whole runs under default settings, on data that invites a leaked score."""

import re

import numpy as np
from commands import evoweight, table
from made_up_images import grain, save
from studies import FOLD

from evoweight import load_model
from evoweight.cli import main
from evoweight.data.splits import Splits

SMALL = "--set=report={formats: [png], dpi: 50}"


def test_patients_in_the_names_give_no_score_and_stay_off_the_page(tmp_path):
    """Each patient has a look of their own, and the labels mean nothing."""
    rng = np.random.default_rng(3)
    for patient in range(16):
        blur, levels = rng.uniform(0.6, 2.5), rng.uniform(600, 3000)
        for tile in range(4):
            pixels = (levels * (1 + 0.1 * grain(4 * patient + tile, blur))).astype(np.uint16)
            save(tmp_path / "tiles" / "ab"[patient % 2] / f"patient{patient:02}_tile{tile}.png", pixels)
    result = evoweight(tmp_path, "fit", "tiles", "--out=out", "--set=split.folds=2", SMALL)
    assert result.returncode == 0 and "16 groups" in result.stdout, result.stdout
    out = tmp_path / "out"
    assert table(out, "scores").query("method == 'best'").accuracy.astype(float).mean() < 0.75
    splits = Splits.read(out / "data/derived/tiles/splits.json")
    for fold in splits.scored_folds:
        train, test = ({name[2:11] for name in splits.rows(fold, side).samples} for side in ("train", "test"))
        assert not train & test

    model, page = out / "reports/models/tiles/best.h5", (out / "reports/report.html").read_text()
    saved = table(out, "formulas").query("method == 'best' and fold == 'all'").formula.item()
    assert saved == load_model(model).classifier.formula
    assert not re.search(r"patient\d\d", page) and b"patient0" not in model.read_bytes()
    assert str(tmp_path) not in page and bytes(tmp_path) not in model.read_bytes()


def test_counts_are_not_split_anew(finished, capsys):
    counts = str(finished / FOLD / "counts.h5")
    assert main(["check", counts]) == 0
    assert main(["check", counts, "--set=split.folds=2"]) == 2
    assert "its words were learned from 24 of the samples" in "".join(capsys.readouterr())

"""Each kind of sequence from its files to predictions, with its example config."""

import io

import numpy as np
import pandas as pd
import pytest
import yaml
from clips import arm_raise, drifting, passing, skeleton_text, tone, write_depth, write_video, write_wav
from commands import SNAKEFILE, evoweight, predicted_csv, snakemake, table
from studies import SCORES

CASES = list(np.ndindex(2, 6))


def skeletons(folder):
    for action, subject in CASES:
        text = skeleton_text(arm_raise(action, 9 * action + subject), ("daily", "action3d")[subject % 2])
        (folder / f"a0{action}_s0{subject}_e01_skeleton.txt").write_text(text)
    return folder, {"words": 100}


def depths(folder):
    for action, subject in CASES:
        write_depth(
            folder / f"a0{action}_s0{subject}_e01_depth.bin", passing(("ball", "board")[action], subject)
        )
    return folder, {"words": 8, "sigmas": [2], "points": 30, "voxels": [3, 2], "components": 10}


def videos(folder):
    pytest.importorskip("av")
    rows = []
    for person in range(6):
        write_video(folder / f"{person}.mp4", np.vstack([drifting((0, way), person) for way in (1, -1)]))
        rows += [
            (f"{person}.mp4", way, person, start, start + 17) for way, start in (("right", 1), ("left", 19))
        ]
    sheet = folder / "gestures.csv"
    pd.DataFrame(rows, columns=["path", "label", "group", "start", "end"]).to_csv(sheet, index=False)
    return sheet, {"words": 8}


def sensors(folder):
    for label, number in CASES:
        (folder / ("slow", "fast")[label]).mkdir(exist_ok=True)
        steps = np.arange(70 + 5 * number)
        channels = {
            "time": steps,
            "x": np.sin(steps * (0.2 + label) + number),
            "y": np.cos(steps / 9 + number),
        }
        pd.DataFrame(channels).to_csv(folder / ("slow", "fast")[label] / f"{number}.csv", index=False)
    return folder, {"words": 16}


def sounds(folder):
    for label, number in CASES:
        (folder / ("a", "c")[label]).mkdir(exist_ok=True)
        write_wav(folder / ("a", "c")[label] / f"{number}.wav", tone((440, 523)[label], 9 * label + number))
    return folder, {"words": 4}


@pytest.mark.parametrize(
    ("kind", "example", "write"),
    [
        ("video", "montalbano", videos),
        ("series", "series", sensors),
        ("skeleton", "skeletons", skeletons),
        ("dcsf", "msrdaily3d", depths),
        ("audio", "audio", sounds),
    ],
)
def test_from_files_to_predictions(tmp_path, kind, example, write):
    (tmp_path / "clips").mkdir()
    path, features = write(tmp_path / "clips")
    config = yaml.safe_load((SNAKEFILE.parent / f"config/{example}.yaml").read_text())
    dataset = next(iter(config["datasets"].values()))
    config["datasets"] = {
        "mine": dataset | {"path": str(path), "classes": None, "split": {"train_fraction": 0.67}}
    }
    config |= {"features": {kind: config.get("features", {}).get(kind, {}) | features}, "schemes": ["log-tf"]}
    config |= {"scoring": {"folds": 2}, "search": {"seeds": 0}}
    model = f"reports/models/mine/{kind}/robust/best-standard.h5"
    result = snakemake(tmp_path, SCORES, model, config=config)
    assert result.returncode == 0, result.stdout
    scores, expected = table(tmp_path, "scores"), table(tmp_path, "predictions").query("method == 'log-tf'")
    assert (scores.accuracy[0], "1-nn" in set(scores.method)) == (1, kind == "series")
    printed = predicted_csv(tmp_path, model, path)
    labels = pd.read_csv(io.StringIO(printed)).label
    assert sorted(labels) == sorted([*set(expected.truth)] * 6), printed
    if kind == "series":
        pd.read_csv(path / "slow/0.csv")[["y", "x"]].to_csv(tmp_path / "swapped.csv", index=False)
        refusal = evoweight(tmp_path, "predict", model, "swapped.csv").stdout
        assert "swapped.csv: has 2 channels (y, x), but the model takes 2 channels (x, y)" in refusal

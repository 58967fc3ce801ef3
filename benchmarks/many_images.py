"""`evoweight fit` on 50,000 generated images of 20 classes."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from PIL import Image

from benchmarks.common import Folders, Row, duration, verdict

_IMAGES, _CLASSES, _SIDE = 50_000, 20, 32
_MOST_GB, _MOST_MODEL_MB = 8, 100


def _write_images(folder: Path) -> Path:
    """Noisy tinted waves. Classes differ in length, way and tint, but overlap in each."""
    sheet, rng, (y, x) = folder / "images.csv", np.random.default_rng(0), np.indices((_SIDE, _SIDE))
    rows = pd.DataFrame(
        {"path": [f"{row}.png" for row in range(_IMAGES)], "label": np.arange(_IMAGES) % _CLASSES}
    )
    if not sheet.exists():
        folder.mkdir(exist_ok=True)
        for path, label in rows.itertuples(index=False):
            angle, pace = (
                label % 5 * np.pi / 5 + rng.normal(0, 0.15),
                0.6 * 1.5 ** (label // 5 % 2 + rng.normal(0, 0.25)),
            )
            wave = np.sin(pace * (x * np.cos(angle) + y * np.sin(angle)) + rng.uniform(0, 7))
            tint = np.array([1, 0, -1]) * 12 * (label // 10 + rng.normal(0, 0.25))
            pixels = 128 + tint + 25 * wave[..., None] + rng.normal(0, 25, (_SIDE, _SIDE, 3))
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / path)
        rows.assign(split=np.where(rows.index < 0.9 * _IMAGES, "train", "test")).to_csv(sheet, index=False)
    return sheet


def _peak_gb(process: psutil.Popen) -> float:
    """Of all its processes together."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(own.memory_info().rss for own in (process, *process.children(recursive=True)))
            )
        time.sleep(0.5)
    assert not process.returncode
    return peak / 1e9


def fit(folders: Folders) -> Iterator[Row]:
    sheet, out = _write_images(folders.out / "many-images"), folders.out / "many-images-fit"
    command = [
        Path(sys.executable).with_name("evoweight"),
        "fit",
        sheet,
        "--out",
        out,
        "--cores",
        "2",
        "--",
        "--forceall",
    ]
    start = sum(os.times()[2:4])
    with (folders.out / "many-images.log").open("w") as log:
        peak = _peak_gb(psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT))
    what, size = f"fit on {_IMAGES} images", (out / "reports/models/images/best.h5").stat().st_size / 1e6
    yield Row(
        what,
        duration(sum(os.times()[2:4]) - start),
        "",
        f"{peak:.2f} GB",
        f"{_MOST_GB} GB",
        verdict(peak < _MOST_GB),
    )
    yield Row("its model", "", "", f"{size:.0f} MB", f"{_MOST_MODEL_MB} MB", verdict(size < _MOST_MODEL_MB))
    for row in pd.read_csv(out / "reports/tables/scores.csv").itertuples():
        yield Row(f"macro-F1 of {row.method}", "", "", f"{100 * row.macro_f1:.1f}")

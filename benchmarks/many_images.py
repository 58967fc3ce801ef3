"""`evoweight fit` on 5,000 and on 50,000 generated images of 20 classes."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from PIL import Image

from benchmarks.common import Folders, Row, duration, verdict
from benchmarks.processes import COMMAND, warm_up

_IMAGES, _CLASSES, _SIDE = 50_000, 20, 32
_COUNTS = (5_000, _IMAGES)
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
        rows.to_csv(sheet, index=False)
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


def _fit(sheet: Path, out: Path) -> tuple[float, float]:
    """Its processor time and its peak."""
    shutil.rmtree(out, ignore_errors=True)
    start = sum(os.times()[2:4])
    with out.with_suffix(".log").open("w") as log:
        command = [COMMAND, "fit", sheet, "--out", out, "--cores", "2"]
        peak = _peak_gb(psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT))
    return sum(os.times()[2:4]) - start, peak


def fit(folders: Folders) -> Iterator[Row]:
    sheet, measured = _write_images(folders.out / "many-images"), []
    warm_up()
    for count in _COUNTS:
        rows, out = pd.read_csv(sheet)[:count], folders.out / f"many-images-{count}"
        rows["split"] = np.where(rows.index < 0.9 * count, "train", "test")
        rows.to_csv(part := sheet.with_stem(f"first-{count}"), index=False)
        seconds, peak = _fit(part, out)
        disk = sum(file.stat().st_size for file in out.rglob("*.h5")) / 1e9
        f1 = 100 * pd.read_csv(out / "reports/tables/scores.csv").macro_f1[0]
        said = f"{peak:.2f} GB; {disk:.1f} GB of disk; macro-F1 {f1:.1f}"
        yield Row(
            f"fit on {count} images", duration(seconds), "", said, f"{_MOST_GB} GB", verdict(peak < _MOST_GB)
        )
        measured.append((seconds, peak))
    growth = _COUNTS[-1] / _COUNTS[0]
    for what, ratio in zip(("time", "memory"), np.divide(measured[-1], measured[0]), strict=True):
        yield Row(
            f"its {what}, for {growth:g}x the images",
            "",
            "",
            f"{ratio:.1f}x",
            f"{growth:g}x",
            verdict(ratio <= growth),
        )
    size = next(out.glob("reports/models/*/best.h5")).stat().st_size / 1e6
    yield Row("its model", "", "", f"{size:.0f} MB", f"{_MOST_MODEL_MB} MB", verdict(size < _MOST_MODEL_MB))

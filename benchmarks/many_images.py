"""`evoweight fit` on 10,000 and on 100,000 generated images of 20 classes. Half of them train."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.common import Folders, Row, at_most, duration
from benchmarks.processes import COMMAND, scores_of, warm_up, workflow_seconds

_IMAGES, _CLASSES, _SIDE = 100_000, 20, 32
_COUNTS, _MILLION = (10_000, _IMAGES), 1_000_000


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


def _largest_jobs(out: Path) -> dict[str, float]:
    """By stage, the most memory of one job, in GB."""
    peaks = defaultdict[str, float](float)
    for file in (out / "logs").rglob("*.tsv"):
        stage = file.relative_to(out / "logs").parts[0].removesuffix(".tsv")
        peaks[stage] = max(
            peaks[stage], pd.to_numeric(pd.read_csv(file, sep="\t").max_rss, "coerce").fillna(0)[0] / 1e3
        )
    return peaks


def _row(what: str, seconds: float, peaks: dict[str, float], disk: float) -> Row:
    told = f"{seconds / 3600:.1f} h" if seconds > 3600 else duration(seconds)
    return Row(what, told, "", f"{max(peaks.values()):.1f} GB in the largest job; {disk:.1f} GB of disk")


def _of_a_million(few: float, many: float) -> float:
    """Along the line through both runs."""
    return many + (many - few) * (_MILLION - _COUNTS[1]) / (_COUNTS[1] - _COUNTS[0])


def fit(folders: Folders) -> Iterator[Row]:
    sheet, times, peaks, disks = _write_images(folders.out / "many-images"), [], [], []
    warm_up()
    for count in _COUNTS:
        rows, out = pd.read_csv(sheet)[:count], folders.out / f"many-images-{count}"
        rows["split"] = np.where(rows.index < count / 2, "train", "test")
        rows.to_csv(part := sheet.with_stem(f"first-{count}"), index=False)
        times.append(workflow_seconds(out, COMMAND, "fit", part, "--out", out, "--cores=2"))
        peaks.append(_largest_jobs(out))
        disks.append(sum(file.stat().st_size for file in out.rglob("*.h5")) / 1e9)
        yield _row(f"fit on {count:,} images", times[-1], peaks[-1], disks[-1])
        yield Row("  its macro-F1", f"{100 * scores_of(out, 'macro_f1')['best']:.1f}", "", "")
        by_stage = "; ".join(f"{stage} {gb:.1f}" for stage, gb in sorted(peaks[-1].items()))
        yield Row("  its jobs, GB", "", "", by_stage)
    grown = {stage: _of_a_million(gb, peaks[1][stage]) for stage, gb in peaks[0].items()}
    yield _row("a million, on paper", _of_a_million(*times), grown, _of_a_million(*disks))
    yield at_most("  the time for ten times the images", times[1], times[0], 10)

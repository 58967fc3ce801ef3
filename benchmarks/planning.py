"""A run that has nothing to do, at 10,000 images."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from benchmarks.common import Folders, Row, duration, verdict

_IMAGES = 10_000
_STUDY = {
    "datasets": {"many": {"path": "images", "features": ["dct"], "split": {"train_per_class": 20}}},
    "features": {"dct": {"words": 8}},
    "schemes": ["log-tf"],
    "search": {"presets": ["quick"], "seeds": 1},
}


def _seconds(folder: Path, snakefile: Path) -> tuple[float, str]:
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        str(snakefile),
        "--cores",
        "32",
        "--configfile",
        "study.yaml",
    ]
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, result.stdout + result.stderr


def nothing_to_do(folders: Folders) -> Iterator[Row]:
    folder, rng = folders.out / "planning", np.random.default_rng(0)
    for number in range(_IMAGES):
        if not (path := folder / f"images/{number % 10}/{number}.png").exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(rng.integers(256, size=(16, 16), dtype=np.uint8)).save(path)
    (folder / "study.yaml").write_text(yaml.safe_dump(_STUDY))
    (folder / "Empty.smk").write_text("rule all:\n    input: 'study.yaml'\n")
    ours = Path(__file__).parents[1] / "Snakefile"
    _seconds(folder, ours)
    (seconds, output), (bare, _) = (
        min(_seconds(folder, file) for _ in range(3)) for file in (ours, folder / "Empty.smk")
    )
    assert "Nothing to be done" in output
    what = f"a run with nothing to do, {_IMAGES} images, against an empty Snakefile"
    yield Row(
        what, duration(seconds), duration(bare), f"{seconds / bare:.1f}x as long", "5 s", verdict(seconds < 5)
    )

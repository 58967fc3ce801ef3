"""Redrawing the stored study, against as many plain plots."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.common import ROOT, Folders, Row, duration, timed, verdict


def _plain_plots(count: int, folder: Path) -> None:
    for _ in range(count):
        figure = Figure((3.4, 2.8), 300, layout="constrained")
        figure.add_subplot(xlabel="x", ylabel="y").plot([0, 1])
        for suffix in ("pdf", "svg", "png"):
            figure.savefig(folder / f"plain.{suffix}")


def stored_study(folders: Folders) -> Iterator[Row]:
    with tempfile.TemporaryDirectory(dir=folders.out) as folder:
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "figures",
            "-s",
            str(ROOT / "Snakefile"),
            "--cores",
            "2",
        ]
        start = time.perf_counter()
        subprocess.run(
            [*command, "--config", f"tables={ROOT}/docs/study"], cwd=folder, check=True, capture_output=True
        )
        seconds, count = time.perf_counter() - start, len(list(Path(folder).rglob("*.pdf")))
        peer, _ = timed(_plain_plots, count, Path(folder))
    what = f"{count} figures, the tables and the page on 2 cores, against as many plain plots on 1"
    yield Row(
        what,
        duration(seconds),
        duration(peer),
        f"{seconds / peer:.2f}x as long",
        "30 s",
        verdict(seconds < 30),
    )

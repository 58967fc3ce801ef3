"""Run the benchmarks and print their table."""

import argparse
import json
import os
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from tabulate import tabulate
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks import (
    fisher,
    fitting,
    images,
    long_video,
    many_images,
    media,
    planning,
    redrawing,
    scale,
    scoring,
    search,
    tables,
    trust,
)
from benchmarks.common import Folders, Row

BENCHMARKS: dict[str, Callable[[Folders], Iterable[Row]]] = {
    "fit-overhead": fitting.overhead,
    "fit-network": fitting.against_a_network,
    "starting": fitting.starting,
    "fisher": fisher.encoding,
    "mixture": fisher.mixture,
    "search-caltech": partial(search.whole_search, "caltech_165x3000", 150, 100),
    "search-scenes": partial(search.whole_search, "scenes_1500x2000", 50, 25),
    "two-cores": partial(search.two_cores, "paper", "caltech_165x3000"),
    "two-cores-robust": partial(search.two_cores, "robust", "scenes_1500x2000"),
    "phow": images.phow,
    "ltp": images.ternary_patterns,
    "tables": tables.default_ensemble,
    "kmeans": images.clustering,
    "scoring": scoring.tuned_scoring,
    "loading": scoring.loading,
    "largest-search": scale.largest_search,
    "many-samples": scale.many_samples,
    "many-images": many_images.fit,
    "extraction": scale.extraction,
    "long-video": long_video.memory,
    "redrawing": redrawing.stored_study,
    "unfamiliar": trust.unfamiliar,
    "calibration": trust.calibration,
    "coverage": trust.coverage,
    "heat-maps": trust.heat_maps,
    "series": media.series,
    "sound-and-depth": media.sound_and_depth,
    "tables-peers": media.tables,
    "few-samples": media.few_samples,
    "planning": planning.nothing_to_do,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(BENCHMARKS)}")
    parser.add_argument("--out", type=Path, help="keeps results, so that a second run resumes")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"unknown benchmark: {', '.join(unknown)}")
    if "EVOWEIGHT_TEST_DATA" not in os.environ:
        parser.error("set EVOWEIGHT_TEST_DATA to the folder of data sets; see docs/performance.md")
    out = arguments.out or Path(tempfile.mkdtemp(prefix="evoweight-benchmarks-"))
    out.mkdir(parents=True, exist_ok=True)
    folders, rows = Folders(Path(os.environ["EVOWEIGHT_TEST_DATA"], "data").resolve(), out.resolve()), []
    for name in arguments.names or BENCHMARKS:
        saved = out / f"{name}.json"
        if not saved.exists():
            print(f"running {name}", flush=True)
            with threadpool_limits(1):
                saved.write_text(json.dumps(list(BENCHMARKS[name](folders)), indent=1))
        rows += json.loads(saved.read_text())
    print(tabulate(rows, Row._fields, "github", disable_numparse=True))
    kernels = {library.get("architecture") for library in threadpool_info() if library["user_api"] == "blas"}
    print(f"\nBLAS kernels: {', '.join(sorted(map(str, kernels)))}. Results are in {out}.")


if __name__ == "__main__":
    main()

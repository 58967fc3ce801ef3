"""Runs the same studies with the release and with this checkout, and compares their scores and CPU time."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from tabulate import tabulate

RELEASE = "da9c9d203ad0b160fcb31c51faaed6f3b5adbf5c"
_ROOT = Path(__file__).parents[1]
_MOST_TIME = 1.05
_COMPARED = ("scores", "predictions", "formulas")
_TABLE = ("--ensembles", "--set", "columns.label=last")
# Further seeds and folds would repeat the same jobs.
_BY_SCALE = ("--set", r"group_pattern=scale_(\d+)", "--set", "split.train_fraction=0.7")
_STUDIES = {
    "demo": ("photo-tiles", "--features", "phow", "--features", "dct", "--features", "lpq"),
    "kth_tips": ("{data}/kth_tips", "--seeds", "1", *_BY_SCALE),
    "skeletons": ("{data}/msr_daily_skeletons", "--seeds", "1"),
    "haberman": ("{data}/uci/haberman.data", *_TABLE),
    "heart": ("{data}/uci/heart.dat", *_TABLE),
    "sonar": ("{data}/uci/sonar.all-data", *_TABLE),
}
_WARM_UP = """
import importlib, pkgutil, evoweight
for module in pkgutil.walk_packages(evoweight.__path__, "evoweight."):
    if not module.name.endswith(("__main__", ".deep")):
        importlib.import_module(module.name)
"""


def _python(source: Path, *arguments: str | Path) -> float:
    """Runs Python with that code, and returns the CPU seconds of all the processes that it started."""
    environment = os.environ | {"PYTHONPATH": str(source / "src"), "PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([sys.executable, *arguments], env=environment, stdout=log, stderr=log)
        _, process.returncode, used = os.wait4(process.pid, 0)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{log.read()[-3000:]}\nfailed with the code in {source}")
    return used.ru_utime + used.ru_stime


def _build_release(folder: Path) -> Path:
    """Both use this environment's libraries, so that only our code differs."""
    if not folder.exists():
        archive = folder.with_suffix(".tar")
        subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=_ROOT, check=True)
        shutil.unpack_archive(archive, folder)
    return folder


def _run(source: Path, study: tuple[str, ...], folder: Path, data: Path) -> float:
    timing = folder / "cpu-seconds.json"
    if not timing.exists():
        shutil.rmtree(folder, ignore_errors=True)
        arguments = [word.replace("{data}", str(data)) for word in study]
        command = Path(sys.executable).with_name("evoweight")
        arguments += ["--out", str(folder), "--cores", "1"]
        timing.write_text(json.dumps(_python(source, command, "run", *arguments)))
    return json.loads(timing.read_text())


def _differing(release: Path, main: Path) -> list[str]:
    """The tables in which any cell of the release's columns differs. Today's searches are other ones."""

    def is_same(name: str) -> bool:
        then, now = (pd.read_csv(f / f"reports/tables/{name}.csv", dtype=str) for f in (release, main))
        then, now = (table[table.seed.isna()].reset_index(drop=True) for table in (then, now))
        return now.iloc[:, : then.shape[1]].equals(then)

    return [name for name in _COMPARED if not is_same(name)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(_STUDIES)}")
    parser.add_argument("--out", type=Path, help="keeps results, so that a second run resumes")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(_STUDIES):
        parser.error(f"unknown study: {', '.join(unknown)}")
    if "EVOWEIGHT_TEST_DATA" not in os.environ:
        parser.error("set EVOWEIGHT_TEST_DATA to the folder of data sets; see docs/performance.md")
    data = Path(os.environ["EVOWEIGHT_TEST_DATA"], "data").resolve()
    out = (arguments.out or Path(tempfile.mkdtemp(prefix="evoweight-compare-"))).resolve()
    out.mkdir(parents=True, exist_ok=True)
    sources = {"release": _build_release(out / "release-code"), "main": _ROOT}
    for source in sources.values():
        # Compiling kernels and bytecode is paid once, and is no part of a study's time.
        _python(source, "-c", _WARM_UP)
    rows, passed = [], True
    for name in arguments.names or _STUDIES:
        print(f"running {name}", flush=True)
        # Side by side, since a virtual machine's speed drifts by a tenth from one minute to the next.
        with ThreadPoolExecutor(2) as pool:
            runs = [pool.submit(_run, sources[s], _STUDIES[name], out / s / name, data) for s in sources]
        then, now = (run.result() for run in runs)
        differing = _differing(*(out / side / name for side in sources))
        passed &= not differing and now <= _MOST_TIME * then
        rows.append([name, f"NO: {', '.join(differing)}" if differing else "yes", then, now, now / then])
    headers = ["study", "same results", "release, CPU s", "main, CPU s", f"ratio (at most {_MOST_TIME})"]
    print(tabulate(rows, headers, "github", floatfmt=("", "", ".0f", ".0f", ".2f")))
    print(f"\n{'Passed' if passed else 'FAILED'}. Results are in {out}.")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())

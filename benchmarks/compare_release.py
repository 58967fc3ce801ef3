"""Compares results and processor time with those of the release, and fails if a target is missed."""

import argparse
import sys

from tabulate import tabulate

from benchmarks.common import parsed
from benchmarks.release import STUDIES, compared


def main() -> int:
    names, folders = parsed(argparse.ArgumentParser(description=__doc__), STUDIES)
    rows = list(compared(folders, names))
    print(tabulate(rows, ["study", "this checkout", "the release", "result", "target", "met"], "github"))
    passed = all(row.met == "yes" for row in rows)
    print(f"\n{'Passed' if passed else 'FAILED'}. Results are in {folders.out}.")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())

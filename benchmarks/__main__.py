"""Run the benchmarks and print their table."""

import argparse

from tabulate import tabulate
from threadpoolctl import threadpool_info

from benchmarks.catalogue import BENCHMARKS, measured
from benchmarks.common import Row, parsed


def main() -> None:
    names, folders = parsed(argparse.ArgumentParser("python -m benchmarks", description=__doc__), BENCHMARKS)
    rows = [row for name in names for row in measured(name, folders)]
    print(tabulate(rows, Row._fields, "github", disable_numparse=True))
    kernels = {library.get("architecture") for library in threadpool_info() if library["user_api"] == "blas"}
    print(f"\nBLAS kernels: {', '.join(sorted(map(str, kernels)))}. Results are in {folders.out}.")


if __name__ == "__main__":
    main()

"""The `evoweight` command."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from evoweight.descriptors.settings import KINDS
from evoweight.errors import BAD_INPUT_STATUS, InputError
from evoweight.parallel import usable_threads
from evoweight.search.settings import DEFAULT_PRESET, PRESETS
from evoweight.storage import write_text

_PACKAGE = Path(__file__).parent
_CONFIG_NAME = "config.yaml"


def main(argv: Sequence[str] | None = None) -> int:
    ours = list(sys.argv[1:] if argv is None else argv)
    cut = ours.index("--") if "--" in ours else len(ours)
    arguments = _parser().parse_args(ours[:cut])
    try:
        return _run(arguments, ours[cut + 1 :])
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT_STATUS


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="evoweight", description="Evolve term weighting for visual words.")
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser(
        "run",
        help="run the whole workflow on one data set",
        description=f"Write DIR/{_CONFIG_NAME} and run the workflow there. Keys that you add are kept.",
        epilog="Arguments after -- go to snakemake, as in: -- --dry-run",
    )
    run.add_argument("data", metavar="DATA", type=Path, help="a folder of class folders, or a sample sheet")
    run.add_argument("--out", metavar="DIR", type=Path, required=True, help="where results go")
    run.add_argument(
        "--features",
        metavar="NAME",
        action="append",
        help=f"{' or '.join(KINDS)}; may be repeated (default: phow)",
    )
    run.add_argument("--preset", choices=PRESETS, help=f"the search (default: {DEFAULT_PRESET})")
    run.add_argument("--seeds", metavar="N", type=_count, help="searches a fold (default: 5)")
    run.add_argument("--cores", metavar="N", type=_count, help="default: all")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not '{text}'")
    return int(text)


def _run(arguments: argparse.Namespace, snakemake_arguments: list[str]) -> int:
    data, out = Path(os.path.abspath(arguments.data)), arguments.out.resolve()  # noqa: PTH100  Links keep their name.
    if not data.exists():
        raise InputError(f"{arguments.data}: no such folder or file")
    if out.is_relative_to(data.resolve()):
        raise InputError(f"--out {arguments.out} lies inside the data folder; choose a folder elsewhere")
    config_path = out / _CONFIG_NAME
    try:
        _write_config(config_path, data, arguments)
    except OSError as error:
        raise InputError(f"--out {arguments.out}: cannot be written ({error.strerror})") from None
    # In a checkout, the Snakefile is at the top; a wheel carries it along.
    snakefile = next(
        path for path in (_PACKAGE / "bundled/Snakefile", _PACKAGE.parents[1] / "Snakefile") if path.exists()
    )
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(snakefile), "--directory", str(out)]
    command += ["--configfile", str(config_path), "--cores", str(arguments.cores or usable_threads(-1))]
    status = subprocess.run([*command, *snakemake_arguments], check=False).returncode
    return status if status in (0, BAD_INPUT_STATUS) else 1


def _write_config(path: Path, data: Path, arguments: argparse.Namespace) -> None:
    """Set what the command line gives, and keep what an earlier run or the user has put there."""
    before = _read_config(path)
    name = data.name if data.is_dir() else data.stem
    datasets = before.get("datasets", {})
    if set(datasets) - {name}:
        raise InputError(
            f"{path} belongs to other data ({', '.join(map(str, datasets))}); choose another --out"
        )
    dataset = datasets.get(name, {}) | {"path": str(data)} | _given(features=arguments.features)
    presets = arguments.preset and [arguments.preset]
    search = before.get("search", {}) | _given(presets=presets, seeds=arguments.seeds)
    config = {"version": 1} | before | {"datasets": {name: dataset}, "search": search}
    if config != before:
        write_text(path, yaml.safe_dump(config, allow_unicode=True, sort_keys=False))


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _read_config(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    from evoweight.workflow.config import Config  # Slow to import, and `--help` should be quick.

    try:
        config = yaml.safe_load(path.read_bytes())
        Config.parse(config)
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"{path}: {error}") from None
    return config

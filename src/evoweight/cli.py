"""The `evoweight` command. Each subcommand imports what it needs, so that `--help` is quick."""

import argparse
import gc
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evoweight.support.errors import BAD_INPUT_STATUS, DataWarning, InputError, stop_if_any
from evoweight.support.full_disk import full_disk_message, has_no_room, is_full_disk
from evoweight.support.threads import ONE_BLAS_THREAD, usable_threads

if TYPE_CHECKING:
    from evoweight.methods.model import Model

_PACKAGE = Path(__file__).parent
# In a checkout the workflow is at the top; a wheel carries it along.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").exists() else _PACKAGE.parents[1]
_CONFIG_NAME = "config.yaml"
_FEATURES_HELP = (
    "phow, sift, dct, colour, deep, histogram, ltp, lpq, volume, dcsf, video, skeleton, series or audio; "
    "may be repeated (default: by the data, and phow for images)"
)
_TEXT_KEYS = (
    "group_pattern",
    "label_pattern",
    "channel_pattern",
    "decimal",
    "labels",
    "mirror",
    "columns.",
    "formulas.",
    "compare.",
)


def main(argv: Sequence[str] | None = None) -> int:
    ours = list(sys.argv[1:] if argv is None else argv)
    cut = ours.index("--") if "--" in ours and ours[0] in ("fit", "run") else len(ours)
    arguments = _parser().parse_args(ours[:cut])
    arguments.snakemake = ours[cut + 1 :]
    try:
        return arguments.command(arguments)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT_STATUS
    except BrokenPipeError:
        # As in `evoweight predict ... | head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        if not is_full_disk(error):
            raise
        print(f"error: {full_disk_message(error.strerror)}", file=sys.stderr)
        return 1


def program() -> int:
    """Run the command as a process of its own. Searching modules for garbage would slow a short command."""
    os.environ.update(ONE_BLAS_THREAD)
    if sys.getfilesystemencoding() == "ascii":
        # In such a locale, Python could neither open nor print a name with an accent.
        os.execve(
            sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"}
        )
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="evoweight", description="Classify samples by weighted visual words."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    data = argparse.ArgumentParser(add_help=False)
    data.add_argument(
        "data",
        metavar="DATA",
        help="class folders, a sample sheet, a table, counts, or a public data set's name",
    )
    data.add_argument(
        "--set",
        metavar="KEY=VALUE",
        type=_assignment,
        action="append",
        default=[],
        help="a key of the data set or the config, such as columns.group=Patient; may be repeated",
    )
    study = argparse.ArgumentParser(add_help=False, parents=[data])
    study.add_argument("--out", metavar="DIR", type=Path, required=True, help="where results go")
    study.add_argument("--cores", metavar="N", type=_count, help="default: all")
    study.add_argument("--seeds", metavar="N", type=_count, help="searches a fold (default: fit 1, run 5)")
    study.add_argument(
        "--controls", action="store_true", help="also score random-search, a search without selection"
    )
    study.add_argument("--verbose", action="store_true", help="show Snakemake's own output, and no bar")
    about_study: dict[str, Any] = {
        "parents": [study],
        "description": f"Write DIR/{_CONFIG_NAME} and run the workflow there. Keys set earlier are kept.",
        "epilog": "Arguments after -- go to snakemake, as in: -- --dry-run",
    }
    fit = commands.add_parser(
        "fit", help="train the strongest model on one data set, and score it", **about_study
    )
    fit.add_argument("--deep", action="store_true", help="add a pretrained network's channels")
    fit.add_argument(
        "--features",
        metavar="NAME",
        action="append",
        help="a further channel, or how to read the data; may be repeated",
    )
    fit.set_defaults(command=_fit)
    run = commands.add_parser(
        "run", help="evolve a weighting, and compare it as the papers do", **about_study
    )
    run.add_argument(
        "--preset", metavar="NAME", help="sizes of search and ensembles: robust (default), quick or paper"
    )
    run.add_argument(
        "--ensembles", action="store_true", help="add the ensembles, and a fusion of the features"
    )
    run.set_defaults(command=_run)
    check = commands.add_parser("check", parents=[data], help="decode every sample and list all problems")
    check.set_defaults(command=_check)
    for command in (run, check):
        command.add_argument("--features", metavar="NAME", action="append", help=_FEATURES_HELP)
    saved = argparse.ArgumentParser(add_help=False)
    saved.add_argument("model", metavar="MODEL", type=Path, help="a file under reports/models/")
    saved.add_argument(
        "--allow",
        metavar="MODULE",
        action="append",
        default=[],
        help="import this module, if the model needs a descriptor of your own from it; may be repeated",
    )
    saved.add_argument(
        "--rescale",
        metavar="FACTOR",
        type=float,
        help="for images of another bit depth: the factor that turns their values into those of training",
    )
    predict = commands.add_parser(
        "predict", parents=[saved], help="answer for new samples; writes CSV to standard output"
    )
    predict.add_argument(
        "samples", metavar="FILE_OR_FOLDER", type=Path, nargs="+", help="the samples, or a sheet of them"
    )
    predict.add_argument(
        "--probabilities",
        action="store_true",
        help="in place of scores, say whether each sample is unfamiliar, and each class's probability",
    )
    predict.add_argument(
        "--groups", action="store_true", help="add each sample's group, and that group's answer"
    )
    predict.add_argument(
        "--seen",
        metavar="PERCENT",
        type=_count,
        help="the samples are only the first part of their sequences",
    )
    predict.add_argument("--heat-maps", metavar="DIR", type=Path, help="draw there what the model looks at")
    predict.add_argument(
        "--tiles", metavar="PIXELS", type=_count, help="answer for each tile of this side that is not blank"
    )
    predict.add_argument(
        "--level", metavar="N", type=_count, help="the level of a slide's pyramid, where 0 is the sharpest"
    )
    predict.add_argument(
        "--maps",
        metavar="DIR",
        type=Path,
        help="write there each image's tiles as a table, a picture and GeoJSON",
    )
    predict.add_argument(
        "--counts",
        metavar="FILE",
        type=Path,
        help="write there how many objects or tiles of each image have each class",
    )
    predict.set_defaults(command=_predict)
    embed = commands.add_parser(
        "embed",
        parents=[saved],
        help="give samples' coordinates in the model's space; writes CSV to standard output",
    )
    embed.add_argument(
        "samples", metavar="FILE_OR_FOLDER", type=Path, nargs="+", help="the samples, or a sheet of them"
    )
    embed.add_argument(
        "--measurements", action="store_true", help="give the named measurements of images instead"
    )
    embed.set_defaults(command=_embed)
    evaluate = commands.add_parser(
        "evaluate", parents=[saved, data], help="score a saved model on labelled data"
    )
    evaluate.add_argument("--out", metavar="DIR", type=Path, required=True, help="where the report goes")
    evaluate.set_defaults(command=_evaluate)
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not '{text}'")
    return int(text)


def _assignment(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not '{text}'")
    import yaml

    try:
        return key, value if key.startswith(_TEXT_KEYS) else yaml.safe_load(value)
    except yaml.YAMLError:
        raise argparse.ArgumentTypeError(f"the value of {key} is not valid YAML: {value}") from None


def _study_keys(arguments: argparse.Namespace, **flags: Any) -> list[tuple[str, Any]]:
    """The config keys that the flags stand for, and then those of `--set`."""
    from evoweight.evaluation.results import CONTROLS

    flags |= {
        "search.seeds": arguments.seeds,
        "search.controls": list(CONTROLS) if arguments.controls else None,
    }
    return [*((key, value) for key, value in flags.items() if value is not None), *arguments.set]


def _fit(arguments: argparse.Namespace) -> int:
    from evoweight.workflow.config import Config
    from evoweight.workflow.run_config import config_for

    def changed(before: dict[str, Any]) -> dict[str, Any]:
        earlier = next(iter(Config.parse(before).datasets.values()), None) if before else None
        kept = [name for name in earlier.channels if name != "deep"] if earlier else []
        channels = [*(arguments.features or kept), *["deep"] * arguments.deep]
        assignments = [("channels", list(dict.fromkeys(channels))), *_study_keys(arguments)]
        return config_for(arguments.data, before, assignments, ["auto"])

    return _workflow(arguments, changed)


def _run(arguments: argparse.Namespace) -> int:
    from evoweight.workflow.run_config import config_for, without_fit

    flags = {
        "search.presets": arguments.preset and [arguments.preset],
        "ensembles": arguments.ensembles or None,
    }
    assignments = _study_keys(arguments, **flags)

    def changed(before: dict[str, Any]) -> dict[str, Any]:
        return config_for(arguments.data, without_fit(before), assignments, arguments.features)

    return _workflow(arguments, changed)


def _workflow(arguments: argparse.Namespace, changed: Callable[[dict[str, Any]], dict[str, Any]]) -> int:
    """`changed` gives the config, from the one that is there already."""
    import tempfile

    from evoweight.workflow import quiet
    from evoweight.workflow.closing import closing_lines
    from evoweight.workflow.config_file import ConfigFile
    from evoweight.workflow.results_folder import ResultsFolder
    from evoweight.workflow.run_config import read_config

    path = (out := _out(arguments)) / _CONFIG_NAME
    try:
        config_file = ConfigFile(path, changed(read_config(path) if path.exists() else {}))
        # The workflow checks all of its files, but only after it has stored what it found in the data.
        ResultsFolder(out).refuse_to_replace_report()
        (out / ".snakemake").mkdir(parents=True, exist_ok=True)
        # Snakemake reads a copy, so that the folder's config stays as it is unless the run starts.
        scratch = tempfile.TemporaryDirectory(dir=out / ".snakemake", ignore_cleanup_errors=True)
    except OSError as error:
        if is_full_disk(error):
            raise
        raise InputError(f"--out {arguments.out}: cannot be written ({error.strerror})") from None
    copy = Path(scratch.name, _CONFIG_NAME)
    command = ["--snakefile", str(_ROOT / "Snakefile"), "--configfile", str(copy), "--directory", str(out)]
    # A profile's cores are those of the cluster, and not of this machine.
    if arguments.cores or not any(word.startswith("--profile") for word in arguments.snakemake):
        command += ["--cores", str(arguments.cores or usable_threads(-1))]
    with scratch:
        copy.write_bytes(config_file.content)
        started = time.time()
        is_plain = not arguments.snakemake
        status = quiet.run(
            [*command, *arguments.snakemake], out, arguments.verbose, config_file.save, is_plain
        )
        if is_plain and not status:
            config_file.save()
        if status == 1 and has_no_room(out):
            print(f"error: {full_disk_message()}", file=sys.stderr)
    if status == BAD_INPUT_STATUS:
        config_file.restore()
    # Further arguments may have asked for a dry run or an earlier target, which leave older scores in place.
    if not status:
        print(closing_lines(arguments.out, since=started if arguments.snakemake else 0), end="")
    return status


def _check(arguments: argparse.Namespace) -> int:
    import tempfile

    from evoweight.data.summary import describe
    from evoweight.workflow.config import Config
    from evoweight.workflow.paths import DOWNLOADS
    from evoweight.workflow.planned_dataset import survey_dataset
    from evoweight.workflow.run_config import config_for

    config = Config.parse(config_for(arguments.data, {}, arguments.set, arguments.features))
    ((name, settings),) = config.datasets.items()
    with tempfile.TemporaryDirectory() as unpacked:
        survey = survey_dataset(name, config, Path(unpacked) if settings.path else DOWNLOADS, memo=None)
        print(describe(survey, settings.path), end="\n\n", flush=True)
        if survey.kind in ("depth", "video", "volumes"):
            from evoweight.report.contact_sheet import write_contact_sheet

            write_contact_sheet(survey, file := Path(tempfile.mkdtemp(), "contact-sheet.png"))
            print(f"See that the {'slices' if survey.kind == 'volumes' else 'frames'} look right: {file}\n")
    stop_if_any(survey.problems)
    print("No problems found.")
    return 0


@contextmanager
def _saved_model(arguments: argparse.Namespace) -> Iterator["Model"]:
    """What is warned of while it is in use is said once, at the end."""
    from evoweight.methods.model_file import load_model

    sys.path.append(str(Path.cwd()))  # For a descriptor of the user's own.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        yield load_model(
            arguments.model,
            n_jobs=-1,
            allow=arguments.allow,
            seen=getattr(arguments, "seen", None),
            rescale=arguments.rescale,
        )
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(f"warning: {message}", file=sys.stderr)


def _predict(arguments: argparse.Namespace) -> int:
    from evoweight.predicting import predict

    with _saved_model(arguments) as model:
        predict(model, arguments)
    return 0


def _embed(arguments: argparse.Namespace) -> int:
    from evoweight.predicting import embed

    with _saved_model(arguments) as model:
        embed(model, arguments.samples, arguments.measurements)
    return 0


def _evaluate(arguments: argparse.Namespace) -> int:
    from evoweight.workflow.cohort import evaluate
    from evoweight.workflow.config import Config
    from evoweight.workflow.run_config import config_for

    config, out = Config.parse(config_for(arguments.data, {}, arguments.set)), _out(arguments)
    with _saved_model(arguments) as model:
        print(evaluate(model, arguments.model, config, out), end="")
    return 0


def _out(arguments: argparse.Namespace) -> Path:
    out = arguments.out.resolve()
    if Path(arguments.data).exists() and out.is_relative_to(Path(arguments.data).resolve()):
        raise InputError(f"--out {arguments.out} lies inside the data folder; choose a folder elsewhere")
    return out

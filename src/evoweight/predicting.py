"""What `evoweight predict` and `embed` do: they print a table, and write any maps and counts."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from evoweight.data.division import Division
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.units import numbered_units
from evoweight.data.zipped import unpacked
from evoweight.evaluation.outcome import Printed
from evoweight.methods.model import Model
from evoweight.methods.new_inputs import Inputs, inputs_in
from evoweight.methods.prediction import answers, as_csv, counts_by_image, of_objects, of_tiles
from evoweight.methods.tile_answers import for_tiles, rows_by_image
from evoweight.support.errors import InputError
from evoweight.support.full_disk import is_full_disk
from evoweight.support.set_aside import SetAside
from evoweight.support.storage import write_text
from evoweight.support.threads import usable_threads

_MOST_IMAGES_SHOWN = 10


def predict(model: Model, asked: Namespace) -> None:
    """`asked` are the command's arguments."""
    division = Division.of_model(model.reading)
    if is_tiled := bool(
        asked.tiles is not None or asked.maps or (division.tiles and not model.design.by_group)
    ):
        if asked.probabilities and model.design.by_group:
            raise InputError("--probabilities: this model has them for whole groups, and not for tiles")
        model, division = for_tiles(model, asked.tiles, asked.level)
    elif asked.level is not None:
        division = Division.parse(dict(division, level=asked.level))
    if asked.probabilities and not model.trust:
        raise InputError(f"{asked.model}: {model.WITHOUT_TRUST}")
    if asked.heat_maps and not model.takes_images:
        raise InputError(f"--heat-maps: they are drawn for images, and {asked.model} takes none")
    if asked.counts and (model.design.by_group or not model.channels):
        raise InputError("--counts: they need a model that answers for each object or tile of an image")
    with TemporaryDirectory() as scratch:
        paths = [unpacked(path, Path(scratch)) for path in asked.samples]
        inputs = inputs_in(model, paths, asked.groups, division)
        judged = model.judged(inputs.samples, inputs.covariates, inputs.groups)
        table = answers(model, inputs, judged, asked.probabilities)
        regions = [Excerpt.of(sample) for sample in inputs.samples] if model.channels else []
        if has_objects := not model.design.by_group and any(each.box or each.object for each in regions):
            table = (of_tiles if is_tiled else of_objects)(table, regions)
        if has_objects or asked.counts:
            _tell_counts(model, regions, model.outcome.decoded(judged.scores, model.classes_), asked.counts)
        if asked.maps:
            _write_maps(model, regions, table, judged.flags, division.tiles or 0, asked.maps)
        if asked.heat_maps:
            _write_heat_maps(model, inputs, judged.scores, asked.heat_maps)
    _print(table, paths, asked.samples)


def embed(model: Model, given: Sequence[Path], by_name: bool) -> None:
    """A sample's coordinates need neither its covariates nor its group."""
    with TemporaryDirectory() as scratch:
        paths = [unpacked(path, Path(scratch)) for path in given]
        alone = replace(model, design=model.design.model_copy(update={"by_group": False}))
        inputs = inputs_in(alone, paths, wants_covariates=False)
        if by_name:
            columns = [
                (str(name), values.to_numpy()) for name, values in model.measurements(inputs.samples).items()
            ]
        else:
            columns = [(f"x{at}", values) for at, values in enumerate(model.transform(inputs.samples).T, 1)]
    _print(
        [
            ("sample", np.array(inputs.names)),
            *((name, np.char.mod("%.6g", values).astype(float)) for name, values in columns),
        ],
        paths,
        given,
    )


def _print(table: Printed, paths: Sequence[Path], given: Sequence[Path]) -> None:
    """The samples of an archive are named by it, and not by the folder that it was unpacked in."""
    text = as_csv(table)
    for folder, archive in {*zip(paths, given, strict=True)} - {(path, path) for path in paths}:
        text = text.replace(str(folder), str(archive))
    sys.stdout.write(text)


def _tell_counts(model: Model, regions: Sequence[Excerpt], decoded: np.ndarray, file: Path | None) -> None:
    text = as_csv(counts_by_image(model, regions, decoded))
    if file:
        with _keeping_earlier(file.parent, [file], "--counts") as (scratch,):
            write_text(scratch, text)
        return
    lines = text.splitlines()
    more = f"and {len(lines) - 1 - _MOST_IMAGES_SHOWN} more. " * (len(lines) > 1 + _MOST_IMAGES_SHOWN)
    print(
        "By image:",
        *lines[: 1 + _MOST_IMAGES_SHOWN],
        f"{more}--counts FILE saves these.",
        sep="\n",
        file=sys.stderr,
    )


def _write_maps(
    model: Model, tiles: Sequence[Excerpt], table: Printed, flags: np.ndarray, side: int, folder: Path
) -> None:
    from evoweight.report.settings import Style
    from evoweight.report.tile_maps import ENDINGS, TileMap, stems_of, write_map  # Slow to import.

    by_image, classes = rows_by_image(tiles), model.shown_classes
    for stem, (image, rows) in zip(stems_of(by_image), by_image.items(), strict=True):
        boxes = [box for row in rows if (box := tiles[row].box)]
        columns = [(header, column[rows]) for header, column in table]
        drawn = TileMap(image, side, boxes, columns, classes, flags[rows])
        with _keeping_earlier(folder, [folder / f"{stem}.{ending}" for ending in ENDINGS], "--maps") as files:
            write_map(drawn, files, Style(), usable_threads(model.n_jobs))
    print(f"The maps are in {folder}.", file=sys.stderr)


@contextmanager
def _keeping_earlier(folder: Path, files: Sequence[Path], option: str) -> Iterator[list[Path]]:
    """Write to the paths that this gives. A file that they would change is moved aside."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(file.is_dir() for file in files):
            raise InputError(f"{option}: {files[0]} is a folder")
        with TemporaryDirectory(dir=folder, prefix=".") as scratch:
            yield (new := [Path(scratch, file.name) for file in files])
            pairs = list(zip(new, files, strict=True))
            changed = (
                old
                for made, old in pairs
                if os.path.lexists(old) and not (old.is_file() and old.read_bytes() == made.read_bytes())
            )
            SetAside(folder).move(changed, "that would be replaced")
            for made, file in pairs:
                made.replace(file)
    except OSError as error:
        if is_full_disk(error):
            raise
        raise InputError(f"{option} {folder}: cannot be written ({error.strerror})") from None


def _write_heat_maps(model: Model, inputs: Inputs, scores: np.ndarray, folder: Path) -> None:
    from evoweight.report.heat_files import write_heat_maps  # Slow to import.

    decoded = model.outcome.decoded(scores, model.classes_)
    decoded = decoded[numbered_units(inputs.groups or [])[0]] if model.design.by_group else decoded
    is_exact = write_heat_maps(model, inputs.names, inputs.samples, decoded, folder)
    how = "exact sums" if is_exact else "approximations, as the model is not linear in its words"
    print(f"The heat maps in {folder} are {how}.", file=sys.stderr)

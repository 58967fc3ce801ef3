"""The steps that map slides with a saved model. The tiles of a slide are scored in shards."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import xxhash

from evoweight.data.fingerprints import fingerprint_of
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.memo import remembered
from evoweight.data.new_samples import new_samples
from evoweight.methods.model import Model
from evoweight.methods.tile_answers import rows_by_image
from evoweight.report.settings import Style
from evoweight.support.cost import Cost
from evoweight.support.errors import InputError, stop_if_any
from evoweight.workflow import paths
from evoweight.workflow.config import MapConfig
from evoweight.workflow.saved_model import SavedModel
from evoweight.workflow.step import Samples, Step

_TILES_A_SHARD = 2048
_READING_MB = 800


def map_steps(name: str, settings: MapConfig, style: Style) -> Iterator[Step]:
    file, path = (Path(text).expanduser() for text in (settings.model, settings.path))
    memo = paths.INSPECTIONS / "maps" / f"{paths.safe_id(name)}.json"
    try:
        stop_if_any([f"{each}: no such folder or file" for each in (file, path) if not each.exists()])
        saved = SavedModel(
            file, fingerprint_of(file), settings.allow, settings.rescale, settings.tiles, settings.level
        )
        model, division = saved.opened(1)
        if model.design.covariates:
            raise InputError("its model needs covariates, so use evoweight predict with a sheet")
        ((_, dataset),) = new_samples([path], "images", model.reading or {}, division, memo)
        if not dataset.samples:
            raise InputError("\n".join(map(str, dataset.warnings)))
    except InputError as error:
        raise InputError(f"maps.{name}: {error}") from error
    for notice in dataset.warnings:
        print(f"warning: {notice}", file=sys.stderr)
    tiles = [sample.source for sample in dataset.samples]
    by_image, top = rows_by_image(tiles), path if path.is_dir() else path.parent
    fingerprints = remembered(
        memo, "", lambda image: " ".join(map(fingerprint_of, image.files)), list(by_image)
    )
    for (image, rows), fingerprint in zip(by_image.items(), fingerprints, strict=True):
        title = str(image).removeprefix(f"{top}/")
        ids, shards = {"maps": paths.safe_id(name), "image": paths.safe_id(title)}, []
        for number, start in enumerate(range(0, len(rows), _TILES_A_SHARD)):
            of_shard = [tiles[row] for row in rows[start : start + _TILES_A_SHARD]]
            shards.append(Path(paths.TILE_SCORES.format(**ids, shard=number)))
            params = {"saved": saved, "tiles": _samples(of_shard, fingerprint)}
            cost, code = _cost(model, len(of_shard), division.tiles or 0), _code(model)
            yield Step(
                "score_tiles",
                ids | {"shard": str(number)},
                params,
                {},
                {"scores": shards[-1:]},
                cost,
                code=code,
            )
        outputs = {
            "map": [Path(p.format(**ids)) for p in paths.MAP_FILES],
            "provenance": [Path(paths.MAP_RECORD.format(**ids))],
        }
        params = {"saved": saved, "image": _samples([image], fingerprint), "style": style}
        yield Step(
            "draw_map",
            ids,
            params,
            {"shards": shards},
            outputs,
            Cost(10 + len(rows) * 3e-3, _READING_MB, 60, len(rows) * 5e-4),
        )


def _samples(regions: Sequence[Excerpt], fingerprint: str) -> Samples:
    sources = {str(region): region for region in regions}
    contents = [each.partition(":")[2] for each in fingerprint.split()]
    digest = xxhash.xxh3_128_hexdigest(ascii([contents, *sources]).encode())
    return Samples(sources, [], digest, {}, dict.fromkeys(sources, fingerprint))


def _cost(model: Model, count: int, side: int) -> Cost:
    describing = Cost.in_turn(
        channel.descriptor.cost([side**2] * count, 0) for channel, _ in model.channels.values()
    )
    return replace(
        describing, seconds=3 * describing.seconds, mb=describing.mb + _READING_MB, disk_mb=count * 1e-3
    )


def _code(model: Model) -> list[str]:
    """What the model's file names."""
    kinds = (kind for channel, _ in model.channels.values() for kind in (channel.descriptor, channel.encoder))
    return [type(model.classifier).__module__, *(module for kind in kinds for module in kind.code)]

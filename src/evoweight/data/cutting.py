"""Makes several samples of one: the scenes of a file, the objects of a label image, the tiles of a slide."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from evoweight.data.dataset import Dataset, Sample
from evoweight.data.division import Division
from evoweight.data.media.excerpt import Box, Excerpt
from evoweight.data.media.kinds import SCENE_SUFFIXES, suffix_of
from evoweight.data.media.masks import MOST_REGIONS
from evoweight.data.memo import MOST_THREADS, remembered
from evoweight.support.code_digest import code_digest
from evoweight.support.errors import InputError, Notice, some
from evoweight.support.threads import usable_threads

MOST_SAMPLES = 2_000_000


def with_scenes_apart(dataset: Dataset, memo: Path | None) -> Dataset:
    """A file that cannot be opened stays one sample, whose check names the fault."""

    def count(excerpt: Excerpt) -> int:
        from evoweight.data.media.decoding import scenes_in  # Slow to import.

        return scenes_in(excerpt.path)

    files = [s for s in dataset.samples if suffix_of(s.path) in SCENE_SUFFIXES and not s.source.is_region]
    counts = _found(memo, "scenes", count, files)
    return _divided(
        dataset, {s: [replace(s.source, scene=at) for at in range(n)] for s, n in counts.items() if n > 1}
    )


def with_objects_apart(
    dataset: Dataset, wanted: bool | None, memo: Path | None
) -> tuple[Dataset, bool | None]:
    """It also says whether each value of a mask has turned out to be an object, if the masks tell."""

    def values(excerpt: Excerpt) -> list[int]:
        from evoweight.data.media.regions import read_mask  # Slow to import.

        if 0 < len((mask := read_mask(excerpt.mask)).boxes) <= MOST_REGIONS:
            mask.inside()  # One that leaves nothing out is left to the check.
        return list(mask.boxes)

    whole = [s for s in dataset.samples if s.source.mask and s.source.object is None and not s.source.box]
    objects = _found(memo, "objects", values, whole if wanted is not False else [])
    most = max(map(len, objects.values()), default=0)
    if most <= (1 if wanted else MOST_REGIONS):
        has_regions = any(sample.source.is_region for sample in dataset.samples)
        return dataset, wanted if wanted is not None or not has_regions else most <= 1
    parts = {sample: [replace(sample.source, object=value) for value in of] for sample, of in objects.items()}
    divided = _divided(dataset, parts, "have no object in their mask")
    return replace(divided, layout=f"{dataset.layout}. Each object of a mask is a sample"), True


def in_tiles(dataset: Dataset, division: Division, memo: Path | None) -> Dataset:
    """The images at their level, and in tiles if those are wanted."""
    if division.level:
        at_level = (replace(s, excerpt=replace(s.source, level=division.level)) for s in dataset.samples)
        dataset = replace(dataset, samples=tuple(at_level))
    if not (side := division.tiles):
        return dataset
    from evoweight.data.tissue import tissue_of  # Slow to import.

    problems, threads = list[str](), usable_threads(MOST_THREADS if len(dataset.samples) == 1 else 1)
    found = _found(
        memo, f"tiles{side}", lambda each: tissue_of(each, side, threads).boxes, dataset.samples, problems
    )
    most, parts = division.tiles_per_image, dict[Sample, list[Excerpt]]()
    for sample, boxes in found.items():
        count = min(most, len(boxes))
        chosen = (boxes[(2 * at + 1) * len(boxes) // (2 * count)] for at in range(count))
        parts[sample] = [replace(sample.source.image, box=Box(*box)) for box in chosen]
    readable = replace(dataset, samples=tuple(parts))
    divided = _divided(readable, parts, f"are blank, or smaller than a tile of {side} pixels")
    thinned = [sample.name for sample, boxes in found.items() if len(boxes) > most]
    note = Notice(
        f"{len(thinned)} image(s) or region(s) have over {most} tiles, and give that many; "
        "'tiles_per_image' sets it",
        some(thinned),
    )
    return replace(
        divided,
        warnings=(*divided.warnings, *[note] * bool(thinned)),
        problems=(*divided.problems, *sorted(problems)),
        layout=f"{dataset.layout}. Each tile of {side} pixels that is not blank is a sample",
    )


def _found(
    memo: Path | None,
    name: str,
    find: Callable[[Excerpt], Any],
    samples: Iterable[Sample],
    problems: list[str] | None = None,
) -> dict[Sample, Any]:
    """Without the samples that cannot be read, which are named in `problems`."""

    def tried(excerpt: Excerpt) -> Any:
        try:
            return find(excerpt)
        except InputError as error:
            if problems is not None:
                problems.append(f"{excerpt}: {error}")
            return None

    if not (samples := list(samples)):
        return {}
    recipe, file = (
        f"{name} {code_digest(__name__)}",
        memo and memo.with_suffix(f".{name.rstrip('0123456789')}"),
    )
    found = remembered(file, recipe, tried, [sample.source for sample in samples])
    return {sample: each for sample, each in zip(samples, found, strict=True) if each is not None}


def _divided(dataset: Dataset, parts: dict[Sample, list[Excerpt]], if_none: str = "") -> Dataset:
    if (count := sum(map(len, parts.values()))) > MOST_SAMPLES:
        raise InputError(f"the files give {count:,} samples, and the limit is {MOST_SAMPLES:,}")
    # Within a lone image, its regions are all that can be kept apart.
    is_lone = len({sample.path for sample in dataset.samples}) == 1
    samples = {}
    for whole in dataset.samples:
        origin = whole.name if is_lone else whole.origin or whole.name
        for part in parts.get(whole, ()):
            name = whole.name.removesuffix(whole.source.part) + part.part
            # Regions may overlap.
            samples[name if name not in samples else whole.name + part.part] = replace(
                whole, excerpt=part, origin=origin
            )
        samples |= {} if whole in parts else {whole.name: whole}
    empty = [sample.name for sample, of in parts.items() if not of]
    note = Notice(f"{len(empty)} image(s) or region(s) {if_none}, and are left out", some(empty, 20))
    named = tuple(
        sample if name == sample.name else replace(sample, name=name) for name, sample in samples.items()
    )
    return replace(dataset, samples=named, warnings=(*dataset.warnings, *[note] * bool(empty)))

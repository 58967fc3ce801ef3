"""Joins the DICOM files of each series into one volume."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from evoweight.data.dataset import Dataset, Sample
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import is_dicom
from evoweight.data.memo import remembered
from evoweight.support.code_digest import code_digest
from evoweight.support.errors import Notice, some

_LEAST_SLICES = 4


def with_series_joined(dataset: Dataset, is_wanted: bool, memo: Path | None) -> Dataset:
    """Unless volumes are wanted, most files must be slices with a place, of series that have one label."""
    if not dataset.samples or not all(s.excerpt is None and is_dicom(s.path) for s in dataset.samples):
        return dataset
    from evoweight.data.media.formats.dicom import slice_of  # Slow to import.

    headers = remembered(
        memo and memo.with_suffix(".series"),
        code_digest(__name__),
        lambda excerpt: slice_of(excerpt.path),
        [sample.source for sample in dataset.samples],
        is_kept=lambda found: bool(found.series),
    )
    by_series = defaultdict[str, dict[Sample, float | None]](dict)
    for sample, (series, position) in zip(dataset.samples, headers, strict=True):
        by_series[series][sample] = position
    stacks = [
        list(slices) for series, slices in by_series.items() if series and _is_a_volume(slices, is_wanted)
    ]
    if not stacks or (not is_wanted and sum(map(len, stacks)) < 0.8 * len(dataset.samples)):
        return dataset
    joined = {sample for slices in stacks for sample in slices}
    others = [
        sample.name
        for series, slices in by_series.items()
        for sample in slices
        if series and sample not in joined
    ]
    volumes = (replace(of[0], excerpt=Excerpt(of[0].path, slices=tuple(s.path for s in of))) for of in stacks)
    note = Notice(
        f"{len(others)} file(s) are of no series that makes one volume with one label, and are left out",
        some(others, 20),
    )
    return replace(
        dataset,
        # A file without a series is a volume by itself, or is damaged, which its check will say.
        samples=(*volumes, *by_series[""]),
        warnings=(*dataset.warnings, *[note] * bool(others)),
        layout=f"{dataset.layout}. Each DICOM series is a sample, named after its first file",
    )


def _is_a_volume(slices: dict[Sample, float | None], is_wanted: bool) -> bool:
    if len({(sample.label, sample.side, sample.fold) for sample in slices}) > 1:
        return False
    return len(slices) > 1 if is_wanted else len({*slices.values()} - {None}) == len(slices) >= _LEAST_SLICES

"""What `evoweight predict` does: from the paths that a user names to rows of CSV."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.inspection import inspect_samples, notes_of
from evoweight.data.likeness import differences, refuse_unlike
from evoweight.data.media.kinds import Finding
from evoweight.data.new_samples import new_samples
from evoweight.methods.familiarity import SHARE_FLAGGED
from evoweight.methods.model import Model
from evoweight.support.csv_text import escape
from evoweight.support.errors import DataWarning, Notice, some, stop_if_any


def samples_in(model: Model, paths: Sequence[Path]) -> tuple[list[str], Any]:
    """Their names, and what the model takes. Every input is checked first, so output is whole or empty."""
    stop_if_any([f"{path}: no such folder or file" for path in paths if not path.exists()])
    if model.channels:
        return _files(model, paths)
    from evoweight.methods.new_rows import new_rows  # Slow to import.

    return new_rows(model, paths)


def predictions(model: Model, names: Sequence[str], samples: Any, probabilities: bool) -> str:
    """CSV of the class scores, or else of each sample's probabilities and whether it is unfamiliar."""
    scores, unfamiliar, _ = model.judged(samples)
    values = model.known_trust().calibration(scores) if probabilities else scores
    flags = [[str(flag).lower()] for flag in unfamiliar] if probabilities else [[]] * len(names)
    if model.trust and unfamiliar is not None:
        _warn_of_unfamiliar(names, unfamiliar, model.trust.familiarity.has_bar)
    labels, likeliest = (model.outcome.decoded(each, model.classes_) for each in (scores, values))
    if unlikely := np.sum(labels != likeliest):
        _warn(
            f"for {unlikely} sample(s), the label is not the likeliest class. Labels weigh all classes "
            "alike, so that rare ones are found, while probabilities follow the frequencies in training"
        )
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(
        ["sample", "label", *(["unfamiliar"] if probabilities else []), *map(escape, model.classes_)]
    )
    for name, label, flag, row in zip(names, labels, flags, values, strict=True):
        writer.writerow([escape(name), escape(label), *flag, *row.tolist()])
    return text.getvalue()


def compared_with_training(model: Model, findings: Mapping[str, Finding]) -> list[str]:
    """Refuse samples that the model cannot take, and name what else differs from its training samples."""
    refuse_unlike(model.reading or {}, findings)
    images = getattr(model.descriptor, "images", None)
    rescale = images.learned.rescale if images and images.learned else None
    return list(
        differences(model.reading or {}, findings.values(), bool(images and images.size), rescale or 1)
    )


def _warn_of_unfamiliar(names: Sequence[str], unfamiliar: np.ndarray, has_bar: bool) -> None:
    if flagged := [name for name, flag in zip(names, unfamiliar, strict=True) if flag]:
        _warn(
            f"{len(flagged)} of {len(names)} sample(s) are unfamiliar, where up to {SHARE_FLAGGED:.1%} "
            "of ordinary ones are. They are unlike the training samples, so their labels cannot be trusted: "
            f"{some(flagged)}"
        )
    elif not has_bar:
        _warn("the model had too few training samples or groups to tell which samples are unfamiliar")


def _warn(message: str | Notice) -> None:
    warnings.warn(DataWarning(message), stacklevel=2)


def _files(model: Model, paths: Sequence[Path]) -> tuple[list[str], Any]:
    descriptor, reading, ignored = model.descriptor, model.reading or {}, list[Path]()
    samples = [
        sample.source for path in paths for sample in new_samples(path, descriptor.takes, reading, ignored)
    ]
    repeated = {path for path, times in Counter(sample.path for sample in samples).items() if times > 1}
    names = [f"{s}[{s.mask}]" if s.mask and s.path in repeated else str(s) for s in samples]
    seen = inspect_samples(samples, descriptor.takes, descriptor.reading(), memo=None)
    findings = dict(zip(names, seen, strict=True))
    stop_if_any([finding.problem for finding in findings.values() if finding.problem])
    for difference in compared_with_training(model, findings):
        _warn(difference)
    if ignored:
        _warn(f"ignored: {some(sorted(map(str, ignored)), 20)}")
    if blank := [name for name, finding in findings.items() if finding.blank]:
        _warn(f"these are blank, so their labels mean nothing: {some(blank, 20)}")
    for note in notes_of(findings):
        _warn(note)
    return names, [sample.given for sample in samples]

"""Finds confounds: facts such as a file's size that predict a sample's label or its side of the split."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from statistics import mode
from typing import Any

import numpy as np

from evoweight.data.dataset import Sample, columns_of
from evoweight.data.media.kinds import PICTURE_MEDIA, Finding
from evoweight.data.splits import Splits
from evoweight.support.errors import listed

# Each is a share of the way from chance to a perfect score.
_PREDICTS, _PARTS_THE_SIDES, _IS_THE_LABEL = 0.2, 0.6, 0.9
_TIMES_CHANCE, _SIZE = 3, "the images' size"
_MARKED, _UNMARKED = 0.5, 0.1
_LEAST_STANDARD_ERRORS = 3.5
_MOST_BINS, _SAMPLES_A_BIN = 20, 8

Traits = dict[str, tuple[list[str], np.ndarray]]
"""By name: each sample's value as it is shown, and the number of its category."""


def confound_warnings(
    findings: Mapping[Sample, Finding],
    kind: str,
    splits: Splits,
    has_numbers: bool = False,
    is_size_settled: bool = False,
) -> list[str]:
    if not splits.folds:
        return []
    files, of_what = _of_files(findings, kind), " for its lowest, middle and highest third" * has_numbers
    labels = _classes(splits.labels, has_numbers)
    units = _numbered(splits.groups) if splits.groups[0] else np.arange(len(labels))
    columns = {
        f"the column '{header}'": (cells, _categories(cells))
        for header, cells in columns_of(list(findings)).items()
    }
    warnings = list(_between_sides(files, splits)) if splits.folds[splits.model_fold]["train"] else []
    for name, (_, categories) in (files | columns).items():
        score, chance = predicted_by(categories, labels, units)
        figures = f"a balanced accuracy of {score:.0%}{of_what} from that alone, where chance is {chance:.0%}"
        if name in columns and score > chance + _IS_THE_LABEL * (1 - chance):
            warnings.append(
                f"{name} is nearly the label itself ({figures}). If it is a site, a batch or a patient, "
                "a model cannot tell that from the class, and its score may mean nothing"
            )
        elif _predicts(score, chance) and not (name == _SIZE and is_size_settled):
            advice = ". Set 'images.size_is' to say why, and outside `fit` perhaps 'images.size'" * (
                name == _SIZE
            )
            warnings.append(
                f"{name} predicts the label ({figures}), so a model may learn that instead{advice}"
            )
    return warnings + list(_burnt_in(findings, labels))


def size_question(
    training: Collection[Finding], labels: Sequence[Any], groups: Any, has_numbers: bool, key: str
) -> str:
    """Empty, unless the training images' size predicts their label. `key` is the setting that answers it."""
    if not (sizes := _of_sizes(training)):
        return ""
    classes, units = (
        _classes(labels, has_numbers),
        np.arange(len(labels)) if groups is None else _numbered(groups),
    )
    if not _predicts(*(found := predicted_by(sizes[_SIZE][1], classes, units))):
        return ""
    return (
        f"the images' size alone predicts the label, with a balanced accuracy of {found[0]:.0%} where "
        f"chance is {found[1]:.0%}. Say why they differ in size. Set {key} to\n  real, if they have one "
        "magnification and show objects of different sizes. Size is then used\n  cropping, if they have "
        "one magnification and were cut out with more or less margin. All are then cut to one size\n  "
        "resolution, if they come from different cameras or were scaled. All are then scaled to one size"
    )


def _predicts(score: float, chance: float) -> bool:
    return score > min(chance + _PREDICTS * (1 - chance), _TIMES_CHANCE * chance)


def _classes(labels: Sequence[Any], has_numbers: bool) -> np.ndarray:
    return _numbered(_binned(np.array(labels, float), 3) if has_numbers else labels)


def _burnt_in(findings: Mapping[Sample, Finding], labels: np.ndarray) -> Iterator[str]:
    """Most images of one class have a mark at some place, where those of another have none."""
    marks = np.array([seen.marked for seen in findings.values()], np.uint64)
    cells = np.unpackbits(marks.view(np.uint8).reshape(-1, 8), axis=1).astype(float)
    shares = np.array([cells[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    most, least, counts = shares.argmax(axis=0), shares.argmin(axis=0), np.bincount(labels)
    high, low = shares.max(axis=0), shares.min(axis=0)
    common = (high * counts[most] + low * counts[least]) / (counts[most] + counts[least])
    errors = np.sqrt(common * (1 - common) * (1 / counts[most] + 1 / counts[least]))
    # Foil, shelves and other glittering subjects have such marks all over.
    stands_out = high - np.median(shares, axis=1)[most] >= _MARKED
    if (is_telling := stands_out & (low <= _UNMARKED) & (high - low > _LEAST_STANDARD_ERRORS * errors)).any():
        cell = np.argmax((high - low) * is_telling)
        yield (
            f"the same pixels recur near an edge in {high[cell]:.0%} of the images of one class, and in "
            f"{low[cell]:.0%} of another's. If a scale bar or a label is burnt into them, a model will learn "
            "that instead. Export the images without it"
        )


def predicted_by(categories: np.ndarray, labels: np.ndarray, units: np.ndarray) -> tuple[float, float]:
    """The balanced accuracy of a vote among other units' samples of the same category, and that of chance.

    A score that chance might give counts as chance.
    """
    sizes = np.bincount(labels)
    chance, pairs = 1 / len(sizes), _numbered(units * (categories.max() + 1) + categories)
    votes, votes_of_unit = (np.zeros((keys.max() + 1, len(sizes))) for keys in (categories, pairs))
    np.add.at(votes, (categories, labels), 1)
    np.add.at(votes_of_unit, (pairs, labels), 1)
    shares = (votes[categories] - votes_of_unit[pairs]) / sizes
    is_top = shares == shares.max(axis=1, keepdims=True)
    hits = is_top[np.arange(len(labels)), labels] / is_top.sum(axis=1)
    score = float(np.mean(np.bincount(labels, hits) / sizes))
    independent = np.array([len(np.unique(pairs[labels == label])) for label in range(len(sizes))])
    error = np.sqrt(chance * (1 - chance) * np.sum(1 / independent)) / len(sizes)
    # A perfect score is worth a word even where few groups leave it in doubt.
    is_clear = score - chance > _LEAST_STANDARD_ERRORS * error or (score == 1 and len(labels) >= 12)
    return score if is_clear else chance, chance


def _between_sides(traits: Traits, splits: Splits) -> Iterator[str]:
    for name, (values, categories) in traits.items():
        for fold in splits.scored_folds:
            train, test = (splits.folds[fold][side] for side in ("train", "test"))
            sides = np.repeat([0, 1], [len(train), len(test)])
            score, chance = predicted_by(categories[train + test], sides, np.arange(len(sides)))
            if score > chance + _PARTS_THE_SIDES * (1 - chance):
                usual = [mode(values[row] for row in rows) for rows in (train, test)]
                where = f" of fold {fold}" if len(splits.scored_folds) > 1 else ""
                yield (
                    f"{name} differs between the training and the test rows{where} (most often {usual[0]} "
                    f"against {usual[1]}). They seem to come from different sources"
                )
                break


def _of_files(findings: Mapping[Sample, Finding], kind: str) -> Traits:
    """The length of a recording, and the size of an object, may well be what marks its class."""
    values = {
        "the file type": [sample.path.suffix.lower().replace("jpeg", "jpg") for sample in findings],
        "the bit depth" if kind in PICTURE_MEDIA else "the recording's format": [
            seen.form for seen in findings.values()
        ],
        "having a mask": ["a mask" if sample.source.mask else "none" for sample in findings],
        "the names of the channels": [
            listed(sorted(seen.stain_names) or ["none"]) for seen in findings.values()
        ],
    }
    if kind == "volumes":
        values["the spacing of the voxels"] = [
            " x ".join(f"{size:.2g}" for size in seen.spacing) for seen in findings.values()
        ]
    traits = {name: (cells, _numbered(cells)) for name, cells in values.items() if len(set(cells)) > 1}
    return traits | (_of_sizes(findings.values()) if kind == "images" else {})


def _of_sizes(findings: Collection[Finding]) -> Traits:
    sides = [(seen.size // max(1, seen.shorter_side), seen.shorter_side) for seen in findings]
    if len(set(sides)) < 2 or all(seen.is_cut for seen in findings):
        return {}
    texts, times = [f"{longer} x {shorter} pixels" for longer, shorter in sides], Counter(sides)
    bins = _binned(np.prod(sides, axis=1))
    keys = [text if times[shape] > 2 else str(at) for text, shape, at in zip(texts, sides, bins, strict=True)]
    return {_SIZE: (texts, _numbered(keys))}


def _categories(cells: list[str]) -> np.ndarray:
    """Many different numbers go into bins. Whole numbers that all differ are ids, and stay apart."""
    distinct = set(cells)
    is_id = len(distinct) == len(cells) and all(cell.isdecimal() for cell in cells)
    try:
        numbers = np.array([float(cell.replace(",", ".") or "nan") for cell in cells])
    except ValueError:
        return _numbered(cells)
    return _numbered(cells) if is_id or len(distinct) <= _MOST_BINS else _binned(numbers)


def _binned(numbers: np.ndarray, most: int = _MOST_BINS) -> np.ndarray:
    count = np.clip(len(numbers) // _SAMPLES_A_BIN, 2, most)
    return np.searchsorted(np.sort(numbers), numbers) * count // len(numbers)


def _numbered(values: Sequence[str] | np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]

"""What may bias a study's scores without making it impossible."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from evoweight.data.dataset import Sample
from evoweight.data.media.kinds import Finding
from evoweight.data.splits import Splits
from evoweight.data.tables.numbers import MISSING
from evoweight.support.errors import Notice, some

ON_BOTH_SIDES = "identical samples in both training and test rows, which inflates the scores"


def identical_sets(findings: Mapping[Sample, Finding]) -> list[list[int]]:
    """The rows of the samples whose content is the same."""
    rows_by_digest = defaultdict(list)
    for row, seen in enumerate(findings.values()):
        rows_by_digest[seen.content or seen.digest].append(row)
    return [rows for digest, rows in rows_by_digest.items() if digest and len(rows) > 1]


def on_both_sides(sets: Sequence[list[int]], splits: Splits) -> list[list[int]]:
    sides = [(set(fold["train"]), set(fold["test"])) for fold in splits.folds.values()]
    return [rows for rows in sets if any(train & set(rows) and test & set(rows) for train, test in sides)]


def duplicate_warnings(sets: Sequence[list[int]], samples: Sequence[Sample], splits: Splits) -> list[Notice]:
    kinds = {
        "identical samples": sets,
        ON_BOTH_SIDES: on_both_sides(sets, splits),
        "identical samples with different labels": [
            rows for rows in sets if len({samples[row].label for row in rows}) > 1
        ],
    }
    named = {kind: [" = ".join(samples[r].name for r in rows) for rows in of] for kind, of in kinds.items()}
    return [Notice(f"{len(sets)} set(s) of {kind}", some(sets, 20)) for kind, sets in named.items() if sets]


def label_problems(samples: Iterable[Sample]) -> list[str]:
    """A slip of the hand would split a class in two, or make one of the samples that lack a label."""
    spellings, labels = defaultdict(list), sorted({sample.label for sample in samples})
    for label in labels:
        # A lone letter's case may well mark a class, as for handwriting or genotypes.
        letters = "".join(unicodedata.normalize("NFKC", label).rstrip(".").split())
        spellings[letters.casefold() if len(letters) > 2 else letters].append(label)
    return [
        f"the label {label!r} looks like a missing value. List the real classes in 'classes', with this one "
        "if it is real"
        for label in labels
        if label.casefold() in MISSING - {"-"} | {"unlabelled", "unlabeled"}
    ] + [
        f"the labels {' and '.join(map(repr, alike))} differ only in spelling. If they are one class, spell "
        "them alike. If not, list all classes in 'classes'"
        for alike in spellings.values()
        if len(alike) > 1
    ]


def vocabulary_problems(
    path: Path, learned_from: Iterable[int], samples: Sequence[Sample], splits: Splits
) -> list[str]:
    """`learned_from` are the rows of the file that its words were learned from."""
    tested = {samples[row].row for fold in splits.folds.values() for row in fold["test"]}
    if not (count := len(tested.intersection(learned_from))):
        return []
    return [
        f"{path}: its words were learned from {count} of the samples that would now be tested, which would "
        "inflate the scores. Use the counts.h5 of a scored fold, without the key 'split'. For another split, "
        "start from the samples' own files."
    ]


def split_warnings(splits: Splits, has_classes: bool = True) -> list[Notice]:
    warnings = []
    for fold in splits.scored_folds if has_classes else ():
        train, test = ({splits.labels[row] for row in splits.folds[fold][side]} for side in ("train", "test"))
        if train - test:
            warnings.append(f"fold {fold} has no test sample of class {some(sorted(train - test))}")
        if test - train:
            warnings.append(f"fold {fold} has no training sample of class {some(sorted(test - train))}")
    used = {row for fold in splits.folds.values() for rows in fold.values() for row in rows}
    if len(used) < len(splits.samples):
        warnings.append(f"test_per_class leaves {len(splits.samples) - len(used)} samples unused")
    return list(map(Notice, warnings))

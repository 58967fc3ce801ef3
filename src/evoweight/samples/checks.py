"""What may bias a study's scores without making it impossible."""

from collections import defaultdict
from collections.abc import Sequence

from evoweight.errors import some
from evoweight.samples.splits_file import Splits


def duplicate_warnings(splits: Splits, digests: Sequence[str]) -> list[str]:
    rows_by_digest = defaultdict(list)
    for row, digest in enumerate(digests):
        rows_by_digest[digest].append(row)
    copies = [rows for rows in rows_by_digest.values() if len(rows) > 1]
    sides = [(set(fold["train"]), set(fold["test"])) for fold in splits.folds.values()]
    kinds = {
        "identical files": copies,
        "identical files in both training and test rows, which inflates the scores": [
            rows for rows in copies if any(train & set(rows) and test & set(rows) for train, test in sides)
        ],
        "identical files with different labels": [
            rows for rows in copies if len({splits.labels[row] for row in rows}) > 1
        ],
    }
    named = {
        kind: [" = ".join(splits.samples[r] for r in rows) for rows in sets] for kind, sets in kinds.items()
    }
    return [f"{len(sets)} set(s) of {kind}: {some(sets, 3)}" for kind, sets in named.items() if sets]


def split_warnings(splits: Splits) -> list[str]:
    found = []
    for fold in splits.scored_folds:
        train, test = ({splits.labels[row] for row in splits.folds[fold][side]} for side in ("train", "test"))
        if train - test:
            found.append(f"fold {fold} has no test sample of class {some(sorted(train - test))}")
        if test - train:
            found.append(f"fold {fold} has no training sample of class {some(sorted(test - train))}")
    used = {row for fold in splits.folds.values() for rows in fold.values() for row in rows}
    if len(used) < len(splits.samples):
        found.append(f"test_per_class leaves {len(splits.samples) - len(used)} samples unused")
    return found

"""What may bias a study's scores without making it impossible."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

from evoweight.data.dataset import ON_BOTH_SIDES, Sample
from evoweight.data.splits import Splits
from evoweight.data.tables.numbers import MISSING
from evoweight.support.errors import some


def duplicate_warnings(digests: Mapping[Sample, str], splits: Splits) -> list[str]:
    """`digests` is in the order of the split's rows. An empty one matches nothing."""
    samples, rows_by_digest = list(digests), defaultdict(list)
    for row, digest in enumerate(digests.values()):
        rows_by_digest[digest].append(row)
    copies = [rows for digest, rows in rows_by_digest.items() if digest and len(rows) > 1]
    sides = [(set(fold["train"]), set(fold["test"])) for fold in splits.folds.values()]
    kinds = {
        "identical samples": copies,
        ON_BOTH_SIDES: [
            rows for rows in copies if any(train & set(rows) and test & set(rows) for train, test in sides)
        ],
        "identical samples with different labels": [
            rows for rows in copies if len({samples[row].label for row in rows}) > 1
        ],
    }
    named = {
        kind: [" = ".join(samples[r].name for r in rows) for rows in sets] for kind, sets in kinds.items()
    }
    return [f"{len(sets)} set(s) of {kind}: {some(sets, 20)}" for kind, sets in named.items() if sets]


def spelling_warnings(samples: Iterable[Sample]) -> list[str]:
    """Labels and groups stay as they were typed, but a slip of the hand would split one in two."""
    spellings = defaultdict(set)
    for sample in samples:
        for role, text in (("classes", sample.label), ("groups", sample.group)):
            letters = "".join(unicodedata.normalize("NFKC", text).casefold().rstrip(".").split())
            spellings[role, letters].add(text)
    gaps = sorted({text for (role, _), texts in spellings.items() for text in texts if role == "classes"})
    return [
        f"the label {text!r} looks like a missing value, but counts as a class; 'classes' can leave it out"
        for text in gaps
        if text.casefold() in MISSING - {"-"} | {"none", "unknown", "unlabelled", "unlabeled"}
    ] + [
        f"{' and '.join(map(repr, sorted(texts)))} count as different {role}"
        for (role, _), texts in spellings.items()
        if len(texts) > 1
    ]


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

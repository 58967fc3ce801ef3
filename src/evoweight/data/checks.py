"""What may bias a study's scores without making it impossible."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from evoweight.data.dataset import Sample
from evoweight.data.media.kinds import Finding
from evoweight.data.splits import Splits
from evoweight.data.tables.column_roles import is_date
from evoweight.data.tables.numbers import MISSING
from evoweight.support.errors import Notice, some

ON_BOTH_SIDES = "identical samples in both training and test rows, which inflates the scores"
_MONTH = "(jan|feb|m[aä]r|mrz|apr|ma[iy]|ju[ln]|aug|sept?|o[ck]t|nov|de[cz])"
_SHORT_DATE = re.compile(rf"(?i)\d\d?[-. ]+{_MONTH}|{_MONTH}[- ]\d\d?|(3[6-9]|4\d)\d{{3}}")
"""As a spreadsheet shows a date without its year, or as its number of days."""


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
    return (
        [*_several_in_one(labels), *_dates_among_names(labels)]
        + [
            f"the label {label!r} looks like a missing value. List the real classes in 'classes', with this "
            "one if it is real"
            for label in labels
            if label.casefold() in MISSING - {"-"} | {"unlabelled", "unlabeled"}
        ]
        + [
            f"the labels {' and '.join(map(repr, alike))} differ only in spelling. If they are one class, "
            "spell them alike. If not, list all classes in 'classes'"
            for alike in spellings.values()
            if len(alike) > 1
        ]
    )


def _several_in_one(labels: Sequence[str]) -> Iterator[str]:
    """A+B may well be one treatment, so there it takes the same parts in two orders."""
    known = set(labels)
    for signs, is_telling in ((r"[|;]", any), (r"[,|;\s]", all), (r"[,|;\s+/&]", None)):
        cut = {label: {part.strip("[]()'\" ") for part in re.split(signs, label)} - {""} for label in labels}
        sets = {
            label: frozenset(parts)
            for label, parts in cut.items()
            if len(parts) > 1 and not re.fullmatch(r"-?\d+,\d+", label)
        }
        times, singles = (
            Counter(sets.values()),
            known | {part for parts in cut.values() if len(parts) == 1 for part in parts},
        )
        several = [
            label
            for label, parts in sets.items()
            if times[parts] > 1 or (is_telling and is_telling(p in singles for p in parts))
        ]
        if several:
            yield (
                f"some cells hold several labels: {some(list(map(repr, several)))}. A model learns one "
                "label a sample. Give each finding a column of its own, and set 'columns.label' to one. If "
                "each combination is a class, spell it one way and list all classes in 'classes'"
            )
            return


def _dates_among_names(labels: Sequence[str]) -> Iterator[str]:
    dates = [label for label in labels if is_date(label) or _SHORT_DATE.fullmatch(label)]
    if dates and any(re.fullmatch(r"[A-Za-z][\w-]*", label) for label in {*labels} - {*dates}):
        yield (
            f"some labels are dates among names: {some(list(map(repr, dates)))}. A spreadsheet turns genes "
            "such as SEPT2 and MARCH1 into dates. Format the column as text, and type them again. If they "
            "are real, list all classes in 'classes'"
        )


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

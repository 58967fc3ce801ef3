"""Whether labels are classes, grades or numbers, and how they are sorted and stratified."""

import math
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from natsort import natsorted, ns

from evoweight.data.dataset import Dataset, Sample
from evoweight.data.question import Question
from evoweight.data.tables.numbers import decimal_mark, looks_numeric, values_of
from evoweight.support.errors import InputError, some, suggest

NUMBER = "number"
LEAST_NUMBERS = 10
"""The samples or groups that it takes to learn a number and to test that."""
_SURELY_CLASSES, _LIKELY_CLASSES = 10, 20
"""Numbers of different labels."""
_MOST_STRATA, _UNITS_A_STRATUM = 10, 10
_LARGEST = 1e30


def in_natural_order(labels: Iterable[Any]) -> list[Any]:
    """As people sort: 3 comes before 10, also within a name."""
    distinct = sorted(set(labels), key=str)
    values = _numbers(list(map(str, distinct)))
    if len(values) == len(distinct):
        return sorted(distinct, key=lambda label: values[str(label)])
    return natsorted(
        distinct, lambda label: str(label).replace(",", "."), alg=ns.FLOAT | ns.NOEXP | ns.IGNORECASE
    )


def arranged(labels: Iterable[Any], order: Sequence[str]) -> list[Any]:
    """The different labels in this order. Any others follow, as people would sort them."""
    places = {name: at for at, name in enumerate(order)}
    return sorted(in_natural_order(labels), key=lambda label: places.get(str(label), len(places)))


def number_strata(values: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Ranges that hold equally many groups, or else samples, numbered from 0."""
    units = np.arange(len(values))
    if groups is not None and len(np.unique(groups)) >= 4:
        units = np.unique(groups, return_inverse=True)[1]
    means = np.bincount(units, values) / np.bincount(units)
    count = np.clip(len(means) // _UNITS_A_STRATUM, min(2, len(means)), _MOST_STRATA)
    return (np.argsort(np.argsort(means, kind="stable")) * count // len(means))[units]


def stratified(samples: Sequence[Sample], kind: str) -> list[Sample]:
    """The samples, with the stratum that a split keeps in proportion as their label."""
    if kind != NUMBER or not samples:
        return list(samples)
    groups = np.array([sample.group for sample in samples]) if samples[0].group else None
    strata = number_strata(np.array([float(sample.label) for sample in samples]), groups)
    return [replace(sample, label=f"range {at + 1}") for sample, at in zip(samples, strata, strict=True)]


def read_labels(
    dataset: Dataset, question: Question, classes: Sequence[str] = (), decimal: str | None = None
) -> tuple[Dataset, dict[str, Any]]:
    """The data set with any numbers spelt alike, and the keys of its `Outcome`."""
    named = "ordered" if question.order else "classes" if classes or question.positive else None
    if (kind := question.outcome or named or _usual_kind(dataset.samples)) == NUMBER:
        return _with_numbers(dataset, decimal), {"kind": NUMBER}
    labels = {sample.label for sample in dataset.samples}
    order = _order(question.order, labels) if kind == "ordered" else list(classes)
    positive = spelt_like(question.positive, labels)
    if unknown := [name for name in positive if name not in labels]:
        raise InputError(f"positive: there is no class '{unknown[0]}'. {suggest(unknown[0], sorted(labels))}")
    if positive and labels <= set(positive):
        raise InputError("positive: it lists every class, so no sample would be negative")
    decision = question.model_dump(include={"sensitivity", "specificity"})
    return dataset, {"kind": kind, "order": order, "positive": positive, **decision}


def _numbers(texts: Collection[str], decimal: str | None = None) -> dict[str, float]:
    values = values_of(texts, decimal or decimal_mark(texts, "") or ",")
    return {text: value for text, value in values.items() if abs(value) < _LARGEST}


def _usual_kind(samples: Sequence[Sample]) -> str:
    """Test samples have no say. A group or a cut file that has one value counts once."""
    pairs = {
        (sample.label, sample.group or (sample.origin if sample.excerpt else "") or sample.name)
        for sample in samples
        if sample.side != "test"
    }
    sizes = Counter(label for label, _ in pairs)
    values = sorted(_numbers(sizes).values())
    # A few cells such as NA or <5 do not make classes of the numbers. They are refused one by one.
    if len(values) <= _SURELY_CLASSES or len(values) < 0.8 * len(sizes):
        return "classes"
    if values in (list(range(len(values))), list(range(1, len(values) + 1))):
        return "classes"
    each, has_fractions = len(pairs) / len(sizes), not all(value.is_integer() for value in values)
    if len(values) <= _LIKELY_CLASSES:
        return NUMBER if each < 3 else "classes"
    if has_fractions or each < 5:
        return NUMBER
    if max(sizes.values()) <= 2 * min(sizes.values()):
        return "classes"
    raise InputError(
        f"the labels are {len(values)} different whole numbers, from {values[0]:g} to {values[-1]:g}. If "
        "they are measurements, set 'outcome' to number. If they stand for classes, set it to classes."
    )


def _with_numbers(dataset: Dataset, decimal: str | None) -> Dataset:
    texts = {sample.label for sample in dataset.samples}
    if not (mark := decimal or decimal_mark(texts, dataset.separator)):
        raise InputError(
            f"the label '{min(filter(looks_numeric, texts), key=str.isdecimal)}' may be a decimal or a "
            "number in the thousands. Set 'decimal' to the decimal mark, '.' or ','."
        )
    values = _numbers(texts, mark)
    problems = tuple(
        f"the label of {sample.name} is '{sample.label}', which is no number. Correct it, or remove the "
        "sample."
        for sample in dataset.samples
        if sample.label not in values
    )
    samples = (
        replace(sample, label=repr(values[sample.label]).removesuffix(".0"))
        for sample in dataset.samples
        if sample.label in values
    )
    return replace(dataset, samples=tuple(samples), problems=dataset.problems + problems[:20])


def _order(given: Sequence[str], labels: Collection[str]) -> list[str]:
    if not given and len(_numbers(labels)) < len(labels):
        raise InputError(
            "outcome: these labels are no numbers, so their order is not known. List them from lowest to "
            f"highest in 'order': {some(in_natural_order(labels), 20)}"
        )
    order = spelt_like(given, labels) or in_natural_order(labels)
    if missing := [repr(label) for label in in_natural_order(labels) if label not in order]:
        raise InputError(f"order: it lacks the class {some(missing)}. It lists {some(order, 20)}.")
    return order


def spelt_like(names: Sequence[str], labels: Collection[str]) -> list[str]:
    """A config's 0.1 is a sheet's 0,10, and its High is their high."""
    values, names = _numbers(labels), [unicodedata.normalize("NFC", name) for name in names]

    def spelt(name: str) -> str:
        number = _numbers([name]).get(name, math.nan)
        alike = [
            text
            for text in labels
            if text.casefold().split() == name.casefold().split() or values.get(text) == number
        ]
        return alike[0] if len(alike) == 1 else name

    return list(map(spelt, names))

"""The files of a report, for the rules, the plan and `evaluate` alike."""

from collections.abc import Iterable

from evoweight.report.contents import OF_SAMPLES, STORED, TEXTS, TYPESET, Subject
from evoweight.workflow import paths


def tables(datasets: Iterable[str]) -> dict[str, str]:
    """The stored tables, by name. The data sets are given by the names that users gave them."""
    files = {name: f"{paths.TABLES}/{name}.csv" for name in (*STORED, *OF_SAMPLES)}
    return files | {
        f"class_scores/{name}": paths.CLASS_SCORES.format(dataset=paths.safe_id(name)) for name in datasets
    }


def typeset(name: str) -> list[str]:
    return [f"{paths.TABLES}/{name}.{suffix}" for suffix in ("csv", "md", "tex")]


def texts() -> list[str]:
    """All that is written beside the figures."""
    others = (f"{paths.TABLES}/{name}" for name in TEXTS)
    return [paths.PAGE, paths.SUMMARY, *(file for name in TYPESET for file in typeset(name)), *others]


def figure(subject: Subject, formats: Iterable[str]) -> list[str]:
    names = "/".join(map(paths.safe_id, filter(None, subject[:3])))
    stem = f"{paths.FIGURES}/{names}-{subject.preset}" if subject.preset else f"{paths.FIGURES}/{names}"
    return [f"{stem}.{suffix}" for suffix in formats]

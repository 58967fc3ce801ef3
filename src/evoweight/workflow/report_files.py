"""The files of a report, for the rules, the plan and `evaluate` alike."""

from collections.abc import Iterable

from evoweight.report.contents import KEY, OF_SAMPLES, STORED, TEXTS, TYPESET, Subject
from evoweight.workflow import paths


def tables(datasets: Iterable[str]) -> dict[str, str]:
    """The stored tables, by name. The data sets are given by the names that users gave them."""
    files = {name: f"{paths.TABLES}/{name}.csv" for name in (*STORED, *OF_SAMPLES)}
    patterns = {"class_scores": paths.CLASS_SCORES, "unlabelled": paths.UNLABELLED_ANSWERS}
    return files | {
        f"{kind}/{name}": pattern.format(dataset=paths.safe_id(name))
        for name in datasets
        for kind, pattern in patterns.items()
    }


def typeset(name: str) -> list[str]:
    return [f"{paths.TABLES}/{name}.{suffix}" for suffix in ("csv", "md", "tex")]


def texts(tables: Iterable[str] = (*TYPESET, KEY)) -> list[str]:
    """All that is written beside the figures."""
    others = (f"{paths.TABLES}/{name}" for name in TEXTS)
    files = (file for name in tables for file in (typeset(name) if name != KEY else typeset(name)[:1]))
    return [paths.PAGE, paths.SUMMARY, *files, *others]


def figure(subject: Subject, formats: Iterable[str]) -> list[str]:
    names = "/".join(map(paths.safe_id, filter(None, subject[:3])))
    stem = f"{paths.FIGURES}/{names}-{subject.preset}" if subject.preset else f"{paths.FIGURES}/{names}"
    return [f"{stem}.{suffix}" for suffix in formats]

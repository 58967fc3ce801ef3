"""Users' names, cut or wrapped to fit."""

import re
from collections.abc import Sequence
from textwrap import wrap
from unicodedata import east_asian_width

from evoweight.report.contents import Subject
from evoweight.report.settings import Style


def span(text: str) -> float:
    """The text's width in ordinary letters."""
    return sum(1.8 if east_asian_width(c) in "WF" else 1.25 if c.isupper() else 1 for c in text)


def _printable(name: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in name).split())


def shortened(name: str, letters: int) -> str:
    """The middle goes, as long names tend to differ at their ends."""
    text = full = _printable(name)
    kept = min(len(full), letters)
    while span(text) > letters and kept > 2:
        kept -= 1
        text = f"{full[: kept - kept // 2]}…{full[len(full) - kept // 2 :]}"
    return text


def whole_lines(name: str, letters: int) -> list[str]:
    """A class's name is never cut. It takes as many lines as it needs, and is broken between words."""
    lines = [""]
    for word in re.findall(r"[^ _/-]*[ _/-]?", _printable(name)):
        for piece in word if span(word.rstrip()) > letters else [word]:
            if lines[-1] and span((lines[-1] + piece).rstrip()) > letters:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def distinct(names: Sequence[str], letters: int) -> list[str]:
    """The names, shortened, and numbered if that would make two alike."""
    texts = [shortened(name, letters) for name in names]
    if len(set(texts)) == len(set(names)):
        return texts
    return [f"{number} {shortened(name, letters - 3)}" for number, name in enumerate(names, 1)]


def wrapped(text: str, style: Style, inches: float, lines: int = 2) -> str:
    letters = style.letters(inches)
    text = shortened(text, int(lines * 0.85 * letters))
    return "\n".join(wrap(text, max(4, int(letters * len(text) / (span(text) or 1)))))


def title_of(subject: Subject, style: Style, inches: float, *more: str) -> str:
    dataset = shortened(style.names.dataset(subject.dataset), style.letters(inches) - 4)
    usual = ", ".join(filter(None, (dataset, style.names.feature_set(subject.features), *more)))
    title = style.title(subject.kind, usual)
    return wrapped(title, style, inches - 0.1, 2 if title == usual else 4)

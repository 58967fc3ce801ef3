"""Finds an installed font for every letter of users' names."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager, ft2font

from evoweight.support.errors import DataWarning, InputError, suggest


@cache
def _installed() -> list[str]:
    """Families, sans first. Matplotlib's own list misses those installed since it was made."""
    manager = font_manager.fontManager
    for path in sorted(set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}):
        with suppress(OSError, RuntimeError, ValueError):
            manager.addfont(path)
    regular = {font.name for font in manager.ttflist if (font.style, font.weight) == ("normal", 400)}
    # This one has a box for every letter.
    regular -= {name for name in regular if name.startswith("Last Resort")}
    return sorted(regular, key=lambda name: ("Sans" not in name, "Mono" in name, name))


def require_font(family: str) -> None:
    if family not in {font.name for font in font_manager.fontManager.ttflist} and family not in _installed():
        raise InputError(f"report.font: '{family}' is not installed. {suggest(family, _installed())}")


@cache
def _face(family: str) -> ft2font.FT2Font:
    return font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))


def _has(family: str, letter: str) -> bool:
    return bool(_face(family).get_char_index(ord(letter)))


def cover(texts: Iterable[Any]) -> bool:
    """Give each text the further fonts that it needs. True if all fonts are TrueType."""
    used = set()
    for text in texts:
        families = list(text.get_fontfamily())
        for letter in sorted(set(text.get_text())):
            if not letter.isascii() and not any(_has(family, letter) for family in families):
                families += filter(None, [_family_with(letter)])
                text.set_fontfamily(families)
        used.update(families)
    return all(_face(family).get_sfnt_table("maxp")["version"][0] == 1 for family in used)  # type: ignore[index]


@cache
def _family_with(letter: str) -> str | None:
    return next((family for family in _installed() if _has(family, letter)), None)


def printable(name: str) -> str:
    """On one line. A letter that no font has is spelt as its code, where it would be an empty box."""

    def shown(letter: str) -> str:
        if letter.isascii() and letter.isprintable():
            return letter
        if any(_has(family, letter) for family in matplotlib.rcParams["font.family"]) or _family_with(letter):
            return letter
        message = "some names have letters that no installed font has. Install Noto's fonts, and draw again."
        warnings.warn(message, DataWarning, stacklevel=2)
        return f"[{ord(letter):04X}]"

    return "".join(map(shown, " ".join(name.split())))

"""The installed fonts, for users' names in any script."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties

from evoweight.support.errors import InputError, suggest


@cache
def _installed() -> list[str]:
    """The installed families, sans first. Matplotlib's own list misses those installed since it was made."""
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


def cover(texts: Iterable[Any]) -> bool:
    """Let Matplotlib fall back on every installed font for texts in other scripts. True if there are none."""
    foreign = [text for text in texts if re.search(r"[^\0-\u052f\u2000-\u22ff]", text.get_text())]
    for text in foreign:
        text.set_fontfamily([*text.get_fontfamily(), *_installed()])
    return not foreign and font_manager.findfont(FontProperties()).lower().endswith(".ttf")

"""Keeps users' text from running as a formula when a spreadsheet opens our CSV files."""

import re

_RISKY = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def escape(text: str) -> str:
    """Put an apostrophe before text that starts like a formula. Plain numbers stay."""
    return f"'{text}" if _RISKY.match(text) and not _NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text

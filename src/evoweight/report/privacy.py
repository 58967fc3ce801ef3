"""Keeps names, ids and paths off the page, the figures and the typeset tables, which users share."""

import re

import pandas as pd

from evoweight.report.stored import Stored

_FILE_NAME = r"\.[A-Za-z][A-Za-z0-9]{1,7}"
_LEADING_FILE = re.compile(rf"^[^:]*{_FILE_NAME}(, row \d+)?: ")
_TRANSFERRED = "in the transfer table, "
# Some of these warnings occur only in the stored tables of 0.2.0.
_NAMED_MID_SENTENCE = {
    r"^.* count as different groups$": "some groups differ only in spelling, and count as different groups",
    r"^.*/ (?=has no class folders)": "a folder ",
    rf"^(the vocabulary of )?.*{_FILE_NAME} (?=has )": r"\1the file ",
    r"^the id .* repeats": "an id repeats",
    r", such as '.*": "",
    r" \(.*\)(?=, and yet the top folders)": "",
}


def without_names(warning: str) -> str:
    """A warning says what is wrong and then, after a colon, where. Some start with a file's name."""
    if warning.startswith(_TRANSFERRED):
        return _TRANSFERRED + without_names(warning.removeprefix(_TRANSFERRED))
    what = _LEADING_FILE.sub("", warning).partition(": ")[0]
    for pattern, replacement in _NAMED_MID_SENTENCE.items():
        what = re.sub(pattern, replacement, what)
    return what


def numbered(stored: Stored) -> tuple[Stored, pd.DataFrame]:
    """The tables with neutral numbers in place of names, and the key to those numbers.

    Any further column may name people, so the values of all are numbered.
    """
    mistakes, strata = stored["mistakes"].assign(column="sample"), stored["strata"]
    samples, values = _numbers(mistakes, "sample"), _numbers(strata, "value")
    key = pd.concat(
        [
            table[["dataset", "column"]].assign(number=numbers, name=table[name])
            for table, numbers, name in ((mistakes, samples, "sample"), (strata, values, "value"))
        ]
    )
    neutral = {
        "mistakes": stored["mistakes"].assign(sample=samples),
        "strata": strata.assign(value=values),
        "warnings": anonymous(stored["warnings"]).drop_duplicates(),
    }
    return Stored(stored | neutral), key.drop_duplicates()


def anonymous(table: pd.DataFrame) -> pd.DataFrame:
    """A stored table under `hide_samples`."""
    hidden = table.assign(**{name: "" for name in ("sample", "group") if name in table})
    if "value" in table:
        hidden["value"] = _numbers(table, "value")
    return hidden.assign(warning=hidden.warning.map(without_names)) if "warning" in table else hidden


def _numbers(table: pd.DataFrame, name: str) -> list[str]:
    """They count from 1 in each data set and column. A name that is hidden already gets none."""
    numbers: dict[tuple[str, str], dict[str, int]] = {}
    cells = []
    for dataset, column, text in table[["dataset", "column", name]].itertuples(index=False):
        known = numbers.setdefault((dataset, column), {})
        cells.append(f"no. {known.setdefault(text, len(known) + 1)}" if text or name == "value" else "")
    return cells

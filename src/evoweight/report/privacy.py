"""Keeps names, ids and paths off the page, the figures and the typeset tables, which users share."""

import pandas as pd

from evoweight.report.stored import Stored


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
    hidden = table.assign(**{name: "" for name in ("sample", "group", "deciding") if name in table})
    if "value" in table:
        hidden["value"] = _numbers(table, "value")
    return hidden.assign(warning=hidden.without_names) if "warning" in table else hidden


def _numbers(table: pd.DataFrame, name: str) -> list[str]:
    """They count from 1 in each data set and column. A name that is hidden already gets none."""
    numbers: dict[tuple[str, str], dict[str, int]] = {}
    cells = []
    for dataset, column, text in table[["dataset", "column", name]].itertuples(index=False):
        known = numbers.setdefault((dataset, column), {})
        cells.append(f"no. {known.setdefault(text, len(known) + 1)}" if text or name == "value" else "")
    return cells

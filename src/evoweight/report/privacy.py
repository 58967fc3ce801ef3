"""Keeps names, ids and paths off the page, the figures and the typeset tables, which users share."""

import pandas as pd

from evoweight.report.stored import Stored


def numbered(stored: Stored) -> tuple[Stored, pd.DataFrame]:
    """The tables with neutral numbers in place of names, and the key to those numbers.

    Any further column may name people, so the values of all are numbered.
    """
    mistakes, named = stored["mistakes"].assign(column="sample"), _with_values(stored)
    samples, values = _numbers(mistakes, "sample"), _numbers(named, "value")
    key = pd.concat(
        [
            table[["dataset", "column"]].assign(number=numbers, name=table[name])
            for table, numbers, name in ((mistakes, samples, "sample"), (named, values, "value"))
        ]
    )
    neutral = {
        "mistakes": stored["mistakes"].assign(sample=samples),
        "warnings": _anonymous(stored["warnings"]).drop_duplicates(),
    }
    return Stored(stored | neutral | _with_numbered_values(stored)), key[key.number != ""].drop_duplicates()


def anonymous(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The stored tables under `hide_samples`."""
    return {name: _anonymous(table) for name, table in (tables | _with_numbered_values(tables)).items()}


def _anonymous(table: pd.DataFrame) -> pd.DataFrame:
    hidden = table.assign(**{name: "" for name in ("sample", "group", "deciding") if name in table})
    return hidden.assign(warning=hidden.without_names) if "without_names" in table else hidden


def _with_values(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A point of the map that has no site needs no number."""
    points = tables["sample_map"]
    return pd.concat(
        [table[["dataset", "column", "value"]] for table in (tables["strata"], points[points.value != ""])]
    )


def _with_numbered_values(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """A site has the same number in both tables."""
    numbers, strata, points = (
        _numbers(_with_values(tables), "value"),
        tables["strata"],
        tables["sample_map"].copy(),
    )
    points.loc[points.value != "", "value"] = numbers[len(strata) :]
    return {"strata": strata.assign(value=numbers[: len(strata)]), "sample_map": points}


def _numbers(table: pd.DataFrame, name: str) -> list[str]:
    """They count from 1 in each data set and column. A name that is hidden already gets none."""
    numbers: dict[tuple[str, str], dict[str, int]] = {}
    cells = []
    for dataset, column, text in table[["dataset", "column", name]].itertuples(index=False):
        known = numbers.setdefault((dataset, column), {})
        cells.append(f"no. {known.setdefault(text, len(known) + 1)}" if text or name == "value" else "")
    return cells

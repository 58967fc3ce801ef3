"""Leaves out what could identify a sample, for a report that is to be shared."""

import pandas as pd


def without_names(warning: str) -> str:
    """Warnings say what is wrong and then, after a colon, where. Some start with a file's name."""
    if warning.endswith("count as different groups"):
        return "some groups differ only in spelling, and count as different groups"
    first, *others = warning.split(": ")
    starts_with_file = others and (" " not in first or "/" in first or "." in first[-6:])
    return others[0] if starts_with_file else first


def anonymous(table: pd.DataFrame) -> pd.DataFrame:
    """A further column may name patients, so its values are numbered."""
    hidden = table.assign(**{name: "" for name in ("sample", "group") if name in table})
    if "value" in table:
        numbers = table.groupby(["dataset", "column"], sort=False).value.transform(
            lambda own: own.factorize()[0]
        )
        hidden["value"] = [f"no. {number + 1}" for number in numbers]
    return hidden.assign(warning=hidden.warning.map(without_names)) if "warning" in table else hidden

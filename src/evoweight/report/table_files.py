"""Tables as CSV and Markdown, in which users' text stays text."""

import re
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from evoweight.csv_text import escape, unescape
from evoweight.evaluation.results import KEY_COLUMNS
from evoweight.storage import Format, write_text

REPORT = Format("evoweight-report", 1)
"""The version of all tables in the folder, kept in its provenance.json."""

_TEXT_COLUMNS = [*KEY_COLUMNS, "formula", "best_formula"]


def write_csv(path: Path, table: pd.DataFrame) -> None:
    escaped = table.map(lambda cell: escape(cell) if isinstance(cell, str) else cell).rename(columns=escape)
    write_text(path, escaped.to_csv(index=False, lineterminator="\n"))


def read_csv(path: Path) -> pd.DataFrame:
    return pd.read_csv(
        path,
        keep_default_na=False,
        na_values={"auc": [""]},
        converters=dict.fromkeys(_TEXT_COLUMNS, unescape),
    )


def write_markdown(path: Path, table: pd.DataFrame, caption: str) -> None:
    def cell(column: str, value: object) -> str:
        text = "" if pd.isna(value) else " ".join(str(value).split())
        return f"`{text}`" if column == "formula" else re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text)

    rows = [[cell(column, value) for column, value in row.items()] for _, row in table.iterrows()]
    headers = [cell("", column) for column in table.columns]
    write_text(path, f"{tabulate(rows, headers, 'github', disable_numparse=True)}\n\n{caption}\n")

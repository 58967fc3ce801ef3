"""Tables for Markdown."""

import re

from tabulate import tabulate

from evoweight.report.tables.cells import Best, Maths, Table
from evoweight.report.tables.mathematics import LATEX, typeset


def escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))


def table_text(table: Table) -> str:
    def cell(text: str) -> str:
        if isinstance(text, Maths) and '"' not in text:
            return "; ".join(f"${part}$".replace("|", r"\vert ") for part in typeset(text, LATEX, escape))
        return f"**{escape(text)}**" if isinstance(text, Best) else escape(text)

    rows = [list(map(cell, row)) for row in table.rows]
    body = tabulate(rows, list(map(escape, table.header)), "github", disable_numparse=bool(rows))
    return f"{body}\n\n{escape(f'{table.title}. {table.typeset_caption}')}\n"

"""Draws the figures, typesets the tables, and writes the page and the summary, from stored tables."""

import multiprocessing
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

from evoweight.report import citations
from evoweight.report.contents import KEY, Subject, figures_of
from evoweight.report.figures.drawing import drawn
from evoweight.report.figures.pixels import strips
from evoweight.report.figures.style import save, styled
from evoweight.report.page import page
from evoweight.report.privacy import numbered
from evoweight.report.settings import Names, ReportSettings, Style
from evoweight.report.stored import Stored, csv_text
from evoweight.report.tables import latex, markdown, terminal
from evoweight.report.tables.cells import Table
from evoweight.report.tables.typesetting import tables_of
from evoweight.support.storage import write_text

Figures = Mapping[Subject, Sequence[Path]]
"""Each with its file in every format."""

_FIGURES_THAT_EARN_A_PROCESS = 5
_WITHOUT_DATA = "Drawn from stored tables alone, so the figures that show pixels are skipped."
_NONE = {
    "words": "No word favours a class",
    "errors": "No wrong answer",
    "zones": "No confirmed difference",
    "suspects": "No label is contradicted",
}
_HIDDEN = "The figures that show pixels, and the key to the samples' numbers, are left out."


def write_report(
    named: Stored,
    pictures: Mapping[Subject, list[dict]],
    figures: Figures,
    texts: Iterable[Path],
    style: ReportSettings,
    certain: Collection[str] = (),
    threads: int = 1,
    from_tables: bool = False,
) -> str:
    """Return the brief summary. `pictures` are the strips of the figures that show pixels.

    A table without rows is not written, unless it is among the `certain` ones.
    """
    stored, key = numbered(named)
    notes = [_WITHOUT_DATA] * from_tables + [_HIDDEN] * style.hide_samples
    processes = min(threads, 1 + len(figures) // _FIGURES_THAT_EARN_A_PROCESS)
    draw = partial(_draw, stored, pictures, style)
    if processes == 1:
        draw(figures)
    else:
        # Matplotlib is not safe in threads. Forked processes need not import it again.
        with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
            list(pool.map(draw, (dict(list(figures.items())[at::processes]) for at in range(processes))))
    shown = {
        subject: files[0]
        for subject, files in figures.items()
        if files[0].exists() and pictures.get(subject, True)
    }
    tables = tables_of(stored, style.names)
    # The terminal and summary.txt are for the user, who has to find the files that a warning is about.
    for_user = stored if style.hide_samples else Stored(stored | {"warnings": named["warnings"]})
    private = {
        f"{KEY}.csv": csv_text(key),
        "summary.txt": terminal.summary(for_user, tables, notes),
    }
    by_name = _shareable_texts(stored, tables, shown, notes, style.names) | private
    empty = {name for name, table in tables.items() if not table.rows} | (
        {KEY} if style.hide_samples or key.empty else set()
    )
    for file in (file for file in texts if file.stem not in empty or file.stem in certain):
        write_text(file, by_name[file.name])
    return terminal.brief(for_user, tables, notes)


def _draw(stored: Stored, pictures: Mapping[Subject, list[dict]], style: Style, figures: Figures) -> None:
    """In a partial report, a figure whose results are missing is passed over."""
    possible = set(figures_of(stored["scores"].to_dict("records"), stored.filled, stored.outcomes))
    with styled(style):
        for subject, files in figures.items():
            if subject in pictures:
                nothing = {"title": _NONE.get(subject.kind, "None"), "classes": (), "pictures": []}
                save(strips(pictures[subject] or [nothing], style), files)
            elif subject in possible and (subject.kind != "weights" or len(stored.of("weights", subject))):
                save(drawn(stored, subject, style), files)


def _shareable_texts(
    stored: Stored, tables: dict[str, Table], figures: dict[Subject, Path], notes: list[str], names: Names
) -> dict[str, str]:
    ((_, methods),) = stored.about("methods")
    sources = (f"- {markdown.escape(source.text)}\n" for source in citations.cited_in(methods).values())
    texts = {
        "methods.md": f"{citations.with_authors(methods, markdown.escape)}\n\n{''.join(sources)}",
        "methods.tex": latex.paragraph(methods),
        "methods.bib": citations.bibliography(methods),
    }
    for name, table in tables.items():
        texts[f"{name}.csv"] = csv_text(pd.DataFrame(table.rows, columns=table.header))
        texts[f"{name}.md"], texts[f"{name}.tex"] = markdown.table_text(table), latex.floats(name, table)
    texts["all.tex"] = latex.document(
        ["methods", *(name for name, table in tables.items() if table.rows)], methods
    )
    texts["report.html"] = page(stored, tables, figures, notes, names)
    return texts

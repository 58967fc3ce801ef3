"""The report as one HTML page that needs no other file, no script and no network."""

from base64 import b64encode
from collections import defaultdict
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from evoweight.evaluation.results import AUTO
from evoweight.report import citations
from evoweight.report.answers import answers
from evoweight.report.contents import PAGE_TEMPLATE, Subject, caption_file
from evoweight.report.finding_texts import findings
from evoweight.report.measurement_words import meanings_in
from evoweight.report.settings import Names
from evoweight.report.stored import Stored, lacks_saved_formulas
from evoweight.report.tables.auto import headlines
from evoweight.report.tables.cells import Best, Maths, Prose, Table
from evoweight.report.tables.mathematics import MATHML, typeset
from evoweight.report.tables.typesetting import unfinished

_MEDIA_TYPES = {".svg": "image/svg+xml", ".png": "image/png"}


_FINDING = ("differences", "zones", "rule", "words", "heat_maps", "map", "class_tree")
_LABELS = ("suspects", "to_label")
_MACHINERY = ("fitness", "size", "tree", "weights", "terminals")


def page(
    stored: Stored, tables: dict[str, Table], figures: dict[Subject, Path], notes: list[str], names: Names
) -> str:
    """It reads as a short paper: the answer, the finding, the evidence, and last how the model was made."""
    shown = defaultdict[str, dict[tuple[str, str], list[dict]]](dict)
    for subject, file in figures.items():
        source = f"data:{_MEDIA_TYPES[file.suffix]};base64,{b64encode(file.read_bytes()).decode()}"
        caption = " ".join(caption_file(subject.kind).read_text(encoding="utf-8").split())
        section = (
            subject.kind
            if subject.kind in (*_FINDING, *_LABELS)
            else "machinery"
            if subject.kind in _MACHINERY
            else "evidence"
        )
        shown[section].setdefault((subject.dataset, subject.features), []).append(
            {"source": source, "caption": caption, "kind": subject.kind}
        )
    ((_, methods),) = stored.about("methods")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["cell"] = _cell
    return environment.from_string(PAGE_TEMPLATE.read_text(encoding="utf-8")).render(
        datasets=list(stored["scores"].dataset.unique()),
        verdicts=list(stored["verdicts"].itertuples()),
        answers=answers(stored),
        methods=citations.with_authors(methods),
        sources=[source.text for source in citations.cited_in(methods).values()],
        headlines=list(headlines(stored["scores"], stored.outcomes).values()),
        unfinished=unfinished(stored),
        lacks_models=lacks_saved_formulas(stored["formulas"]),
        about=stored.about,
        findings=findings(stored, names),
        tables={name: _without_idle_columns(table, stored) for name, table in tables.items()},
        figures=shown,
        meanings=_meanings(stored),
        has_several=len(stored["features"]) > 1,
        is_of_fit=AUTO in set(stored["scores"].features),
        warnings=stored["warnings"][["dataset", "warning"]].to_numpy(),
        notes=notes,
    )


def _meanings(stored: Stored) -> dict[str, str]:
    of_images = stored["features"].dataset[stored["features"].medium == "images"]
    named = stored["differences"].measurement, stored["rule_indices"].formula
    tables = zip((stored["differences"], stored["rule_indices"]), named, strict=True)
    return meanings_in(name for table, names in tables for name in names[table.dataset.isin(of_images)])


def _without_idle_columns(table: Table, stored: Stored) -> Table:
    """Empty ones, and those that would only repeat the name of the one data set or of its features."""
    repeated = {name for name in ("dataset", "features") if stored["scores"][name].nunique() == 1}
    kept = [
        at
        for at, title in enumerate(table.header)
        if any(row[at] for row in table.rows) and not (at < table.keys and title in repeated)
    ]
    rows = [[row[at] for at in kept] for row in table.rows]
    return table._replace(
        header=[table.header[at] for at in kept], rows=rows, keys=sum(at < table.keys for at in kept)
    )


def _cell(text: str) -> Markup:
    if isinstance(text, Maths):
        # Only the language's own symbols, and names in quotes, pass its parser.
        parts = Markup("".join(f"<div><math>{part}</math></div>" for part in typeset(text, MATHML, escape)))
        if '"' in text:
            return Markup('<div class="formula">{}</div>').format(parts)
        return Markup('<div class="formula">{}<code>{}</code></div>').format(parts, text)
    if isinstance(text, Prose):
        return Markup('<div class="prose">{}</div>').format(str(text))
    return Markup("<strong>{}</strong>" if isinstance(text, Best) else "{}").format(str(text))

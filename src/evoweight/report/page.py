"""The report as one HTML page that needs no other file, no script and no network."""

from base64 import b64encode
from collections import defaultdict
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from evoweight.report import citations
from evoweight.report.answers import answers
from evoweight.report.contents import PAGE_TEMPLATE, Subject, caption_file
from evoweight.report.stored import Stored, lacks_saved_formulas
from evoweight.report.tables.auto import headlines
from evoweight.report.tables.cells import Best, Maths, Prose, Table
from evoweight.report.tables.mathematics import MATHML, typeset
from evoweight.report.tables.typesetting import unfinished

_MEDIA_TYPES = {".svg": "image/svg+xml", ".png": "image/png"}


def page(stored: Stored, tables: dict[str, Table], figures: dict[Subject, Path], notes: list[str]) -> str:
    shown = defaultdict(list)
    for subject, file in figures.items():
        source = f"data:{_MEDIA_TYPES[file.suffix]};base64,{b64encode(file.read_bytes()).decode()}"
        caption = " ".join(caption_file(subject.kind).read_text(encoding="utf-8").split())
        shown[subject.dataset, subject.features].append(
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
        tables=tables,
        overall=shown.pop(("", ""), []),
        figures=shown,
        warnings=stored["warnings"][["dataset", "warning"]].to_numpy(),
        notes=notes,
    )


def _cell(text: str) -> Markup:
    if isinstance(text, Maths):
        # Only the language's own symbols pass its parser.
        parts = Markup("".join(f"<div><math>{part}</math></div>" for part in typeset(text, MATHML)))
        return Markup('<div class="formula">{}<code>{}</code></div>').format(parts, text)
    if isinstance(text, Prose):
        return Markup('<div class="prose">{}</div>').format(str(text))
    return Markup("<strong>{}</strong>" if isinstance(text, Best) else "{}").format(str(text))

"""The results as plain text: all of them for summary.txt, and as much as fits a screen."""

from tabulate import tabulate

from evoweight.evaluation.results import AUTO, BEST_STANDARD, EVOLVED, FUSED
from evoweight.methods.members.settings import DEFAULT_ENSEMBLE
from evoweight.report.answers import answers
from evoweight.report.finding_texts import findings
from evoweight.report.stored import Stored
from evoweight.report.tables import auto
from evoweight.report.tables.cells import Table
from evoweight.report.tables.typesetting import unfinished

_COLUMNS_A_TERMINAL = 6
_BRIEF_LINES, _LINES_OF_A_KIND, _MOST_ALARMS = 24, 5, 7


def summary(stored: Stored, tables: dict[str, Table], notes: list[str]) -> str:
    return _joined(
        "\n".join(_alarms(stored)),
        *_score_tables(tables),
        "\n".join(_intervals(stored)),
        "\n".join(_warnings(stored)),
        "\n".join(text for _, text in stored.about("seeds")),
        "\n".join([*stored["verdicts"].verdict, *auto.headlines(stored["scores"], stored.outcomes).values()]),
        "\n".join(_findings(stored, None)),
        *unfinished(stored),
        *notes,
    )


def brief(stored: Stored, tables: dict[str, Table], notes: list[str]) -> str:
    """The warnings, the scores and the verdicts. Tables that do not fit give way to their main scores."""
    warnings = "\n".join(filter(None, (_some(_alarms(stored), _MOST_ALARMS), _some(_warnings(stored)))))
    closing = (_intervals(stored), [*stored["verdicts"].verdict], _findings(stored, 1), unfinished(stored))
    verdicts = "\n".join(filter(None, (*map(_some, closing), *notes)))
    whole = _joined(warnings, *_score_tables(tables), verdicts)
    return (
        whole
        if whole.count("\n") <= _BRIEF_LINES
        else _joined(warnings, _some(_main_scores(stored)), verdicts)
    )


def _joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections)) + "\n"


def _some(lines: list[str], most: int = _LINES_OF_A_KIND) -> str:
    more = f"... and {len(lines) - most + 1} more, in summary.txt among the tables"
    return "\n".join(lines if len(lines) <= most else [*lines[: most - 1], more])


def _alarms(stored: Stored) -> list[str]:
    return [f"WARNING ({name}): {text}" for name, text in stored["alarms"].to_numpy()]


def _intervals(stored: Stored) -> list[str]:
    lines = []
    for lead in answers(stored):
        interval = f" ({lead.interval})" * bool(lead.interval)
        lines.append(f"{lead.dataset}, {lead.method}: {lead.measure} {lead.score}{interval}.")
        lines += (f"{question} {text}" for question, text in lead.findings)
    return lines


def _findings(stored: Stored, most: int | None) -> list[str]:
    return [
        f"{each.dataset}: {text}"
        for each in findings(stored)
        for text in (*each.differences[:most], each.rule)
        if text
    ]


def _warnings(stored: Stored) -> list[str]:
    said = {(name, text.casefold()) for name, text in stored["alarms"].to_numpy()}
    rows = stored["warnings"][["dataset", "warning"]].to_numpy()
    return [f"warning ({name}): {text}" for name, text in rows if (name, f"{text.casefold()}.") not in said]


def _main_scores(stored: Stored) -> list[str]:
    scores, lines = stored["scores"], []
    main = scores[
        scores.method.isin([BEST_STANDARD, EVOLVED, DEFAULT_ENSEMBLE, FUSED]) & (scores.features != AUTO)
    ]
    for (dataset, features), rows in main.groupby(["dataset", "features"], sort=False):
        means = rows.groupby(["method", "preset"], sort=False).macro_f1.mean()
        each = (
            f"{method}{f' ({preset})' * bool(preset)} {100 * f1:.1f}%"
            for (method, preset), f1 in means.items()
        )
        lines.append(f"{dataset} ({features}), test macro-F1: {', '.join(each)}")
    return lines


def _score_tables(tables: dict[str, Table]) -> list[str]:
    sections = [part for name in ("comparison", "ensemble_auc") for part in _on_its_side(tables[name])]
    if (fusion := tables["fusion"]).rows:
        sections += [tabulate(fusion.rows, fusion.header, disable_numparse=True), fusion.caption]
    return sections


def _on_its_side(table: Table) -> list[str]:
    """One row a method fits a terminal."""
    parts = []
    for start in range(0, len(table.rows), _COLUMNS_A_TERMINAL):
        turned = table._replace(rows=table.rows[start : start + _COLUMNS_A_TERMINAL]).turned("\n")
        parts.append(tabulate(turned.rows, turned.header, disable_numparse=bool(turned.rows)))
    return [*parts, table.caption] if parts else []

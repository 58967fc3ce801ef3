"""All tables of a report by name, and the summary for the terminal."""

from tabulate import tabulate

from evoweight.report.stored import Stored
from evoweight.report.tables import auto, data, ensembles, formula_parts, weighting
from evoweight.report.tables.cells import Table

_TABLES = {
    "datasets": data.datasets,
    "classes": data.classes,
    "comparison": weighting.comparison,
    "chosen_formulas": weighting.chosen_formulas,
    "evolved": weighting.evolved,
    "transfer": weighting.transfer,
    "ensemble_auc": ensembles.auc_table,
    "ensemble_wilcoxon": ensembles.wilcoxon_table,
    "ensemble_holm": ensembles.holm_table,
    "fusion": ensembles.fusion_table,
    "channels": auto.channels,
    "formula_parts": formula_parts.formula_parts,
    "agreement": formula_parts.agreement,
    "symbols": formula_parts.symbols,
}
_COLUMNS_A_TERMINAL = 6


def unfinished(stored: Stored) -> list[str]:
    return [f"PARTIAL REPORT ({dataset}): {note}." for dataset, note in stored.about("unfinished")]


def tables_of(stored: Stored) -> dict[str, Table]:
    tables = {name: make(stored) for name, make in _TABLES.items()}
    return {
        name: t._replace(caption=" ".join([*unfinished(stored), t.caption])) for name, t in tables.items()
    }


def summary(stored: Stored, tables: dict[str, Table], notes: list[str]) -> str:
    sections = [part for name in ("comparison", "ensemble_auc") for part in _on_its_side(tables[name])]
    if (fusion := tables["fusion"]).rows:
        sections += [tabulate(fusion.rows, fusion.header, disable_numparse=True), fusion.caption]
    sections += ["\n".join(f"warning ({name}): {text}" for name, text in stored["warnings"].to_numpy())]
    verdicts = [*stored["verdicts"].verdict, *auto.headlines(stored["scores"]).values()]
    sections += [
        "\n".join(text for _, text in stored.about("seeds")),
        "\n".join(verdicts),
        *unfinished(stored),
        *notes,
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _on_its_side(table: Table) -> list[str]:
    """One row a method fits a terminal."""
    parts = []
    for start in range(0, len(table.rows), _COLUMNS_A_TERMINAL):
        turned = table._replace(rows=table.rows[start : start + _COLUMNS_A_TERMINAL]).turned("\n")
        parts.append(tabulate(turned.rows, turned.header, disable_numparse=bool(turned.rows)))
    return [*parts, table.caption] if parts else []

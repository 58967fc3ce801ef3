"""All tables of a report by name."""

from evoweight.report.settings import Names
from evoweight.report.stored import Stored
from evoweight.report.tables import auto, data, ensembles, evidence, findings, formula_parts, weighting
from evoweight.report.tables.cells import Table

_TABLES = {
    "datasets": data.datasets,
    "performance": evidence.performance,
    "decision": evidence.decision,
    "what_differs": findings.differences,
    "rule": findings.rule_formulas,
    "rule_classes": findings.rule_classes,
    "class_performance": evidence.class_performance,
    "breakdown": evidence.breakdown,
    "errors": evidence.errors,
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


def unfinished(stored: Stored) -> list[str]:
    return [f"PARTIAL REPORT ({dataset}): {note}." for dataset, note in stored.about("unfinished")]


def _renamed(table: Table, names: Names) -> Table:
    """A header past the keys may be a method's name."""
    of_columns = {
        "dataset": names.dataset,
        "features": names.feature_set,
        **dict.fromkeys(("method", "control"), names.method),
        **dict.fromkeys(("class", "truth", "predicted"), names.label),
    }
    renames = [of_columns.get(title, lambda cell: cell) for title in table.header]
    rows = [[rename(cell) for rename, cell in zip(renames, row, strict=True)] for row in table.rows]
    header = [*table.header[: table.keys], *map(names.method, table.header[table.keys :])]
    return table._replace(header=header, rows=rows)


def tables_of(stored: Stored, names: Names | None = None) -> dict[str, Table]:
    tables = {name: _renamed(make(stored), names or Names()) for name, make in _TABLES.items()}
    return {
        name: t._replace(caption=" ".join([*unfinished(stored), t.caption])) for name, t in tables.items()
    }

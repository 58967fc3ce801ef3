"""All tables of a report by name."""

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


def unfinished(stored: Stored) -> list[str]:
    return [f"PARTIAL REPORT ({dataset}): {note}." for dataset, note in stored.about("unfinished")]


def tables_of(stored: Stored) -> dict[str, Table]:
    tables = {name: make(stored) for name, make in _TABLES.items()}
    return {
        name: t._replace(caption=" ".join([*unfinished(stored), t.caption])) for name, t in tables.items()
    }

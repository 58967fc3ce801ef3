"""From a study's results to the small tables that its report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from evoweight.data.splits import ALL_ROWS
from evoweight.evaluation.results import Result, Search, with_best_standard
from evoweight.report import evidence, records
from evoweight.report.alarms import alarms
from evoweight.report.contents import COPIES, OF_SAMPLES, STORED
from evoweight.report.decisions import operating_points
from evoweight.report.evidence import Context
from evoweight.report.finding_rows import Found, finding_tables, notes_on_labels
from evoweight.report.privacy import anonymous
from evoweight.report.saved_models import choices, of_saved, origins
from evoweight.report.shown import class_scores, leading_methods
from evoweight.report.stored import table_of
from evoweight.report.verdicts import verdicts
from evoweight.support.errors import Notice


@dataclass(frozen=True)
class StudyResults:
    scores: list[Result]
    provenances: list[dict[str, Any]]
    """Those of the scores and of the searches."""
    warnings: list[tuple[str, Notice]]
    """Each with its data set."""
    searches: list[Search] = field(default_factory=list)
    of_models: list[Result] = field(default_factory=list)
    """Under k-fold, the scores of the searches on all rows."""
    transfers: list[Result] = field(default_factory=list)
    learning_curves: list[Result] = field(default_factory=list)
    early_curves: list[Result] = field(default_factory=list)
    weight_curves: Sequence[dict[str, Any]] = ()
    findings: Found = ()
    unlabelled: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """By data set, the answers for the samples without a label."""
    unfinished: list[tuple[str, str]] = field(default_factory=list)


def stored_tables(
    study: StudyResults, facts: dict[str, Any], contexts: Mapping[str, Context], hide_samples: bool
) -> dict[str, pd.DataFrame]:
    """`facts` are what the report says of the data and the settings."""
    results = with_best_standard(study.scores, facts["schemes"])
    searches = [(key, search) for key, search in study.searches if key["fold"] != ALL_ROWS]
    of_copies = {about["dataset"] for about in facts["sets"] if about.get("grouped_by") == COPIES}
    contexts = {
        name: replace(context, groups_are_copies=name in of_copies) for name, context in contexts.items()
    }
    doubts = [(name, text) for name, context in contexts.items() for text in context.doubts]
    warnings = [*((name, Notice(text)) for name, text in (*study.unfinished, *doubts)), *study.warnings]
    leading = leading_methods(shown := records.shown_of(results))
    rows = records.of_results(results, study.searches, study.of_models)
    rows |= evidence.of_leaders(results, leading, contexts, facts["schemes"], facts["permutations"])
    points = operating_points(leading, saved := of_saved(leading, study.of_models))
    rows |= (found := finding_tables(study.findings, contexts))
    has_classes = {method[0]: folds[0].outcome.has_classes for method, folds in leading.items()}
    rows |= {
        "operating_point": points,
        "alarms": alarms(leading, rows["estimates"], points, contexts),
        "learning_curve": list(evidence.curves(study.learning_curves, leading, True)),
        "early": list(evidence.curves(study.early_curves, leading, False)),
        "verdicts": verdicts(results, searches),
        "weights": records.weights(study.weight_curves),
        "transfers": records.scores(study.transfers),
        "features": facts["sets"],
        "warnings": [(name, str(notice), notice.what) for name, notice in dict.fromkeys(warnings)],
        "about": [
            *records.about(facts, study.provenances, study.unfinished, searches),
            *choices(saved),
            *notes_on_labels(found, study.unlabelled, has_classes),
            *origins([*results, *study.of_models], study.searches),
        ],
    }
    tables = {name: table_of(name, rows.get(name, [])) for name in (*STORED, *OF_SAMPLES)}
    tables |= {f"class_scores/{name}": class_scores(shown, name) for name in contexts}
    tables |= {f"unlabelled/{name}": table for name, table in study.unlabelled.items()}
    return anonymous(tables) if hide_samples else tables

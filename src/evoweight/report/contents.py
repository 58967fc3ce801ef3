"""Which tables and figures a report has. Planning reads this, so it imports nothing heavy."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from evoweight.evaluation.results import AUTO, BEST, EVOLVED, FUSED, KEY_COLUMNS, RULE, leaders

if TYPE_CHECKING:
    from evoweight.evaluation.outcome import Outcome

METHOD = ["dataset", "features", "method", "preset"]
SIZES = ["classes", "samples", "groups", "folds", "train", "test", "terms"]
_METRICS = ["macro_f1", "accuracy", "auc"]
OF_GRADES_AND_NUMBERS = ["kappa", "mae", "rmse", "r2", "spearman"]
OF_A_DECISION = ("sensitivity", "specificity", "ppv", "npv", "auc")
_ESTIMATE = ["estimate", "low", "high"]
_HISTORY = ["generation", "evaluations", "best_fitness", "mean_fitness", "mean_size", "best_formula"]

STORED = {
    "scores": [*KEY_COLUMNS, *_METRICS, *OF_GRADES_AND_NUMBERS],
    "formulas": [*KEY_COLUMNS, "formula", "c", "validation_f1"],
    "verdicts": [
        "dataset",
        "features",
        "preset",
        "gain",
        "low",
        "high",
        "units",
        "fallbacks",
        "verdict",
        "rival",
        "answer",
    ],
    "searches": [*KEY_COLUMNS, "fitness", "fallback"],
    "generations": [*KEY_COLUMNS, *_HISTORY],
    "fronts": [*KEY_COLUMNS, "size", "fitness", "formula"],
    "parts": [*KEY_COLUMNS, "part", "share", "fitness_cost", "f1_cost"],
    "confusions": [*METHOD, "truth", "predicted", "samples"],
    "roc": [*METHOD, "auc", "false_rate", "true_rate", "positive"],
    "weights": [*METHOD, "count", "weight"],
    "transfers": ["source", "source_features", "preset", "dataset", "features", "fold", "macro_f1"],
    "features": ["dataset", "features", "medium", *SIZES],
    "warnings": ["dataset", "warning", "without_names"],
    "about": ["topic", "item", "text"],
    "alarms": ["dataset", "alarm"],
    "estimates": [*METHOD, "level", "measure", *_ESTIMATE, "units"],
    "class_estimates": [*METHOD, "class", "samples", "measure", *_ESTIMATE],
    "strata": [*METHOD, "column", "value", "samples", "measure", *_ESTIMATE],
    "precision_recall": [*METHOD, "recall", "precision", "positive"],
    "calibration": [*METHOD, "samples", "probability", "accuracy"],
    "channel_gains": [*METHOD, "channel", "share"],
    "mistakes": [*METHOD, "sample", "truth", "predicted", "probability"],
    "learning_curve": [*METHOD, "rows", *_ESTIMATE],
    "early": [*METHOD, "percent", *_ESTIMATE],
    "numbers": [*METHOD, "true_number", "predicted_number"],
    "operating_point": [
        *METHOD,
        "threshold",
        *OF_A_DECISION,
        *(f"{name}_{end}" for name in OF_A_DECISION for end in ("low", "high")),
        "positives",
        "negatives",
        "positive",
    ],
    "differences": [
        *(
            "dataset",
            "class",
            "against",
            "measurement",
            "unit",
            "comparison",
            "own",
            "others",
            "change",
            "low",
            "high",
        ),
        *("effect", "effect_low", "effect_high", "effect_in_training", "p", "confirmed", "twins"),
    ],
    "rule_indices": ["dataset", "formula", "is_logarithmic"],
    "rule_points": ["dataset", "label", "A", "B", "C", "D"],
    "rule_borders": ["dataset", "panel", "line", "x", "y"],
    "sample_map": ["dataset", "sample", "label", "x", "y", "column", "value"],
    "class_distances": ["dataset", "class", "other", "distance"],
}
"""The columns of each table. These tables are small, and are all that redrawing needs."""
ALWAYS_STORED = ("scores", "features", "about")
"""Any other table is written only if it has rows."""
OF_SAMPLES = {
    "predictions": [*KEY_COLUMNS, "sample", "group", "truth", "predicted"],
    "group_scores": [*KEY_COLUMNS, *_METRICS, "groups", "mixed_groups", *OF_GRADES_AND_NUMBERS],
    "group_predictions": [*KEY_COLUMNS, "group", "samples", "accuracy", "truth", "predicted", "deciding"],
    "suspect_labels": ["dataset", "rank", "sample", "label", "predicted", "doubt"],
    "to_label": ["dataset", "number", "sample", "label"],
}
TYPESET = (
    *("datasets", "comparison", "chosen_formulas", "evolved", "transfer", "classes"),
    *("ensemble_auc", "ensemble_wilcoxon", "ensemble_holm", "fusion", "channels"),
    *("formula_parts", "agreement", "symbols"),
    *("performance", "decision", "class_performance", "breakdown", "errors"),
    *("what_differs", "rule", "rule_classes"),
)
PIXEL_FIGURES = ("samples", "words", "heat_maps", "errors", "zones", "suspects", "to_label")
_OF_CLASSES = ("precision_recall", "calibration")
OF_THE_LEADER = (*_OF_CLASSES, "learning_curve", "early")
"""The figures that only a data set's leading features get. Each is drawn from the table of its name."""
OF_FINDINGS = {"map": "sample_map", "class_tree": "class_distances"}
"""Figures of `auto`, with the table that a data set must have rows in."""
TITLED = (
    "differences",
    "rule",
    *OF_FINDINGS,
    "confusion",
    "roc",
    "predicted",
    "bland_altman",
    *OF_THE_LEADER,
    "fitness",
    "size",
    "tree",
    "weights",
    "terminals",
    "ranks",
    "scheme_ranks",
)
TEXTS = ("methods.md", "methods.tex", "methods.bib", "all.tex")
KEY = "key"
"""The table that says what the neutral numbers stand for."""
THUMBNAIL_SIDE = 158
FOR, AGAINST = (0.9, 0.33, 0), (0, 0.45, 0.8)
"""The colours of a heat map."""
COPIES = "copies"
"""What made a data set's groups, if they only join the copies of a sample."""

CAPTIONS = Path(__file__).with_name("captions")
PAGE_TEMPLATE = Path(__file__).with_name("page.html")


class Subject(NamedTuple):
    """What one figure shows. Those of the whole study have only a kind."""

    kind: str
    dataset: str = ""
    features: str = ""
    preset: str = ""


def figures_of(
    results: Sequence[Mapping[str, str]], tables: Collection[str], outcomes: Mapping[str, "Outcome"]
) -> list[Subject]:
    """The figures that need no pixels. `tables` names the tables that have rows, also as `table/dataset`."""
    whole: list[Subject] = []
    of_sets: dict[tuple[str, str], list[Subject]] = {}
    weighted, classifiers = set(), set()
    for key in results:
        names, preset = (key["dataset"], key["features"]), key["preset"]
        subjects = of_sets.setdefault(names, [Subject(kind, *names) for kind in outcomes[names[0]].figures])
        if (key["features"], key["method"]) == (AUTO, RULE):
            subjects += [Subject(kind, *names) for kind in ("differences", "rule")]
        if (key["features"], key["method"]) == (AUTO, BEST):
            subjects += [
                Subject(kind, *names)
                for kind, table in OF_FINDINGS.items()
                if f"{table}/{names[0]}" in tables
            ]
        if key["method"] == EVOLVED:
            whole += [Subject("gains"), Subject("terminals")]
            subjects += [Subject(kind, *names) for kind in ("fitness", "size", "weights")]
            subjects.append(Subject("tree", *names, preset))
        elif not preset and outcomes[names[0]].has_classes:
            weighted.add(key["dataset"])
        elif preset and key["method"] != FUSED and not key["seed"]:
            classifiers.add(key["method"])
    for key in leaders(results).values():
        names = key["dataset"], key["features"]
        kinds = [kind for kind in OF_THE_LEADER if outcomes[names[0]].has_classes or kind not in _OF_CLASSES]
        of_sets[names][2:2] = (Subject(kind, *names) for kind in kinds if kind in tables)
    whole += (
        Subject(kind) for kind, of in (("ranks", classifiers), ("scheme_ranks", weighted)) if len(of) > 1
    )
    return sorted(set(whole)) + [
        subject for subjects in of_sets.values() for subject in dict.fromkeys(subjects)
    ]


def certain_tables(results: Sequence[Mapping[str, str]], outcomes: Iterable["Outcome"]) -> list[str]:
    """Those that are sure to have rows, so that Snakemake can be told of them before any score is known."""
    methods, outcomes = {key["method"] for key in results}, list(outcomes)
    has_classes = any(outcome.has_classes for outcome in outcomes)
    has_weightings = any(not key["preset"] or key["seed"] for key in results)
    conditions = {
        (*ALWAYS_STORED, "predictions", "class_scores", "estimates", "datasets", "performance"): True,
        ("confusions", "classes", "class_estimates", "class_performance"): has_classes,
        ("operating_point", "decision"): any(getattr(outcome, "positive", ()) for outcome in outcomes),
        ("formulas",): has_weightings,
        ("comparison",): has_weightings and has_classes,
        ("verdicts", "searches", "formula_parts", "symbols"): any(key["seed"] for key in results),
        ("generations", "fronts", "weights", "chosen_formulas", "evolved"): EVOLVED in methods,
        ("channels",): any(key["seed"] and key["method"] == BEST for key in results),
        ("ensemble_auc",): any(
            key["preset"] and not key["seed"] and key["method"] != FUSED for key in results
        ),
        ("fusion",): FUSED in methods,
    }
    return [name for names, holds in conditions.items() if holds for name in names]


def caption_file(kind: str) -> Path:
    return CAPTIONS / f"{kind}.rst"

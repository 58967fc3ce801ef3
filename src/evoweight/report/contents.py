"""Which tables and figures a report has. Planning reads this, so it imports nothing heavy."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from evoweight.evaluation.results import EVOLVED, FUSED, KEY_COLUMNS, leaders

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
}
"""The columns of each table. These tables are small, and are all that redrawing needs."""
ADDED = ("parts", *list(STORED)[list(STORED).index("alarms") :])
"""The tables that earlier versions may lack."""
OF_SAMPLES = {
    "predictions": [*KEY_COLUMNS, "sample", "group", "truth", "predicted"],
    "group_scores": [*KEY_COLUMNS, *_METRICS, "groups", "mixed_groups", *OF_GRADES_AND_NUMBERS],
    "group_predictions": [*KEY_COLUMNS, "group", "samples", "accuracy", "truth", "predicted", "deciding"],
}
TYPESET = (
    *("datasets", "comparison", "chosen_formulas", "evolved", "transfer", "classes"),
    *("ensemble_auc", "ensemble_wilcoxon", "ensemble_holm", "fusion", "channels"),
    *("formula_parts", "agreement", "symbols"),
    *("performance", "decision", "class_performance", "breakdown", "errors"),
)
PIXEL_FIGURES = ("samples", "words", "heat_maps", "errors")
_OF_CLASSES = ("precision_recall", "calibration")
OF_THE_LEADER = (*_OF_CLASSES, "learning_curve", "early")
"""The figures that only a data set's leading features get. Each is drawn from the table of its name."""
TITLED = (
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
TEXTS = ("methods.md", "methods.tex", "methods.bib", "all.tex", "key.csv")
THUMBNAIL_SIDE = 158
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
    """The figures that need no pixels. `tables` names the tables that have rows."""
    whole: list[Subject] = []
    of_sets: dict[tuple[str, str], list[Subject]] = {}
    weighted, classifiers = set(), set()
    for key in results:
        names, preset = (key["dataset"], key["features"]), key["preset"]
        subjects = of_sets.setdefault(names, [Subject(kind, *names) for kind in outcomes[names[0]].figures])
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


def caption_file(kind: str) -> Path:
    return CAPTIONS / f"{kind}.rst"

"""Which tables and figures a report has. Planning reads this, so it imports nothing heavy."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from evoweight.evaluation.results import EVOLVED, FUSED

STORED = (
    *("scores", "formulas", "verdicts", "searches", "generations", "fronts", "confusions", "roc"),
    *("weights", "transfers", "features", "warnings", "about"),
)
"""Small, and all that redrawing needs."""
OF_SAMPLES = ("predictions", "group_scores", "group_predictions")
TYPESET = (
    *("datasets", "comparison", "chosen_formulas", "evolved", "transfer", "classes"),
    *("ensemble_auc", "ensemble_wilcoxon", "ensemble_holm", "fusion"),
)
PIXEL_FIGURES = ("samples", "words")
THUMBNAIL_SIDE = 158

CAPTIONS = Path(__file__).with_name("captions")
PAGE_TEMPLATE = Path(__file__).with_name("page.html")


class Subject(NamedTuple):
    """What one figure shows. Those of the whole study have only a kind."""

    kind: str
    dataset: str = ""
    features: str = ""
    preset: str = ""


def figures_of(results: Iterable[Mapping[str, str]]) -> list[Subject]:
    """Those that need no pixels, from the keys of the results."""
    whole: list[Subject] = []
    own: dict[tuple[str, str], list[Subject]] = {}
    weighted, classifiers = set(), set()
    for key in results:
        names, preset = (key["dataset"], key["features"]), key["preset"]
        found = own.setdefault(names, [Subject("confusion", *names), Subject("roc", *names)])
        if key["method"] == EVOLVED:
            whole += [Subject("gains"), Subject("terminals")]
            found += [Subject(kind, *names) for kind in ("fitness", "size", "weights")]
            found.append(Subject("tree", *names, preset))
        elif not preset:
            weighted.add(key["dataset"])
        elif key["method"] != FUSED:
            classifiers.add(key["method"])
    whole += (
        Subject(kind) for kind, of in (("ranks", classifiers), ("scheme_ranks", weighted)) if len(of) > 1
    )
    return sorted(set(whole)) + [subject for found in own.values() for subject in dict.fromkeys(found)]


def caption_file(kind: str) -> Path:
    return CAPTIONS / f"{kind}.rst"

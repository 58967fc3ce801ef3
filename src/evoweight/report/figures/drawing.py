"""The function that draws each kind of figure from the stored tables, its subject and the style."""

from matplotlib.figure import Figure

from evoweight.report.contents import Subject
from evoweight.report.figures import (
    class_tree,
    curves,
    differences,
    gains,
    ranks,
    scatters,
    searches,
    terminals,
    tree,
)
from evoweight.report.outcome_report import report_of
from evoweight.report.settings import Style
from evoweight.report.stored import Stored

_DRAWINGS = {
    "gains": gains.gains,
    "terminals": terminals.terminal_use,
    "ranks": ranks.ensemble_ranks,
    "scheme_ranks": ranks.scheme_ranks,
    "fitness": searches.fitness,
    "size": searches.size_against_fitness,
    "tree": tree.tree,
    "weights": curves.weights,
    "precision_recall": curves.precision_recall,
    "calibration": curves.calibration,
    "learning_curve": curves.learning_curve,
    "early": curves.early,
    "differences": differences.differences,
    "rule": scatters.rule,
    "map": scatters.sample_map,
    "class_tree": class_tree.class_tree,
}


def drawn(stored: Stored, subject: Subject, style: Style) -> Figure:
    of_outcome = report_of(stored.outcomes[subject.dataset]).drawings()
    return (of_outcome.get(subject.kind) or _DRAWINGS[subject.kind])(stored, subject, style)

"""From a subject to its figure."""

from matplotlib.figure import Figure

from evoweight.report.contents import Subject
from evoweight.report.figures import confusion, curves, gains, ranks, searches, terminals, tree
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
    "roc": curves.roc,
    "confusion": confusion.confusion,
}


def draw(stored: Stored, subject: Subject, style: Style) -> Figure:
    return _DRAWINGS[subject.kind](stored, subject, style)

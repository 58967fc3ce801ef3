"""The function that draws each kind of figure from the stored tables, its subject and the style."""

from evoweight.report.figures import confusion, curves, gains, ranks, searches, terminals, tree

DRAWINGS = {
    "gains": gains.gains,
    "terminals": terminals.terminal_use,
    "ranks": ranks.ensemble_ranks,
    "scheme_ranks": ranks.scheme_ranks,
    "fitness": searches.fitness,
    "size": searches.size_against_fitness,
    "tree": tree.tree,
    "weights": curves.weights,
    "roc": curves.roc,
    "precision_recall": curves.precision_recall,
    "calibration": curves.calibration,
    "learning_curve": curves.learning_curve,
    "early": curves.early,
    "confusion": confusion.confusion,
}

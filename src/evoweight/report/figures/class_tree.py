"""A tree of how alike the classes are."""

import scipy
from matplotlib.figure import Figure

from evoweight.report.contents import Subject
from evoweight.report.figures.labels import distinct, title_of
from evoweight.report.settings import Style
from evoweight.report.stored import Stored


def class_tree(stored: Stored, subject: Subject, style: Style) -> Figure:
    """The table has the pairs in the order of SciPy's condensed matrices."""
    pairs, width = stored.of_dataset("class_distances", subject.dataset), style.width(1)
    classes = list(map(style.names.label, dict.fromkeys([*pairs["class"], *pairs.other])))
    figure = Figure(figsize=(width, (len(classes) + 7) * style.line))
    figure.suptitle(title_of(subject, style, width))
    axes = figure.add_subplot(xlabel="Distance between the classes")
    if len(pairs):
        hierarchy = scipy.cluster.hierarchy
        tree = hierarchy.dendrogram(hierarchy.linkage(pairs.distance, "average"), no_plot=True)
        for heights, places in zip(tree["dcoord"], tree["icoord"], strict=True):
            axes.plot(heights, [(place - 5) / 10 for place in places], color=style.colours[0])
        names = distinct(classes, style.letters(width / 2))
        axes.set_yticks(range(len(classes)), [names[leaf] for leaf in tree["leaves"]])
    axes.set_xlim(0, None)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    return figure

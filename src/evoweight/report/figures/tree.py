"""A formula as a tree: downwards if that fits, and otherwise from left to right."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import fmean

from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from evoweight.report.contents import Subject
from evoweight.report.figures.labels import title_of
from evoweight.report.settings import Style
from evoweight.report.stored import Stored, chosen_seeds, of_saved_models
from evoweight.weighting.formula import Node
from evoweight.weighting.parser import parse

_SIGNS = {"*": "\N{MULTIPLICATION SIGN}", "-": "\N{MINUS SIGN}"}
_TALLEST = 8.3


@dataclass
class _Branch:
    text: str
    children: list["_Branch"] = field(default_factory=list)
    place: float = 0

    def walk(self, depth: int = 0) -> Iterator[tuple["_Branch", int]]:
        """Every branch with its depth, children first."""
        for child in self.children:
            yield from child.walk(depth + 1)
        yield self, depth

    def cut(self, depth: int) -> "_Branch":
        if not depth and self.children:
            return _Branch(f"{sum(1 for _ in self.walk())} nodes")
        return _Branch(self.text, [child.cut(depth - 1) for child in self.children])


def tree(stored: Stored, subject: Subject, style: Style) -> Figure:
    def leaf(node: Node) -> _Branch:
        return _Branch(node if isinstance(node, str) else f"{node:g}")

    formulas = parse(of_saved_models(chosen_seeds(stored.of("formulas", subject))).formula.iloc[0])
    parts = [
        formula.fold(leaf, lambda name, below: _Branch(_SIGNS.get(name, name), below)) for formula in formulas
    ]
    root = parts[0] if len(parts) == 1 else _Branch("join", parts)
    span = _spread(root, lambda branch: style.letter * (len(branch.text) + 2.6))
    for width in (style.width(1), style.width(2)):
        if span <= width:
            return _drawn(root, span, width, True, subject, style)
    depth = int(style.width(2) / (7 * style.letter)) - 1
    while (span := _spread(shown := root.cut(depth), lambda _: 1.3 * style.line)) > _TALLEST:
        depth -= 1
    return _drawn(shown, span, style.width(2), False, subject, style)


def _spread(root: _Branch, room_for: Callable[[_Branch], float]) -> float:
    """Give each node its place in inches, and return the whole span. A node has at least its own room."""

    def place(branch: _Branch, start: float) -> float:
        stop = start
        for child in branch.children:
            stop = place(child, stop)
        if (lacking := room_for(branch) - (stop - start)) > 0:
            for below, _ in branch.walk():
                below.place += lacking / 2
            stop += lacking
        branch.place = (
            fmean(child.place for child in branch.children) if branch.children else (start + stop) / 2
        )
        return stop

    return place(root, 0)


def _drawn(
    root: _Branch, span: float, width: float, downwards: bool, subject: Subject, style: Style
) -> Figure:
    levels = 1 + max(depth for _, depth in root.walk())
    # From left to right, a long name at either end is wider than its level.
    margin = 0 if downwards else 2 * style.letter
    step = min(2.4 * style.line, _TALLEST / levels) if downwards else (width - 2 * margin) / levels
    height, top = levels * step if downwards else span + 0.1, 2.4 * style.line
    figure = Figure(figsize=(width, height + top))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, height / (height + top)), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    title = title_of(subject, style, width, subject.preset)
    figure.text(0.5, 1 - 0.04 / (height + top), title, ha="center", va="top")

    def point(branch: _Branch, depth: int) -> tuple[float, float]:
        along = margin + (depth + 0.5) * step
        return (branch.place + (width - span) / 2, along) if downwards else (along, branch.place + 0.05)

    edges = [(point(b, depth), point(child, depth + 1)) for b, depth in root.walk() for child in b.children]
    axes.add_collection(LineCollection(edges, colors="0.3", linewidths=0.6))
    for branch, depth in root.walk():
        box = {"boxstyle": "round,pad=0.25" if branch.children else "square,pad=0.22", "lw": 0.6}
        box |= {"fc": "white", "ec": "0.3"} if branch.children else {"fc": "0.9", "ec": style.colours[0]}
        axes.text(*point(branch, depth), branch.text, ha="center", va="center", bbox=box)
    return figure

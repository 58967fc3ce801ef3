"""Judged formulas, and those that no shorter one matches."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Assessment(NamedTuple):
    fitness: float
    formula: str
    size: int
    """In nodes."""


def front_of(assessments: Iterable[Assessment]) -> list[dict[str, Any]]:
    """The fittest of each size that beats all smaller ones."""
    front: list[dict[str, Any]] = []
    for fitness, formula, size in sorted(assessments, key=lambda each: (each.size, -each.fitness)):
        if not front or fitness > front[-1]["fitness"]:
            front.append({"size": size, "fitness": fitness, "formula": formula})
    return front

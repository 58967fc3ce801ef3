"""Formulas over several channels, each with its share, and their text: `0.7 sift: root(RES) | 0.3 ...`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from evoweight.support.errors import InputError
from evoweight.weighting.formula import Formula
from evoweight.weighting.parser import parse

GAUSSIAN = "gaussian"
WIDEST_GAUSSIAN = 1024
"""Values of a row. A Gaussian kernel whitens the rows, which costs the cube of their width."""
_PART = re.compile(r"([\d.e-]+) ([^\s*]+)(?:\*(\S+))?: (.*)")


class Part(NamedTuple):
    formula: Formula
    share: float = 1
    """Its variance over the rows, relative to the other parts', whatever the formula's own scale."""
    channel: str = ""
    gaussian: bool = False
    """Rows are compared by a Gaussian kernel of their weights, and not by their product."""
    factor: str = ""
    """A covariate that its kernel is multiplied by."""

    @property
    def source(self) -> str:
        return f"{self.channel}*{self.factor}" if self.factor else self.channel

    @property
    def kernel(self) -> "Part":
        """All that its Gram matrix depends on."""
        return self._replace(share=1)

    @property
    def text(self) -> str:
        return f"{GAUSSIAN}({self.formula})" if self.gaussian else str(self.formula)


Mixture = tuple[Part, ...]


def mixture_text(parts: Iterable[Part]) -> str:
    return " | ".join(f"{part.share:.2g} {part.source}: {part.text}" for part in parts)


def part_of(text: str, share: float = 1, channel: str = "") -> Part:
    inner = re.fullmatch(rf"{GAUSSIAN}\((.*)\)", text)
    (formula,) = parse(inner[1] if inner else text)
    return Part(formula, share, channel, bool(inner))


def parse_mixture(text: str) -> Mixture:
    matches = [_PART.fullmatch(piece) for piece in text.split(" | ")]
    if not all(matches):
        raise InputError(f"expected parts such as '0.5 channel: formula', joined by ' | ', not: {text}")
    return tuple(
        part_of(match[4], float(match[1]), match[2])._replace(factor=match[3] or "")
        for match in matches
        if match
    )


def normalised(parts: Iterable[Part]) -> Mixture:
    """The mixture with shares that sum to 1. Parts with the same kernel become one."""
    shares: dict[Part, float] = {}
    for part in parts:
        shares[part.kernel] = shares.get(part.kernel, 0) + part.share
    total = sum(shares.values())
    return tuple(kernel._replace(share=share / total) for kernel, share in shares.items())

"""Where a rule's answer changes, seen along one or two of its indices."""

from collections.abc import Iterator

import numpy as np
from contourpy import contour_generator

from evoweight.methods.grading import Grading
from evoweight.methods.rule import FittedRule, shares_of
from evoweight.methods.solvers.clouds import Clouds
from evoweight.weighting.indices import panels

_GRID, _MARGIN = 80, 0.05


def borders(
    rule: FittedRule, grading: Grading | None, indices: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    """Each line with its panel, as (points, 2), over these indices' range. A lone index has thresholds."""
    assert isinstance(rule.shape, Clouds)
    low, high = indices.min(axis=0), indices.max(axis=0)
    for panel, pair in enumerate(panels(indices.shape[1])):
        axes, steps = sorted({*pair}), _GRID if pair[0] != pair[1] else _GRID**2
        ticks = [low[at] + (high[at] - low[at]) * np.linspace(-_MARGIN, 1 + _MARGIN, steps) for at in axes]
        grid = np.stack(np.meshgrid(*ticks), axis=-1)
        shares = shares_of(
            rule.shape.seen_along(axes)((grid.reshape(-1, len(axes)) - rule.means[axes]) / rule.spreads[axes])
        )
        scores = grading(shares) if grading else np.log(shares + 1e-300)
        if len(axes) == 1:
            yield from (
                (panel, np.array([[x, np.nan]])) for x in ticks[0][1:][np.diff(scores.argmax(axis=1)) != 0]
            )
            continue
        # With two classes, both have the same border.
        for at in np.unique(scores.argmax(axis=1))[: 1 if scores.shape[1] == 2 else None]:
            lead = scores[:, at] - np.delete(scores, at, axis=1).max(axis=1)
            lines = contour_generator(ticks[0], ticks[1], lead.reshape(steps, steps)).lines(0)
            yield from ((panel, np.asarray(line)) for line in lines)

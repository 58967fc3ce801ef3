"""What the encoders share that keep more of a word than its count."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveInt

from evoweight.data.layout import Layout
from evoweight.descriptors.descriptor import Described
from evoweight.encoders.sampling import sample_described
from evoweight.encoders.words import WordEncoder
from evoweight.support.errors import InputError
from evoweight.support.threads import one_blas_thread

Vocabulary = dict[str, np.ndarray]

_PLACES = {"none": 0, "xy": 2, "radius": 1}
_LARGEST_FLOAT16 = float(np.finfo(np.float16).max)


class ResidualEncoder(WordEncoder):
    """A subclass names its `terminals`, and gives their `values`. Rows are dense, and in half precision."""

    terminals: ClassVar[tuple[str, ...]]

    components: PositiveInt = 64
    position: Literal["none", "xy", "radius"] = "none"
    """Appends `xy`, or the `radius` from the centre, to each descriptor."""
    softness: Annotated[float, Field(ge=1)] = 1
    """Above 1, each descriptor is shared among more words. Its log-likelihoods are divided by this."""

    @property
    def layout(self) -> Layout:
        size = self.components + _PLACES[self.position]
        sizes = tuple((name, 1 if name == "SOFT" else size) for name in self.terminals)
        return replace(super().layout, components=sizes)

    def values(self, vocabulary: Vocabulary, *moments: np.ndarray) -> list[np.ndarray]:
        """The values of each terminal, as (cells, words, values). They follow from what `Moments` gives."""
        raise NotImplementedError

    def learn(self, samples: Iterable[Described], threads: int) -> Vocabulary:
        """Principal components, and a mixture within them. A position weighs as much as a component."""
        from evoweight.encoders.mixture import fit_mixture

        drawn = (sample_described(described, self.draw) for described in samples if len(described.vectors))
        joined = self.pooled(
            np.hstack([draw.vectors, self._places(draw)], dtype=np.float32) for draw in drawn
        )
        vectors, places = np.split(joined, [joined.shape[1] - _PLACES[self.position]], axis=1)
        with one_blas_thread():
            centre = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
            vectors -= centre
            variances, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64) / len(vectors))
            # With a mean variance of 1, residuals of any descriptor fit in half precision.
            scale = np.sqrt(variances[-self.components :].mean()) or 1
            projection = (axes[:, ::-1][:, : self.components] / scale).astype(np.float32)
            stretch = 1 / np.maximum(places.std(axis=0), 0.05)
            points = np.hstack([vectors @ projection, places * stretch])
        mixture = fit_mixture(points, self.words, "SOFT" in self.terminals, self.seed, threads)
        return {"centre": centre, "projection": projection, "stretch": stretch, **mixture}

    def coder(self, vocabulary: Vocabulary) -> Callable[[Described], np.ndarray]:
        from evoweight.encoders.moments import Moments

        is_hard, layout = "SOFT" not in self.terminals, self.layout
        centre, spans = vocabulary["centre"], [slice(1), *layout.planes.values()]
        priors, means, variances = (vocabulary[name] for name in ("priors", "means", "variances"))
        moments = Moments(
            priors, means, variances, is_hard, self.softness, (centre, vocabulary["projection"])
        )

        def code(described: Described) -> np.ndarray:
            if not len(described.vectors):
                return np.zeros(layout.width, np.float16)
            if (size := described.vectors.shape[1]) != len(centre):
                raise InputError(f"descriptors have {size} dimensions, but words have {len(centre)}")
            places = self._places(described) * vocabulary["stretch"]
            sums = moments(described.vectors, places, layout.cells_of(described.positions), layout.cells)
            if sums[0].max() > _LARGEST_FLOAT16:
                raise InputError(
                    f"a word has over {_LARGEST_FLOAT16:.0f} descriptors in one cell; cut the sample up"
                )
            planes = np.zeros((layout.width // layout.terms, layout.cells, layout.words), np.float32)
            for at, values in zip(spans, [sums[0], *self.values(vocabulary, *sums)], strict=True):
                # A descriptor with fewer dimensions than `components` leaves zeros.
                planes[at][: values.shape[2]] = np.moveaxis(values, 2, 0)
            return planes.clip(-_LARGEST_FLOAT16, _LARGEST_FLOAT16, out=planes).astype(np.float16).ravel()

        return code

    def nearest(self, vocabulary: Vocabulary, described: Described) -> np.ndarray:
        return self._powers_and_shares(vocabulary, described)[1].argmax(axis=1)

    def _powers_and_shares(
        self, vocabulary: Vocabulary, described: Described
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each descriptor to the powers 0, 1 and 2, and each word's share of it."""
        from evoweight.encoders.moments import Moments

        reduced = (described.vectors - vocabulary["centre"]) @ vocabulary["projection"]
        points = np.hstack([reduced, self._places(described) * vocabulary["stretch"]], dtype=np.float32)
        powers = np.hstack([np.ones((len(points), 1), np.float32), points, np.square(points)])
        priors, means, variances = (vocabulary[name] for name in ("priors", "means", "variances"))
        return powers, Moments(priors, means, variances, "SOFT" not in self.terminals, self.softness).shares(
            powers
        )

    def contributions(self, vocabulary: Vocabulary, described: Described, worth: np.ndarray) -> np.ndarray:
        layout, means, (powers, shares) = (
            self.layout,
            vocabulary["means"],
            self._powers_and_shares(vocabulary, described),
        )
        cells = layout.cells_of(described.positions)
        best = shares.argmax(axis=1)
        counts = layout.count(best, described.positions).reshape(layout.cells, layout.words, 1).astype(float)

        def worth_of(*moments: float) -> np.ndarray:
            """What each moment is worth, by cell, word and dimension.

            Given the hard counts, values are linear in the other moments.
            """
            shapes = (counts.shape, *[(layout.cells, *means.shape)] * 2)
            values = self.values(vocabulary, counts, *map(np.full, shapes, moments))
            products = np.zeros(shapes[1])
            for at, of_terminal in zip(layout.planes.values(), values, strict=True):
                size = of_terminal.shape[2]
                products[..., :size] += of_terminal * np.moveaxis(worth[at][:size], 0, 2)
            return products

        of_counts = worth_of(0, 0, 0)
        soft, first, second = (worth_of(*unit) - of_counts for unit in np.eye(3))
        of_powers = np.dstack([soft.sum(axis=2), first, second]).astype(np.float32)
        of_best = worth[0] + of_counts.sum(axis=2) / np.maximum(counts[..., 0], 1)
        added = of_best[cells, best].sum(axis=0)
        for cell, of_cell in enumerate(of_powers):
            rows = np.flatnonzero((cells == cell).any(axis=0))
            added[rows] += np.einsum("ij,ij->i", powers[rows] @ of_cell.T, shares[rows])
        return added

    def stacked(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        return np.array(rows, np.float16).reshape(len(rows), self.layout.width)

    def _places(self, described: Described) -> np.ndarray:
        centred = (described.positions - 0.5).astype(np.float32)
        if self.position == "radius":
            return np.sqrt(np.square(centred[:, :1]) + np.square(centred[:, 1:])) - np.float32(0.4)
        return centred[:, : _PLACES[self.position]]


def descriptors_in(counts: np.ndarray, layout: Layout) -> float:
    """Each level of the pyramid counts them all."""
    return float(counts.sum()) / len(layout.grids)

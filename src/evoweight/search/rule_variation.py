"""How a new rule is made from its parents.

Among hundreds of measurements, a blind draw would seldom find one that helps. So a new name is drawn from the
few that Wilks' lambda favours, which takes no pass over the rows.
"""

import random
from collections.abc import Container, Iterator

import numpy as np

from evoweight.methods.quantities import Quantities
from evoweight.search.rule_fitness import RuleFitness
from evoweight.search.settings import RuleSettings
from evoweight.search.trees import Breeder
from evoweight.weighting.indices import Powers, index_of, powers_of
from evoweight.weighting.mixture import Mixture, Part, normalised

_TRIES, _FAVOURED, _MOST_NAMES_OF_AN_INDEX = 20, 6, 3
_DAMPING = 1e-3


class RuleVariation:
    """Call `child` within `seeded`. `means` are those of the quantities."""

    def __init__(
        self, settings: RuleSettings, fitness: RuleFitness, quantities: Quantities, means: np.ndarray
    ) -> None:
        self._settings, self._fitness, self._names, self._means = settings, fitness, quantities.symbols, means
        self._is_amount = np.array([column.quantity.is_amount for column in quantities.columns])
        # Any amounts may share an index, and levels only if they have one unit.
        kinds = np.where(self._is_amount, "", [each.unit or each.name for each, *_ in quantities.columns])
        self._may_join = (kinds[:, None] == kinds) & ~np.eye(len(kinds), dtype=bool)
        units = np.array([each.unit if each.is_plain else each.name for each, *_ in quantities.columns])
        self._read_well = self._may_join & (units[:, None] == units)
        self._scatters = _scatters(fitness.values, fitness.targets.values, fitness.targets.weights)
        self._screened: dict[str, list[list[Powers]]] = {}
        self._breeder = Breeder(self._names[:1], "*")

    def child(self, parent: Mixture, mate: Mixture, tried: Container[Mixture]) -> Mixture | None:
        moves = {self._grow: 2, self._swap: 5, self._shrink: 1, self._borrow: 1, self._cross: 1}
        for _ in range(_TRIES):
            (move,) = random.choices(list(moves), list(moves.values()))
            if self.allows(child := self._rule(move(self._powers(parent), mate))) and child not in tried:
                return child
        return None

    def allows(self, mixture: Mixture) -> bool:
        sizes = list(map(len, self._powers(mixture)))
        return 0 < len(sizes) <= self._settings.max_formulas and sum(sizes) <= self._settings.max_names

    def longer(self, mixture: Mixture) -> list[Mixture]:
        """The most promising rules that have one name more, or a new index of two."""
        indices = self._powers(mixture)
        rules = (self._rule(each) for at in range(len(indices) + 1) for each in self._favoured(indices, at))
        return list(filter(self.allows, rules))

    def _powers(self, mixture: Mixture) -> list[Powers]:
        return [powers_of(part.formula, self._fitness.amounts) for part in mixture]

    def _rule(self, indices: list[Powers]) -> Mixture:
        formulas = {
            index_of(self._upright(each), self._fitness.amounts) for each in indices if self._is_valid(each)
        }
        return normalised(map(Part, sorted(formulas, key=str)))

    def _is_valid(self, powers: Powers) -> bool:
        if not 0 < len(powers) <= _MOST_NAMES_OF_AN_INDEX:
            return False
        first, *others = (self._fitness.places[name] for name in powers)
        return (
            self._may_join[first, others].all()
            and max(map(abs, powers.values())) <= 1 + self._is_amount[first]
        )

    def _upright(self, powers: Powers) -> Powers:
        """A ratio reads best as a share, and a difference as above 0."""
        mean = sum(power * self._means[self._fitness.places[name]] for name, power in powers.items())
        signs, is_amount = np.sign(list(powers.values())), next(iter(powers)) in self._fitness.amounts
        sign = np.sign(signs.sum() or (-mean if is_amount else mean) or 1)
        return {
            name: int(sign * power // np.gcd.reduce(list(powers.values()))) for name, power in powers.items()
        }

    def _grow(self, indices: list[Powers], _: Mixture) -> list[Powers]:
        return random.choice(self._favoured(indices, random.randint(0, len(indices))) or [indices])

    def _shrink(self, indices: list[Powers], _: Mixture) -> list[Powers]:
        at = random.randrange(len(indices))
        rest = dict(random.sample(list(indices[at].items()), random.choice([0, *[len(indices[at]) - 1] * 2])))
        return [*indices[:at], *filter(None, [rest]), *indices[at + 1 :]]

    def _swap(self, indices: list[Powers], mate: Mixture) -> list[Powers]:
        return self._grow(self._shrink(indices, mate), mate)

    def _borrow(self, indices: list[Powers], mate: Mixture) -> list[Powers]:
        return [*random.sample(indices, len(indices) - 1), random.choice(self._powers(mate))]

    def _cross(self, indices: list[Powers], mate: Mixture) -> list[Powers]:
        first, *others = random.sample(indices, len(indices))
        own = index_of(first, self._fitness.amounts)
        return [
            powers_of(self._breeder.crossed(own, random.choice(mate).formula)[0], self._fitness.amounts),
            *others,
        ]

    def _favoured(self, indices: list[Powers], at: int) -> list[list[Powers]]:
        if (key := repr((indices, at))) not in self._screened:
            self._screened[key] = list(self._screen(indices, at))
        return self._screened[key]

    def _screen(self, indices: list[Powers], at: int) -> Iterator[list[Powers]]:
        """With one name more in that index. Past the last one, with a new index of one name or two."""
        others, base = [*indices[:at], *indices[at + 1 :]], indices[at] if at < len(indices) else {}
        *fixed, start = ([each.get(name, 0) for name in self._names] for each in (*others, base))
        left = [_unexplained(scatter, np.reshape(fixed, (-1, len(start))).T) for scatter in self._scatters]
        if base:
            first = self._fitness.places[next(iter(base))]
            powers = np.array([1, -1, 2, -2][: 4 if self._is_amount[first] else 2])[:, None]
            total, within = (
                start @ of @ start + 2 * powers * (of @ start) + powers**2 * of.diagonal() for of in left
            )
            may_join = self._may_join[first] & np.equal(start, 0) & (len(base) < _MOST_NAMES_OF_AN_INDEX)
            gains = np.divide(total, within, out=np.zeros_like(total), where=may_join)
            for place in _highest(gains.max(axis=0)):
                yield [*others, base | {self._names[place]: int(powers[gains[:, place].argmax(), 0])}]
        elif len(indices) < self._settings.max_formulas:
            total, within = (of.diagonal() for of in left)
            yield from ([*others, {self._names[place]: 1}] for place in _highest(total / within))
            total, within = (of.diagonal()[:, None] + of.diagonal() - 2 * of for of in left)
            gains = np.divide(total, within, out=np.zeros_like(total), where=np.triu(self._may_join))
            for upper, lower in (
                divmod(place, len(gains))
                for place in sorted({*_highest(gains.ravel()), *_highest((gains * self._read_well).ravel())})
            ):
                yield [*others, {self._names[upper]: 1, self._names[lower]: -1}]


def _scatters(values: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The covariances of the values: in all, and of what the labels leave unexplained."""
    roots = np.sqrt(weights / len(weights))[:, None]
    centred = roots * (values - np.average(values, axis=0, weights=weights))
    explained = np.linalg.qr(roots * truth)[0].T @ centred
    total = centred.T @ centred
    return total, total - explained.T @ explained


def _unexplained(scatter: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """What is left of it beside these indices. The damping keeps a twin of one from gaining by rounding."""
    shared = scatter @ fixed
    return (
        scatter
        - shared @ np.linalg.pinv(fixed.T @ shared) @ shared.T
        + np.diag(_DAMPING * scatter.diagonal() + 1e-300)
    )


def _highest(gains: np.ndarray) -> list[int]:
    top = np.argpartition(-gains, min(_FAVOURED, len(gains) - 1))[:_FAVOURED]
    return sorted(top[gains[top] > 0].tolist())

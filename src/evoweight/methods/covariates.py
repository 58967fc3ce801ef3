"""Covariates as a channel of numbers, and as factors of another channel's kernel."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evoweight.data.covariates import COVARIATES
from evoweight.encoders.features import Features
from evoweight.methods.members.columns import ColumnCoding
from evoweight.methods.method import Channels, State, Training

_MOST_FACTOR_COLUMNS, _FARTHEST = 4, 8
_SCALE_OF_NUMBERS = 4


@dataclass(frozen=True)
class CovariateCoding:
    """Each column is centred. A number has a standard deviation of 1, and a category a column a level."""

    coding: ColumnCoding
    means: np.ndarray
    factors: tuple[str, ...]
    """For each coded column, the factor that it is part of. That which marks a gap is part of none."""

    @classmethod
    def learn(cls, training: Training) -> Self | None:
        if (features := training.channels.get(COVARIATES)) is None:
            return None
        coding = ColumnCoding.learn_shareable(features.values, training.groups)
        names = [re.sub(r"[^\w.+-]+", "_", header) for header in features.terms]
        factors = [names[at] for at in coding.numeric] + [""] * len(coding.gappy)
        factors += (names[int(at)] for at, levels in coding.levels.items() for _ in levels)
        coded = coding(features.values)
        # Of a category with many levels, only the commonest multiply.
        for name in names:
            columns = [at for at in np.argsort(-coded.var(axis=0), kind="stable") if factors[at] == name]
            for at in columns[_MOST_FACTOR_COLUMNS:]:
                factors[at] = ""
        return cls(coding, coded.mean(axis=0), tuple(factors))

    def __call__(self, cells: np.ndarray) -> np.ndarray:
        centred = self.coding(cells) - self.means
        centred[:, : len(self.coding.numeric)] *= _SCALE_OF_NUMBERS
        return centred.clip(-_FARTHEST, _FARTHEST).astype(np.float32)

    def applied(self, channels: Channels) -> Channels:
        return {**channels, COVARIATES: Features(self(channels[COVARIATES].values), terms=self.factors)}

    def state(self) -> State:
        return {"coding": vars(self.coding), "means": self.means, "factors": self.factors}

    @classmethod
    def restored(cls, state: State) -> Self:
        return cls(ColumnCoding(**state["coding"]), state["means"], tuple(state["factors"]))


def with_coded_covariates(training: Training) -> tuple[Training, CovariateCoding | None]:
    coding = CovariateCoding.learn(training)
    return replace(training, channels=coding.applied(training.channels)) if coding else training, coding


def factors_in(channels: Channels) -> list[str]:
    return list(dict.fromkeys(filter(None, channels[COVARIATES].terms))) if COVARIATES in channels else []


def factor_values(channels: Channels, factor: str) -> np.ndarray:
    """As (rows, columns), from coded covariates."""
    return channels[COVARIATES].values[:, np.array(channels[COVARIATES].terms) == factor]

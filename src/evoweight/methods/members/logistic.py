"""Logistic regression on standardised columns: what a sceptic would try first on a table."""

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from evoweight.methods.members.member import Member, standardiser
from evoweight.methods.method import State


class Logistic(Member):
    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        mean, deviation = standardiser(X)
        fitted = LogisticRegression(max_iter=1000).fit((X - mean) / deviation, classes)
        # With two classes, the first has no weights of its own.
        rows = np.pad(
            np.c_[fitted.coef_, fitted.intercept_], ((classes.max() + 1 - len(fitted.coef_), 0), (0, 0))
        )
        return {"mean": mean, "weights": rows[:, :-1].T / deviation[:, None], "bias": rows[:, -1]}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return softmax((X - self.state_["mean"]) @ self.state_["weights"] + self.state_["bias"], axis=1)

"""The estimator that needs no tuning."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from evoweight.ensembles.encoding import Encoder
from evoweight.ensembles.fusion import MemberScores, fuse
from evoweight.ensembles.member import Member, ScoringClassifier, State
from evoweight.ensembles.settings import DEFAULT_ENSEMBLE, Recipe, member_parameters, members_of, sizes_of
from evoweight.ensembles.training import calibration_scores, new_member
from evoweight.fitting import seed_of
from evoweight.parallel import thread_map, usable_threads

_ANY_CELLS: dict[str, Any] = {"dtype": None, "ensure_all_finite": False, "accept_sparse": "csr"}


class HeterogeneousEnsemble(ScoringClassifier):
    """Classifies raw columns: it scales them, fills gaps (NaN or None), and encodes text as categories.

    Parameters
    ----------
    method : "ensemble" (ours), another method's name such as "e4" or "gpc", or a list of names to join
    rule : how a list is joined: "sum", "mean", "vote", "max", "min", "product", "median" or "borda"
    preset : the members' sizes: "robust", "quick" or "paper"
    settings : changes to those sizes, with the keys of the config, such as `{"epochs": 500}`
    random_state : the members' seed
    n_jobs : threads, spread over the members of a list; they never change the result

    Only "ensemble" has `predict_proba`. The others' scores rank classes but are no probabilities.
    """

    def __init__(
        self,
        method: str | Sequence[str] = DEFAULT_ENSEMBLE,
        *,
        rule: str = "sum",
        preset: str = "robust",
        settings: Mapping[str, Any] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.rule = rule
        self.preset = preset
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Samples of one group are never validated against each other."""
        changes = {"seed": seed_of(self.random_state), **(self.settings or {})}
        parameters = member_parameters(sizes_of(self.preset, changes, "settings"))
        names = members_of(self._recipe())
        X, y = validate_data(self, _cells(X), y, **_ANY_CELLS)
        classes, groups = self._numbered(y, groups)
        self._encoder = Encoder.learn(X)
        X = self._encoder(X)

        def train(name: str) -> tuple[Member, np.ndarray]:
            member = new_member(name, parameters[name]).fit(X, classes, groups)
            if self._recipe() == name:
                return member, np.empty((0, len(self.classes_)))
            return member, calibration_scores(member, X, classes, groups)

        self._members = dict(zip(names, thread_map(train, names, usable_threads(self.n_jobs)), strict=True))
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = self._encoder(validate_data(self, _cells(X), reset=False, **_ANY_CELLS))
        scores = {name: MemberScores(held, m.class_scores(X)) for name, (m, held) in self._members.items()}
        return fuse(self._recipe(), scores).new

    @available_if(lambda self: isinstance(self.method, str) and self.method == DEFAULT_ENSEMBLE)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.class_scores(X)

    def _recipe(self) -> str | Recipe:
        if isinstance(self.method, str):
            return self.method
        return Recipe.parse({"members": tuple(self.method), "rule": self.rule})

    def _state(self) -> State:
        return {
            "method": self.method if isinstance(self.method, str) else tuple(self.method),
            "rule": self.rule,
            "columns": self.n_features_in_,
            "encoder": vars(self._encoder),
            "members": {name: {"state": m.state_, "held": held} for name, (m, held) in self._members.items()},
        }

    @classmethod
    def _restored(cls, state: State, classes: np.ndarray) -> Self:
        ensemble = cls(state["method"], rule=state["rule"])
        ensemble.classes_, ensemble.n_features_in_ = classes, state["columns"]
        ensemble._encoder = Encoder(**state["encoder"])
        ensemble._members = {
            name: (new_member(name, {}).restored(stored["state"], len(classes)), stored["held"])
            for name, stored in state["members"].items()
        }
        return ensemble


def _cells(X: Any) -> Any:
    """NumPy would turn a list that mixes numbers and text into text throughout."""
    if sparse.issparse(X):
        return X.toarray()
    return np.array(X, object) if isinstance(X, list) and np.asarray(X).dtype.kind == "U" else X

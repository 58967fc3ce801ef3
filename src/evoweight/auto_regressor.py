"""`evoweight fit` for a number, as a scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_array, column_or_1d

from evoweight.auto_estimator import AutoEstimator
from evoweight.data.labels import LEAST_NUMBERS, NUMBER
from evoweight.support.errors import InputError


@dataclass(eq=False, repr=False)
class AutoRegressor(RegressorMixin, AutoEstimator):
    """The strongest model of a number that evoweight can make. Samples are as for `AutoClassifier`.

    Parameters
    ----------
    deep : bool
        Add a pretrained network's channels. This needs the extra `deep`, and images.
    independent : bool
        Your word that the samples share no source. Otherwise their names or columns of ids make groups.
    size_is : {"real", "cropping", "resolution"}, optional
        Why images differ in size, as for `images.size_is`. It is needed if their size predicts the label.
    unit : {"sample", "group"}
        With "group", a number belongs to a whole group. Every sample then gets the answer of its group.
    random_state : int or RandomState
        The seed of the search.
    n_jobs : int, optional
        Threads; -1 takes all cores. They never change the result.

    Attributes
    ----------
    formula_ : str or None
        The share, name and weighting of each channel that was chosen. A table has none.

    Examples
    --------
    >>> import numpy as np
    >>> from evoweight import AutoRegressor
    >>> rows = np.random.default_rng(0).normal(size=(60, 2))
    >>> model = AutoRegressor().fit(rows, 10 + 3 * rows[:, 0])
    >>> round(float(model.predict([[1.0, 0.0]])[0]))
    13
    """

    def fit(self, samples: Any, y: Any, groups: Any = None, covariates: Any = None) -> Self:
        """Search for the best mixture of channels. `groups` and `covariates` are as for `AutoClassifier`."""
        y = check_array(column_or_1d(y), ensure_2d=False, dtype=float, input_name="y")
        if len(y) < LEAST_NUMBERS or not np.ptp(y):
            raise InputError(
                f"a number is learned from at least {LEAST_NUMBERS} samples, whose numbers differ"
            )
        self._fit(samples, y, groups, covariates, {"outcome": NUMBER})
        return self

    def predict_interval(self, samples: Any, *, covariates: Any = None, groups: Any = None) -> np.ndarray:
        """Return the two ends of each sample's 90% interval."""
        return self._fitted().predict_interval(samples, covariates=covariates, groups=groups)

    def score(self, samples: Any, y: Any, sample_weight: Any = None, **beside: Any) -> float:
        """Return R squared."""
        return float(r2_score(y, self.predict(samples, **beside), sample_weight=sample_weight))

"""`evoweight fit` for classes, as a scikit-learn estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from evoweight.auto_estimator import AutoEstimator, labelled_folder
from evoweight.support.errors import InputError


@dataclass(eq=False, repr=False)
class AutoClassifier(ClassifierMixin, AutoEstimator):
    """The strongest model that evoweight can make of some samples, without a setting.

    Samples are files of any medium, or images as arrays or Pillow's images, each perhaps as (image, mask).
    A sound may be (array, samples a second). A folder stands for its files in the order of their paths,
    and without `y` its subfolders are the classes.
    A matrix with one row a sample is a table, or counts if it is sparse. A DataFrame's columns go by name.

    Parameters
    ----------
    deep : bool
        Add a pretrained network's channels. This needs the extra `deep`, and images.
    independent : bool
        Your word that the samples share no source. Otherwise their names or columns of ids make groups.
    order : list, optional
        The classes from lowest to highest, if they are grades.
    positive : list, optional
        The classes that count as a positive finding, for `predict_positive`.
    sensitivity, specificity : float, optional
        The share of positives to find, or else of negatives to clear. It sets the threshold.
    size_is : {"real", "cropping", "resolution"}, optional
        Why images differ in size, as for `images.size_is`. It is needed if their size predicts the label.
    unit : {"sample", "group"}
        With "group", a label belongs to a whole group. Every sample then gets the answer of its group.
    random_state : int or RandomState
        The seed of the search.
    n_jobs : int, optional
        Threads; -1 takes all cores. They never change the result.

    Attributes
    ----------
    classes_ : array
    formula_ : str or None
        The share, name and weighting of each channel that was chosen. A table has none.

    Examples
    --------
    >>> from skimage import data
    >>> from evoweight import AutoClassifier
    >>> photos = data.brick(), data.grass()
    >>> tiles = [photo[at : at + 48, :48] for photo in photos for at in range(0, 384, 48)]
    >>> model = AutoClassifier().fit(tiles, ["brick"] * 8 + ["grass"] * 8)
    >>> model.predict([data.grass()[-48:, -48:]]).tolist()
    ['grass']
    """

    _: KW_ONLY
    order: Any = None
    positive: Any = None
    sensitivity: float | None = None
    specificity: float | None = None

    def fit(self, samples: Any, y: Any = None, groups: Any = None, covariates: Any = None) -> Self:
        """Search for the best mixture of channels.

        Copies, and samples of a group, never validate each other. `covariates` are a DataFrame, a dict of
        columns or a matrix, with a row for each sample. The methods that predict then need them too.
        """
        samples, y = labelled_folder(samples) if y is None else (samples, y)
        check_classification_targets(y := column_or_1d(y))
        if len(np.unique(y)) < 2:
            raise InputError("there is only one class, or none; classification needs at least two")
        names = {
            key: () if given is None else tuple(np.ravel(given).astype(str))
            for key, given in (("order", self.order), ("positive", self.positive))
        }
        keys = {"outcome": "ordered" if names["order"] else "classes", **names}
        self._fit(
            samples,
            y,
            groups,
            covariates,
            keys | {"sensitivity": self.sensitivity, "specificity": self.specificity},
        )
        self.classes_ = self._model.classes_
        return self

    def predict_proba(self, samples: Any, *, covariates: Any = None, groups: Any = None) -> np.ndarray:
        """Return calibrated probabilities, with one column for each class."""
        return self._fitted().predict_proba(samples, covariates=covariates, groups=groups)

    def predict_positive(self, samples: Any, *, covariates: Any = None, groups: Any = None) -> np.ndarray:
        """Return whether each sample reaches the threshold. This needs `positive`."""
        return self._fitted().predict_positive(samples, covariates=covariates, groups=groups)

    def score(self, samples: Any, y: Any = None, sample_weight: Any = None, **beside: Any) -> float:
        """Return the accuracy."""
        samples, y = labelled_folder(samples) if y is None else (samples, y)
        return float(accuracy_score(y, self.predict(samples, **beside), sample_weight=sample_weight))

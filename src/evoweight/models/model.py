"""Everything between a raw sample and its class, in one object."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils import check_array

from evoweight.classifiers.joined_features import side_by_side
from evoweight.classifiers.weighted_svm import WeightedSvm
from evoweight.descriptors.extraction import describe_all
from evoweight.descriptors.settings import FeatureSettings, WordSettings
from evoweight.ensembles.reduction import project
from evoweight.parallel import usable_threads
from evoweight.vocabulary.bag_of_words import listed
from evoweight.vocabulary.codebook import Codebook, count_words
from evoweight.vocabulary.layout import Layout
from evoweight.weighting.term_weighting import TermWeighting

if TYPE_CHECKING:
    from evoweight.ensembles.heterogeneous import HeterogeneousEnsemble


@dataclass(frozen=True)
class Source:
    """One kind of feature."""

    settings: FeatureSettings
    vocabulary: np.ndarray | None
    """None if it describes whole samples."""

    def columns(self, samples: Sequence[Any], n_jobs: int | None) -> Any:
        if self.vocabulary is None:
            return describe_all(samples, self.settings, usable_threads(n_jobs))
        assert isinstance(self.settings, WordSettings)
        codebook = Codebook(self.vocabulary, Layout.of(self.settings.layout))
        return count_words(samples, self.settings, [codebook], usable_threads(n_jobs))[0]


@dataclass(frozen=True)
class EnsembleClassifier:
    """On counts, it weights and reduces them first."""

    ensemble: "HeterogeneousEnsemble"
    weighting: TermWeighting | None = None
    projection: np.ndarray | None = None

    @property
    def classes(self) -> np.ndarray:
        return self.ensemble.classes_

    def scores(self, rows: Any) -> np.ndarray:
        if self.weighting and self.projection is not None:
            rows = project(self.weighting, self.projection, rows)
        return self.ensemble.class_scores(rows)


@dataclass(frozen=True)
class Model:
    """Takes what it was trained on: files or arrays, a matrix of counts, or a table's columns."""

    _classifier: WeightedSvm | EnsembleClassifier
    _sources: Sequence[Source] = ()
    """Empty for counts and tables."""
    _terms: Sequence[str] = ()
    _reading: Any = None
    """For counts and tables, how their file was read; for other samples, the form that they must have."""
    _n_jobs: int | None = None

    @property
    def classes_(self) -> np.ndarray:
        return self._classifier.classes

    @property
    def formula_(self) -> str | None:
        return self._classifier.weighting.formula_ if self._classifier.weighting else None

    def decision_function(self, X: Any) -> np.ndarray:
        """Class scores: one row a sample, and one column a class even for two classes."""
        if self._sources:
            samples = list(listed(X))
            parts = [source.columns(samples, self._n_jobs) for source in self._sources]
            return self._classifier.scores(side_by_side(parts) if len(parts) > 1 else parts[0])
        return self._classifier.scores(check_array(X, accept_sparse="csr") if self.formula_ else X)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.decision_function(X).argmax(axis=1)]

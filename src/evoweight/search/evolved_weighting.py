"""The estimator that evolves a weighting formula."""

import logging
from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from evoweight.fitting import numbered_groups, seed_of
from evoweight.parallel import one_blas_thread, usable_threads
from evoweight.search.journal import Journal
from evoweight.search.paper import PaperSearch
from evoweight.search.problem import Problem, Record
from evoweight.search.robust import RobustSearch
from evoweight.search.settings import DEFAULT_PRESET, PaperSettings, SearchSettings, search_settings
from evoweight.vocabulary.layout import Layout
from evoweight.weighting.counts import Counts, refuse_negative
from evoweight.weighting.formula import weighting_text
from evoweight.weighting.settings import WeightingSettings
from evoweight.weighting.term_weighting import CountsTransformer

_log = logging.getLogger("evoweight.progress")


class EvolvedWeighting(CountsTransformer):
    """Evolves a formula on the rows that it is fitted to, and then weights counts like `TermWeighting`.

    Each generation is reported at level INFO to the logger "evoweight.progress".

    Parameters
    ----------
    preset : "robust", "quick" (the same on a small budget) or "paper"
    layout, normalise, class_reduction : as for `TermWeighting`
    settings : changes to the preset, with the keys of the config, such as `{"evaluations": 300}`
    random_state : the search's seed
    n_jobs : threads; they never change the result

    Attributes
    ----------
    formula_ : the formula as text, which `TermWeighting` accepts
    fitness_ : its fitness; the search maximised this, so it is no estimate of a test score
    history_ : one dict a generation
    front_ : `size`, `fitness` and `formula` of each formula that beats all smaller ones; empty for "paper"
    fallback_ : the standard scheme that was returned because evolution found nothing better, or None
    """

    def __init__(
        self,
        preset: str = DEFAULT_PRESET,
        *,
        layout: Any = None,
        normalise: str = "l2",
        class_reduction: str = "paper",
        settings: Mapping[str, Any] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.preset = preset
        self.layout = layout
        self.normalise = normalise
        self.class_reduction = class_reduction
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Counts, y: Any, groups: Any = None) -> Self:
        """Samples of one group are never validated against each other."""
        return self._fit(X, y, groups, Journal())

    def _fit(self, X: Counts, y: Any, groups: Any, journal: Journal) -> Self:
        settings = search_settings(self.preset, self.settings, "settings")
        weighting = WeightingSettings.parse(
            {"normalise": self.normalise, "class_reduction": self.class_reduction}
        )
        X, y = validate_data(self, X, y, accept_sparse="csr")
        refuse_negative(X)
        check_classification_targets(y)
        classes = np.unique(y, return_inverse=True)[1]
        groups = numbered_groups(groups, len(y))
        problem = Problem(X, classes, groups, Layout.of(self.layout, X.shape[1]), weighting)
        search: Any = PaperSearch if isinstance(settings, PaperSettings) else RobustSearch
        with one_blas_thread():
            started = search(
                problem, settings, seed_of(self.random_state), usable_threads(self.n_jobs), journal
            )
            outcome = started.run(partial(_report, settings))
        self.formula_, self.fitness_ = weighting_text(outcome.weighting), outcome.fitness
        self.history_, self.front_, self._details = outcome.history, outcome.front, outcome.details
        self.fallback_ = None if outcome.details.get("evolved", True) else outcome.details["rival"]
        if self.fallback_:
            _log.warning("evolution found nothing better than %s, so that scheme is returned", self.fallback_)
        self._weigher = problem.weigher(self.formula_).fit(X, classes)
        return self

    def transform(self, X: Counts) -> np.ndarray:
        check_is_fitted(self)
        return self._weigher.transform(self._checked(X, reset=False))


def _report(settings: SearchSettings, record: Record) -> None:
    if isinstance(settings, PaperSettings):
        share = (record["generation"] + 1) / (settings.generations + 1)
    else:
        share = min(1, record["evaluations"] / settings.evaluations)
    _log.info(
        "%d%%: fitness %.4f in generation %d", 100 * share, record["best_fitness"], record["generation"]
    )

"""The scikit-learn estimators. Each checks its arguments, and then calls what the workflow calls."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from evoweight.data.layout import Layout
from evoweight.data.media.intensity import learned_from
from evoweight.data.media.kinds import PIXEL_MEDIA, reader_of
from evoweight.data.new_samples import sample_list
from evoweight.data.tables.data_frames import has_names, id_columns
from evoweight.encoders.channel import Channel, features_of
from evoweight.encoders.features import Features
from evoweight.encoders.laid_out import laid_out
from evoweight.estimator_groups import grouping_of_rows, groups_to_validate
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.methods.ensemble import Ensemble
from evoweight.methods.members.columns import as_cells
from evoweight.methods.members.settings import DEFAULT_ENSEMBLE, Recipe, sizes_of
from evoweight.methods.method import Training
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.problem import Problem
from evoweight.search.settings import DEFAULT_PRESET, search_settings
from evoweight.support.errors import InputError
from evoweight.support.threads import thread_map, usable_threads
from evoweight.weighting.counts import Counts, refuse_negative
from evoweight.weighting.weigher import Weigher, WeightingSettings

_ANY_CELLS: dict[str, Any] = {"dtype": None, "ensure_all_finite": False}


@dataclass(eq=False, repr=False)
class BagOfWords(TransformerMixin, BaseEstimator):
    """Count the visual words of each sample, in a pyramid of space or time.

    Parameters
    ----------
    features : str
        "phow", "sift", "dct", "colour" or "deep" take images, as files, arrays or (image, mask). "dcsf",
        "video", "skeleton", "series" and "audio" take sequences, as files, arrays or (file, start, end).
        "descriptors" takes local descriptors made elsewhere, as files, arrays or (descriptors, positions).
    words : int, optional
        The size of the vocabulary. Each kind of feature has its own default.
    grids : list, optional
        The levels of the pyramid: 2 means 2 x 2 cells.
    settings : dict, optional
        Any other keys of an entry under `features` in the config, such as `{"step": 4}`, and `images`.
    random_state : int or RandomState, optional
        The seed of the vocabulary.
    n_jobs : int, optional
        Threads; -1 takes all cores. They never change the result.

    Attributes
    ----------
    vocabulary_ : array of shape (words, dimensions)
        With an `encoder` other than "counts", a dict of arrays. Rows are then dense, and hold residuals too.
    layout_ : Layout
        The pyramid. The rows carry it to `TermWeighting` and `EvolvedWeighting`.

    Examples
    --------
    >>> from skimage import data
    >>> from evoweight import BagOfWords
    >>> BagOfWords("dct", words=10, grids=[1, 2]).fit_transform([data.brick(), data.grass()]).shape
    (2, 50)
    """

    features: str = "phow"
    _: KW_ONLY
    words: int | None = None
    grids: Sequence[int] | None = None
    settings: Mapping[str, Any] | None = None
    random_state: Any = None
    n_jobs: int | None = None

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary from a list of samples, or from the files in a folder."""
        seed = None if self.random_state is None else seed_of(self.random_state)
        named = {"kind": self.features, "words": self.words, "grids": self.grids, "seed": seed}
        channel = Channel.of({**(self.settings or {}), **{k: v for k, v in named.items() if v is not None}})
        if not (layout := channel.encoder.layout):
            raise InputError(f"the features '{self.features}' describe a whole sample, and give no words")
        threads, samples = usable_threads(self.n_jobs), sample_list(X, channel.descriptor.takes)
        if (medium := channel.descriptor.takes) in PIXEL_MEDIA:
            samples = list(samples)
            reading = channel.descriptor.reading()
            findings = list(thread_map(partial(reader_of(medium).inspect, **reading), samples, threads))
            channel = channel.with_images(learned_from(findings, reading["images"]))
        described = thread_map(channel.sampler.extract, samples, threads)
        self.vocabulary_ = channel.encoder.learn(described, threads)
        self._channel, self.layout_ = channel, layout
        return self

    def transform(self, X: Iterable[Any]) -> Counts:
        """Return the counts, with one row for each sample."""
        check_is_fitted(self)
        return self._counts(X, self._channel.for_new_samples())

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> Counts:
        """Samples are read twice, so those of a generator are first gathered in a list."""
        samples = list(sample_list(X)) if isinstance(X, Iterator) else X
        return self.fit(samples)._counts(samples, self._channel)

    def _counts(self, X: Iterable[Any], channel: Channel) -> Counts:
        samples, words = sample_list(X, channel.descriptor.takes), {"words": (channel, self.vocabulary_)}
        return laid_out(
            features_of(samples, words, usable_threads(self.n_jobs))["words"].values, self.layout_
        )

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return names such as "word7_level0_cell3".

        Residuals start with their terminal, as in "RES1_5_word7".
        """
        check_is_fitted(self)
        planes = [f"{name}_{at}_" for name, size in self.layout_.components for at in range(size)]
        return np.array(
            [plane + term for plane in ("", *planes) for term in self.layout_.term_names()], object
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        tags.transformer_tags.preserves_dtype = []
        return tags


class _Weighting(TransformerMixin, BaseEstimator):
    def transform(self, X: Counts) -> np.ndarray:
        """Return the weights of dense or sparse counts, as dense float32 rows."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        refuse_negative(X[:, : self._weigher.layout.terms])
        return self._weigher.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the terms. Where several values follow from each, they start with their number."""
        check_is_fitted(self)
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)[: self._weigher.layout.terms]
        if (count := self._weigher.width // len(names)) == 1:
            return names
        return np.array([f"part{at}_{name}" for at in range(count) for name in names], object)

    def _layout_of(self, X: Counts) -> Any:
        return getattr(X, "layout_", None) if self.layout is None else self.layout

    def _weigher_for(self, formula: str, X: Counts, given: Any) -> Weigher:
        layout = Layout.of(given, X.shape[1])
        refuse_negative(X[:, : layout.terms])
        keys = {"normalise": self.normalise, "class_reduction": self.class_reduction}
        return Weigher(formula, layout, WeightingSettings.parse(keys))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


@dataclass(eq=False, repr=False)
class TermWeighting(_Weighting):
    """Weight counts by a formula, and then normalise each row.

    Parameters
    ----------
    formula : str
        A standard scheme's name, a formula, or several formulas separated by ";" whose outputs are joined.
    layout : Layout or dict, optional
        Such as `{"words": 600, "grids": [2, 4]}`, for pyramid symbols and KIN. Rows from `BagOfWords` bring
        their own, unless another step has changed them.
    normalise : {"l2", "l1", "none"}
        How each row is scaled after weighting.
    class_reduction : {"paper", "max", "mean"}
        How a statistic that has a value for each class becomes one value.

    Attributes
    ----------
    formula_ : str
    statistics_ : dict
        What the formula's terminals learned from the training rows, by name.

    Examples
    --------
    >>> from evoweight import TermWeighting
    >>> TermWeighting("sqrt(TF)", normalise="none").fit_transform([[4, 0], [9, 1]]).tolist()
    [[2.0, 0.0], [3.0, 1.0]]
    """

    formula: str = "log2(1 + TF)"
    _: KW_ONLY
    layout: Any = None
    normalise: str = "l2"
    class_reduction: str = "paper"

    def fit(self, X: Counts, y: Any = None) -> Self:
        """Learn the statistics that the formula uses. Only those of classes need `y`."""
        layout, X = self._layout_of(X), validate_data(self, X, accept_sparse="csr")
        weigher = self._weigher_for(self.formula, X, layout)
        uses_labels = y is not None and weigher.supervised
        self._weigher = weigher.fitted(
            X, validate_data(self, X, y, accept_sparse="csr")[1] if uses_labels else None
        )
        self.formula_, self.statistics_ = self._weigher.formula, self._weigher.statistics
        return self


@dataclass(eq=False, repr=False)
class EvolvedWeighting(_Weighting):
    """Evolve a formula on the training rows, and then weight counts as `TermWeighting` does.

    Each generation is reported at level INFO to the logger "evoweight.progress".

    Parameters
    ----------
    preset : {"robust", "quick", "paper"}
        Our search, the same on a small budget, or that of Escalante et al.
    layout, normalise, class_reduction
        As for `TermWeighting`.
    settings : dict, optional
        Changes to the preset, with the keys of the config, such as `{"evaluations": 300}`.
    random_state : int or RandomState, optional
        The seed of the search.
    n_jobs : int, optional
        Threads; -1 takes all cores. They never change the result.

    Attributes
    ----------
    formula_ : str
        The formula as text, which `TermWeighting` accepts.
    fitness_ : float
        The search maximised this, so it is no estimate of a test score.
    history_ : list of dict
        One record for each generation.
    front_ : list of dict
        The `size`, `fitness` and `formula` of each formula that beats all smaller ones. Empty for "paper".
    fallback_ : str or None
        The standard scheme that was returned, if evolution found nothing better.

    Examples
    --------
    >>> import numpy as np
    >>> from evoweight import EvolvedWeighting
    >>> y = np.arange(40) % 2
    >>> counts = np.random.default_rng(0).poisson(np.array([[5, 1, 3], [1, 5, 3]])[y])
    >>> EvolvedWeighting("quick", random_state=0).fit(counts, y).fitness_ > 0.8
    True
    """

    preset: str = DEFAULT_PRESET
    _: KW_ONLY
    layout: Any = None
    normalise: str = "l2"
    class_reduction: str = "paper"
    settings: Mapping[str, Any] | None = None
    random_state: Any = None
    n_jobs: int | None = None

    def fit(self, X: Counts, y: Any, groups: Any = None) -> Self:
        """Run the search. Samples of one group, and equal rows, are never validated against each other."""
        settings = search_settings(self.preset, self.settings, "settings")
        layout, (X, y) = self._layout_of(X), validate_data(self, X, y, accept_sparse="csr")
        start = self._weigher_for("TF", X, layout)
        if start.layout.components:
            raise InputError("the search takes hard counts, and not the rows of another encoder")
        check_classification_targets(y)
        problem = Problem.of(
            X,
            y,
            groups_to_validate(grouping_of_rows(sparse.csr_array(X), y, groups), y),
            start.layout,
            start.settings,
        )
        result = evolve(problem, settings, seed_of(self.random_state), usable_threads(self.n_jobs), Journal())
        self.formula_, self.fitness_, self.fallback_ = result.formula, result.fitness, result.fallback
        self.history_, self.front_ = result.history, result.front
        self._weigher = problem.weigher(result.formula).fitted(X, problem.classes)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


@dataclass(eq=False, repr=False)
class HeterogeneousEnsemble(ClassifierMixin, BaseEstimator):
    """Classify raw columns without tuning.

    It scales the columns, fills gaps (NaN or None), and takes text as categories.

    Parameters
    ----------
    method : str or list of str
        "ensemble" (ours), another method's name such as "e4" or "gpc", or a list of names to join. Only
        "ensemble" has `predict_proba`. The others' scores rank the classes, but are no probabilities.
    rule : {"sum", "mean", "vote", "max", "min", "product", "median", "borda"}
        How a list of methods is joined.
    preset : {"robust", "quick", "paper"}
        The sizes of the members.
    settings : dict, optional
        Changes to those sizes, with the keys of the config, such as `{"epochs": 500}`.
    independent : bool
        Your word that the rows share no source, whatever a column of ids says.
    random_state : int or RandomState
        The seed of the members.
    n_jobs : int, optional
        Threads, spread over the members. They never change the result.

    Examples
    --------
    >>> from evoweight import HeterogeneousEnsemble
    >>> X, y = [[dose, "east"] for dose in range(20)], ["well"] * 10 + ["sick"] * 10
    >>> HeterogeneousEnsemble(preset="quick").fit(X, y).predict([[2, "west"], [17, None]]).tolist()
    ['well', 'sick']
    """

    method: str | Sequence[str] = DEFAULT_ENSEMBLE
    _: KW_ONLY
    rule: str = "sum"
    preset: str = "robust"
    settings: Mapping[str, Any] | None = None
    independent: bool = False
    random_state: Any = 0
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train the members. Samples of one group are never validated against each other.

        A DataFrame's columns of ids are no features. Like equal rows, they make groups.
        """
        sizes = sizes_of(
            self.preset, {"seed": seed_of(self.random_state), **(self.settings or {})}, "settings"
        )
        is_named = isinstance(self.method, str)
        recipe = self.method if is_named else Recipe.parse({"members": tuple(self.method), "rule": self.rule})
        method = Ensemble.of(recipe, sizes)
        frame, (X, y) = X, validate_data(self, as_cells(X), y, **_ANY_CELLS)
        check_classification_targets(y)
        ids = id_columns(frame, y.astype(str).tolist()) if has_names(frame) else {}
        self._used = [at for at, name in enumerate(frame.columns) if name not in ids] if ids else slice(None)
        X = X[:, self._used]
        self.classes_ = Classes().columns(y)
        if len(self.classes_) < 2:
            raise InputError(f"there is only one class, '{y[0]}'; classification needs at least two")
        groups = groups_to_validate(grouping_of_rows(X, y, groups, ids, self.independent), y)
        threads = usable_threads(self.n_jobs)
        self._trained = method.fit(Training({"table": Features(X)}, y, groups, threads=threads))
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        """Return one column for each class, even if there are two."""
        check_is_fitted(self)
        cells = validate_data(self, as_cells(X), reset=False, **_ANY_CELLS)
        return self._trained.scores({"table": Features(cells[:, self._used])})

    def decision_function(self, X: Any) -> np.ndarray:
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        return Classes().decoded(self.class_scores(X), self.classes_)

    @available_if(lambda self: isinstance(self.method, str) and self.method == DEFAULT_ENSEMBLE)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.class_scores(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))

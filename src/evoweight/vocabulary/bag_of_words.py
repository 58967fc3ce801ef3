"""The estimator that turns samples into counts of visual words."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from evoweight.descriptors.extraction import extract
from evoweight.descriptors.settings import WordSettings, word_settings
from evoweight.errors import InputError
from evoweight.parallel import thread_map, usable_threads
from evoweight.vocabulary.codebook import Codebook, count_words


class BagOfWords(TransformerMixin, BaseEstimator):
    """Counts of visual words in a pyramid of space or time.

    Parameters
    ----------
    features : "phow", "dct" or "deep" for images, as files or arrays; "dcsf", "video", "skeleton", "series"
        or "audio" for sequences, as files, arrays or (file, start, end); "descriptors" for local descriptors
        made elsewhere, as files, arrays or pairs of (descriptors, positions)
    words, grids : the vocabulary's size and the pyramid's grids; None takes the kind's default
    settings : any other keys of a `features` entry in the config, such as `{"step": 4}`, and `images`
    random_state : seed of the vocabulary
    n_jobs : threads; they never change the result

    Attributes
    ----------
    vocabulary_ : array (words, dimensions)
    layout_ : the pyramid, to pass as `layout=` to `TermWeighting` and `EvolvedWeighting`
    """

    def __init__(
        self,
        features: str = "phow",
        *,
        words: int | None = None,
        grids: Sequence[int] | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.words = words
        self.grids = grids
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary from a list of samples."""
        settings, threads = self._settings(), usable_threads(self.n_jobs)
        described = thread_map(lambda sample: extract(sample, settings), listed(X), threads)
        codebook = Codebook.learn(described, settings, threads)
        self._fitted_settings, self.vocabulary_, self.layout_ = settings, codebook.centres, codebook.layout
        return self

    def transform(self, X: Iterable[Any]) -> sparse.csr_array:
        """Counts, one row a sample."""
        check_is_fitted(self)
        codebook = Codebook(self.vocabulary_, self.layout_)
        (counts,) = count_words(listed(X), self._fitted_settings, [codebook], usable_threads(self.n_jobs))
        return counts

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _settings(self) -> WordSettings:
        named = {"kind": self.features, "words": self.words, "grids": self.grids, "seed": self.random_state}
        given = {key: value for key, value in named.items() if value is not None}
        return word_settings({**(self.settings or {}), **given})


def listed(given: Iterable[Any]) -> Iterable[Any]:
    if isinstance(given, str):
        raise InputError(f"expected a list of samples, not the single text {given!r}")
    return given

"""Bags of visual words with evolved term weighting. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evoweight.ensembles.heterogeneous import HeterogeneousEnsemble
    from evoweight.models.model_file import load_model
    from evoweight.search.evolved_weighting import EvolvedWeighting
    from evoweight.vocabulary.bag_of_words import BagOfWords
    from evoweight.weighting.term_weighting import TermWeighting

__all__ = ["BagOfWords", "EvolvedWeighting", "HeterogeneousEnsemble", "TermWeighting", "load_model"]

# Imported on first use, so that parsing the Snakefile loads neither numba nor scikit-learn.
_MODULES = {
    "BagOfWords": "evoweight.vocabulary.bag_of_words",
    "EvolvedWeighting": "evoweight.search.evolved_weighting",
    "HeterogeneousEnsemble": "evoweight.ensembles.heterogeneous",
    "TermWeighting": "evoweight.weighting.term_weighting",
    "load_model": "evoweight.models.model_file",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'evoweight' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)

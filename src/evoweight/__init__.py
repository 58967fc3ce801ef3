"""Bags of visual words with evolved term weighting. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evoweight.auto_classifier import AutoClassifier
    from evoweight.auto_regressor import AutoRegressor
    from evoweight.estimators import BagOfWords, EvolvedWeighting, HeterogeneousEnsemble, TermWeighting
    from evoweight.methods.model_file import load_model

__all__ = [
    "AutoClassifier",
    "AutoRegressor",
    "BagOfWords",
    "EvolvedWeighting",
    "HeterogeneousEnsemble",
    "TermWeighting",
    "load_model",
]


def __getattr__(name: str) -> Any:
    """They are imported on first use, so that reading the Snakefile does not load scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module 'evoweight' has no attribute {name!r}")
    modules = {
        "AutoClassifier": "auto_classifier",
        "AutoRegressor": "auto_regressor",
        "load_model": "methods.model_file",
    }
    return getattr(import_module(f"evoweight.{modules.get(name, 'estimators')}"), name)

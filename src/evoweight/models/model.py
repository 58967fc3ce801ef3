"""Everything between a raw sample and its class, in one object and one file. See docs/outputs.md."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils import check_array

from evoweight.classifiers.linear_svm import LinearModel
from evoweight.classifiers.weighted_svm import WeightedSvm
from evoweight.descriptors.settings import feature_settings
from evoweight.errors import InputError
from evoweight.storage import Format, Provenance, get_texts, put_texts
from evoweight.vocabulary.bag_of_words import BagOfWords
from evoweight.vocabulary.counts_file import get_layout, put_layout
from evoweight.weighting.term_weighting import TermWeighting

_MODEL = Format("evoweight-model", 1)


@dataclass(frozen=True)
class Model:
    """Takes what it was trained on: image files or arrays, descriptors, or a matrix of counts."""

    _svm: WeightedSvm
    _words: BagOfWords | None
    """None for a model of imported counts."""
    _terms: Sequence[str] = ()
    _reading: Any = None
    """For imported counts, the settings that their file was read with."""

    @property
    def classes_(self) -> np.ndarray:
        return self._svm.classes

    @property
    def formula_(self) -> str:
        return self._svm.weighting.formula_

    def decision_function(self, X: Any) -> np.ndarray:
        """Margins, not probabilities: one row a sample, and one column a class even for two classes."""
        return self._svm.scores(
            self._words.transform(X) if self._words else check_array(X, accept_sparse="csr")
        )

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.decision_function(X).argmax(axis=1)]


def save_model(path: Path, provenance: Provenance, model: Model) -> None:
    svm, weighting = model._svm, model._svm.weighting
    about = {
        "formula": weighting.formula_,
        "weighting": {"normalise": weighting.normalise, "class_reduction": weighting.class_reduction},
        "c": svm.c,
        "validation_f1": svm.validation_f1,
        "features": model._words and model._words._fitted_settings.model_dump(mode="json"),
        "reading": model._reading,
    }
    with _MODEL.create_hdf5(path, provenance) as file:
        file.attrs["about"] = json.dumps(about)
        put_layout(file, weighting._layout)
        put_texts(file, "classes", svm.classes)
        put_texts(file, "terms", model._terms)
        file["weights"] = svm.model.weights
        file.create_group("statistics").update(weighting.statistics_)
        if model._words:
            file["vocabulary"] = model._words.vocabulary_


def load_model(path: str | PathLike[str], n_jobs: int | None = None) -> Model:
    """Open a model file that the workflow wrote. It holds plain data, and nothing in it is run as code."""
    with _MODEL.open_hdf5(Path(path)) as file:
        try:
            about, layout = json.loads(file.attrs["about"]), get_layout(file)
            statistics = {name: np.asarray(values[()]) for name, values in file["statistics"].items()}
            weighting = TermWeighting(about["formula"], layout=layout, **about["weighting"])._fitted(
                layout, statistics
            )
            classifier = LinearModel(file["weights"][:])
            svm = WeightedSvm(
                weighting, classifier, get_texts(file, "classes"), about["c"], about["validation_f1"]
            )
            words = None
            if about["features"]:
                words = BagOfWords._of(feature_settings(about["features"]), file["vocabulary"][:], n_jobs)
            return Model(svm, words, get_texts(file, "terms").tolist(), about["reading"])
        except (KeyError, OSError) as error:
            raise InputError(f"{path}: the model is damaged ({error})") from None

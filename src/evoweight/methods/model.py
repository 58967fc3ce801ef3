"""Everything between a raw sample and its class, as one object and as one file. See docs/outputs.md."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.descriptors.descriptor import Descriptor
from evoweight.encoders.channel import Channel, sample_list
from evoweight.encoders.features import Features
from evoweight.methods.members.columns import as_cells
from evoweight.methods.method import Classifier, Method
from evoweight.support.errors import InputError
from evoweight.support.formats import MODEL
from evoweight.support.storage import Provenance, get_state, get_texts, put_state, put_texts
from evoweight.support.threads import usable_threads
from evoweight.weighting.counts import refuse_negative


@dataclass(frozen=True)
class Model:
    """Takes what it was trained on: files or arrays, a matrix of counts, or a table's columns."""

    method: str
    classifier: Classifier
    channels: Sequence[tuple[Channel, Any]] = ()
    """Each with its vocabulary. Counts and tables have none."""
    terms: Sequence[str] = ()
    reading: Any = None
    """For counts and tables, how their file was read; for other samples, the form that they must have."""
    n_jobs: int | None = None

    @property
    def classes_(self) -> np.ndarray:
        return self.classifier.classes

    @property
    def formula_(self) -> str | None:
        return self.classifier.weighting and self.classifier.weighting.formula

    def decision_function(self, X: Any) -> np.ndarray:
        """Class scores: one row a sample, and one column a class even for two classes."""
        if not self.channels:
            return self.classifier.scores({"rows": Features(self._checked(X))})
        samples, threads = list(sample_list(X)), usable_threads(self.n_jobs)
        encoded = (channel.encode(samples, [vocabulary], threads)[0] for channel, vocabulary in self.channels)
        return self.classifier.scores({str(at): Features(values) for at, values in enumerate(encoded)})

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.decision_function(X).argmax(axis=1)]

    def _checked(self, X: Any) -> Any:
        from sklearn.utils import check_array  # Slow to import.

        if not self.formula_:
            return check_array(as_cells(X), dtype=None, ensure_all_finite=False)
        counts, terms = check_array(X, accept_sparse="csr"), self.classifier.weighting.layout.terms
        if counts.shape[1] != terms:
            raise InputError(f"there are {counts.shape[1]} terms, but the model was trained on {terms}")
        refuse_negative(counts)
        return counts

    def write(self, path: Path, provenance: Provenance) -> None:
        features = [channel.flat for channel, _ in self.channels]
        about = {
            "method": self.method,
            "formula": self.formula_,
            "features": features,
            "reading": self.reading,
        }
        with MODEL.create_hdf5(path, provenance) as file:
            file.attrs["about"] = json.dumps(about)
            put_texts(file, "classes", self.classes_)
            put_texts(file, "terms", self.terms)
            put_state(file, "vocabularies", [vocabulary for _, vocabulary in self.channels])
            for name, state in self.classifier.state().items():
                put_state(file, name, state)


def load_model(path: str | PathLike[str], n_jobs: int | None = None, *, allow: Sequence[str] = ()) -> Model:
    """Open a model that the workflow saved.

    The file holds plain data, and nothing in it is run as code.

    Parameters
    ----------
    path : str or path-like
        A file under `reports/models/`.
    n_jobs : int, optional
        Threads that describe new samples; -1 takes all cores. They never change the result.
    allow : list of str, optional
        The modules that may be imported for a descriptor of your own.

    Returns
    -------
    model
        It has `predict`, `decision_function`, `classes_` and `formula_`.

    Examples
    --------
    >>> from evoweight import load_model
    >>> model = load_model("results/reports/models/images/phow/robust/evolved.h5")  # doctest: +SKIP
    >>> model.predict(["new/a.png", "new/b.png"])  # doctest: +SKIP
    """
    with MODEL.open_hdf5(Path(path)) as file:
        try:
            about = json.loads(file.attrs["about"])
            state = {name: get_state(file[name]) for name in file if name not in ("classes", "terms")}
            if file.attrs["version"] == 1:
                about |= _added_in_version_2(about, state)
            channels = list(zip(map(Channel.of, about["features"]), state["vocabularies"], strict=True))
            for channel, _ in channels:
                channel.descriptor.admit([allow] if isinstance(allow, str) else allow)
            classifier = Method.named(about["method"]).restored(state, get_texts(file, "classes"))
            terms = get_texts(file, "terms").tolist()
            return Model(about["method"], classifier, channels, terms, about["reading"], n_jobs)
        except (KeyError, OSError, AttributeError) as error:
            raise InputError(f"{path}: the model is damaged ({error})") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def _added_in_version_2(about: dict[str, Any], state: dict[str, Any]) -> dict[str, Any]:
    """Version 1 named neither method nor encoders, and gave a network's pooled feature the keys of words."""
    features = []
    for keys, vocabulary in zip(about["features"], state["vocabularies"], strict=True):
        own = {
            key: value for key, value in keys.items() if key in Descriptor.named(keys["kind"]).model_fields
        }
        features.append(own | {"encoder": "whole"} if vocabulary is None else keys)
    return {"method": "weighted" if "svm" in state else "ensemble", "features": features}

"""Everything between a raw sample and its class, as one object and as one file. See docs/outputs.md."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.media.masks import refuse_unmasked
from evoweight.descriptors.descriptor import Descriptor
from evoweight.encoders.channel import Channel, features_of, sample_list
from evoweight.encoders.features import Features
from evoweight.methods.members.columns import as_cells
from evoweight.methods.method import ROWS, Classifier, Method
from evoweight.support.errors import InputError
from evoweight.support.formats import MODEL
from evoweight.support.storage import Provenance, get_state, get_texts, put_state, put_texts
from evoweight.support.threads import usable_threads
from evoweight.weighting.counts import refuse_negative

_BATCH = 192


@dataclass(frozen=True)
class Model:
    """Takes what it was trained on: files or arrays, a matrix of counts, or a table's columns."""

    method: str
    classifier: Classifier
    channels: Mapping[str, tuple[Channel, Any]] = field(default_factory=dict)
    """By name, each with its vocabulary. Counts and tables have none."""
    terms: Sequence[str] = ()
    reading: Any = None
    """For counts and tables, how their file was read; for other samples, the form that they must have."""
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        if reads := self.classifier.reads:
            object.__setattr__(self, "channels", {n: c for n, c in self.channels.items() if n in reads})

    @property
    def classes_(self) -> np.ndarray:
        return self.classifier.classes

    @property
    def formula_(self) -> str | None:
        return self.classifier.formula

    def decision_function(self, X: Any) -> np.ndarray:
        """Class scores: one row a sample, and one column a class even for two classes."""
        if not self.channels:
            return self.classifier.scores({ROWS: Features(self._checked(X))})
        samples = list(sample_list(X))
        threads = usable_threads(self.n_jobs) if len(samples) > 1 else 1
        if (self.reading or {}).get("masks") == "all":
            refuse_unmasked(samples)
        batches = (samples[start : start + _BATCH] for start in range(0, len(samples), _BATCH))
        scores = (self.classifier.scores(features_of(some, self.channels, threads)) for some in batches)
        return np.vstack([np.empty((0, len(self.classes_))), *scores])

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.decision_function(X).argmax(axis=1)]

    def _checked(self, X: Any) -> Any:
        from sklearn.utils import check_array  # Slow to import.

        if not self.classifier.layout:
            return check_array(as_cells(X), dtype=None, ensure_all_finite=False)
        counts, terms = check_array(X, accept_sparse="csr"), self.classifier.layout.terms
        if counts.shape[1] != terms:
            raise InputError(f"there are {counts.shape[1]} terms, but the model was trained on {terms}")
        refuse_negative(counts)
        return counts

    def write(self, path: Path, provenance: Provenance) -> None:
        about = {
            "method": self.method,
            "formula": self.formula_,
            "channels": list(self.channels),
            "features": [channel.flat for channel, _ in self.channels.values()],
            "reading": self.reading,
        }
        with MODEL.create_hdf5(path, provenance) as file:
            file.attrs["about"] = json.dumps(about)
            put_texts(file, "classes", self.classes_)
            put_texts(file, "terms", self.terms)
            put_state(file, "vocabularies", [vocabulary for _, vocabulary in self.channels.values()])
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
            sources = zip(map(Channel.of, about["features"]), state["vocabularies"], strict=True)
            channels = dict(zip(about["channels"], sources, strict=True))
            for channel, _ in channels.values():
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
    method = "weighted" if "svm" in state else "ensemble"
    return {"method": method, "features": features, "channels": list(map(str, range(len(features))))}

"""A model as one file.

The file holds:

- attribute `about`: as JSON, the method, the formula, the outcome, the covariates' names, and how samples
  are read and described
- `classes` and `terms`: the names of the classes, and of imported terms
- `vocabularies/`: for each kind of feature, the words' centres, or the projection and the mixture
- `trust/`: the calibration, the summaries that tell unfamiliar samples, and a mark of each training file
- `weighting/`: the formula, the layout, and what the formula's symbols learned
- `svm/`: `weights`, with the bias as the last row, and `c`
- `parts/` and `ridge/`, instead, for `best` and `fused`: each part's channel, share, map and weights
- `rule/`, instead, for a rule: its indices, what they are made of, and each class's cloud or the curve
- `covariates/`: how they become numbers
- `tailored/`: how groups are pooled, and how the order of classes is used
- `stack/`, instead, for a number from a table: the columns' encoding, and each member with its share
- `ensemble/` and `projection`, instead, for an ensemble: the columns' encoding, each member's arrays, and the
  reduction of words
"""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import h5py

from evoweight.data.covariates import Design
from evoweight.descriptors.descriptor import Descriptor
from evoweight.encoders.channel import Channel
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.methods.method import Method, State
from evoweight.methods.model import Model
from evoweight.methods.sharing import shareable_channel
from evoweight.methods.trust import Trust
from evoweight.support.errors import DamagedError, InputError
from evoweight.support.formats import MODEL
from evoweight.support.storage import Provenance, get_state, get_texts, put_state, put_texts


def write_model(
    model: Model, path: Path, provenance: Provenance, early: Mapping[str, State] | None = None
) -> None:
    """`early` are the states of classifiers for the first so many percent of a sequence."""
    about = {
        "method": model.method,
        "formula": model.formula_,
        "channels": list(model.channels),
        "features": [shareable_channel(channel).flat for channel, _ in model.channels.values()],
        "reading": model.reading,
        "outcome": model.outcome.model_dump(mode="json"),
        "design": model.design.model_dump(mode="json"),
        "measuring": model.measuring and model.measuring.flat,
    }
    with MODEL.create_hdf5(path, provenance) as file:
        file.attrs["about"] = json.dumps(about)
        put_texts(file, "classes", model.classes_)
        put_texts(file, "terms", model.terms)
        put_state(file, "vocabularies", [vocabulary for _, vocabulary in model.channels.values()])
        for name, state in model.classifier.state().items():
            put_state(file, name, state)
        if model.trust:
            put_state(file, "trust", model.trust.state())
        if early:
            put_state(file, "early", early)


def load_model(
    path: str | PathLike[str],
    n_jobs: int | None = None,
    *,
    allow: Sequence[str] = (),
    seen: float | None = None,
    rescale: float | None = None,
) -> Model:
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
    seen : float, optional
        New samples are only about this many percent of their sequences. The model needs the key `early`.
    rescale : float, optional
        For images of another bit depth: the factor that turns their values into those of training.

    Returns
    -------
    model
        It has `predict`, `predict_proba`, `decision_function`, `score`, `classes_` and `formula_`. A model
        of a number has `predict_interval`, and one with a threshold has `predict_positive`. They all take
        `covariates` and `groups` if the model needs them. `transform` gives the samples' coordinates, and
        `measurements` the named measurements of images.

    Examples
    --------
    >>> from evoweight import load_model
    >>> model = load_model("results/reports/models/images/phow/robust/evolved.h5")  # doctest: +SKIP
    >>> model.predict(["new/a.png", "new/b.png"])  # doctest: +SKIP
    """
    with MODEL.open_hdf5(Path(path)) as file:
        try:
            about = json.loads(file.attrs["about"])
            state = {
                name: get_state(file[name]) for name in file if name not in ("classes", "terms", "early")
            }
            state |= {} if seen is None else _early_state(file, seen)
            if file.attrs["version"] == 1:
                about |= _added_in_version_2(about, state)
            sources = zip(map(Channel.of, about["features"]), state["vocabularies"], strict=True)
            channels = dict(zip(about["channels"], sources, strict=True))
            for channel, _ in channels.values():
                channel.descriptor.admit([allow] if isinstance(allow, str) else allow)
            classifier = Method.named(about["method"]).restored(state, get_texts(file, "classes"))
            terms = get_texts(file, "terms").tolist()
            outcome = Outcome.model_validate(about["outcome"]) if "outcome" in about else Classes()
            trust = Trust.restored(state["trust"], outcome) if "trust" in state else None
            model = Model(
                about["method"],
                classifier,
                channels,
                terms,
                about["reading"],
                n_jobs,
                trust,
                outcome,
                Design(**about.get("design", {})),
                Channel.of(about["measuring"]) if about.get("measuring") else None,
            )
            return model.for_new_samples(rescale)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (LookupError, OSError, AttributeError, TypeError, ValueError, RuntimeError) as error:
            raise DamagedError(path, repr(error)) from None


def _early_state(file: h5py.File, seen: float) -> State:
    if "early" not in file:
        raise InputError(
            "it was not trained on the first parts of sequences. Train it with --set early=true."
        )
    if not 0 < seen <= 100:
        raise InputError(f"the percent that is seen must lie above 0 and up to 100, not {seen}")
    nearest = min([*file["early"], "100"], key=lambda percent: abs(int(percent) - seen))
    return get_state(file["early"][nearest]) if nearest in file["early"] else {}


def _added_in_version_2(about: dict[str, Any], state: dict[str, Any]) -> dict[str, Any]:
    """Version 1 named neither method nor encoders, and gave a network's pooled feature the keys of words."""
    features = []
    for keys, vocabulary in zip(about["features"], state["vocabularies"], strict=True):
        keys = keys | {"scaling": "mean-std"} if keys["kind"] == "deep" else keys
        of_descriptor = {
            key: value for key, value in keys.items() if key in Descriptor.named(keys["kind"]).model_fields
        }
        keys = keys | {"frames_axis": "first"} if keys["kind"] == "dcsf" else keys  # Whatever the format.
        features.append(of_descriptor | {"encoder": "whole"} if vocabulary is None else keys)
    method = "weighted" if "svm" in state else "ensemble"
    return {"method": method, "features": features, "channels": list(map(str, range(len(features))))}

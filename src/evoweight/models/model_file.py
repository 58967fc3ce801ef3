"""A model as one HDF5 file of plain data. See docs/outputs.md."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from evoweight.classifiers.joined_features import GaussianMap, JoinedFeatures
from evoweight.classifiers.linear_svm import LinearModel
from evoweight.classifiers.weighted_svm import WeightedSvm
from evoweight.descriptors.settings import feature_settings
from evoweight.errors import InputError
from evoweight.models.model import EnsembleClassifier, Model, Source
from evoweight.storage import Format, Provenance, get_state, get_texts, put_state, put_texts
from evoweight.vocabulary.layout import Layout
from evoweight.weighting.term_weighting import TermWeighting

_MODEL = Format("evoweight-model", 1)

State = dict[str, Any]


def save_model(path: Path, provenance: Provenance, model: Model) -> None:
    classifier = model._classifier
    about = {
        "formula": model.formula_,
        "features": [source.settings.model_dump(mode="json") for source in model._sources],
        "reading": model._reading,
    }
    with _MODEL.create_hdf5(path, provenance) as file:
        file.attrs["about"] = json.dumps(about)
        put_texts(file, "classes", model.classes_)
        put_texts(file, "terms", model._terms)
        put_state(file, "vocabularies", [source.vocabulary for source in model._sources])
        put_state(file, "weighting", classifier.weighting and _map_state(classifier.weighting))
        if isinstance(classifier, WeightedSvm):
            tuned = {"c": classifier.c, "validation_f1": classifier.validation_f1}
            put_state(file, "svm", {"weights": classifier.model.weights, **tuned})
        else:
            put_state(file, "projection", classifier.projection)
            put_state(file, "ensemble", classifier.ensemble._state())


def load_model(path: str | PathLike[str], n_jobs: int | None = None) -> Model:
    """Open a model file that the workflow wrote. It holds plain data, and nothing in it is run as code."""
    with _MODEL.open_hdf5(Path(path)) as file:
        try:
            about = json.loads(file.attrs["about"])
            sources = zip(
                map(feature_settings, about["features"]), get_state(file["vocabularies"]), strict=True
            )
            terms = get_texts(file, "terms").tolist()
            return Model(_classifier(file), [Source(*s) for s in sources], terms, about["reading"], n_jobs)
        except (KeyError, OSError) as error:
            raise InputError(f"{path}: the model is damaged ({error})") from None


def _classifier(file: Any) -> WeightedSvm | EnsembleClassifier:
    classes, stored = get_texts(file, "classes"), get_state(file["weighting"])
    weighting = stored and _restored_map(stored)
    if "svm" in file:
        svm = get_state(file["svm"])
        return WeightedSvm(weighting, LinearModel(svm["weights"]), classes, svm["c"], svm["validation_f1"])
    from evoweight.ensembles.heterogeneous import HeterogeneousEnsemble  # Slow to import.

    ensemble = HeterogeneousEnsemble._restored(get_state(file["ensemble"]), classes)
    return EnsembleClassifier(ensemble, weighting, get_state(file["projection"]))


def _map_state(mapping: Any) -> State:
    if isinstance(mapping, JoinedFeatures):
        parts = list(map(_map_state, mapping.maps_))
        return {"kind": "joined", "maps": parts, "widths": tuple(mapping.widths), "scales": mapping.scales_}
    if isinstance(mapping, GaussianMap):
        return {"kind": "gaussian", **mapping.state_}
    return {
        "kind": "formula",
        "formula": mapping.formula_,
        "settings": {"normalise": mapping.normalise, "class_reduction": mapping.class_reduction},
        "layout": vars(mapping._layout),
        "statistics": mapping.statistics_,
    }


def _restored_map(state: State) -> Any:
    if state["kind"] == "joined":
        joined = JoinedFeatures((), state["widths"], ())
        joined.maps_, joined.scales_ = list(map(_restored_map, state["maps"])), state["scales"]
        return joined
    if state["kind"] == "gaussian":
        gaussian = GaussianMap()
        gaussian.state_ = state
        return gaussian
    layout = Layout.of(state["layout"])
    return TermWeighting(state["formula"], layout=layout, **state["settings"])._fitted(
        layout, state["statistics"]
    )

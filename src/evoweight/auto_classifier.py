"""`evoweight fit` as a scikit-learn estimator, in one process."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from evoweight.data.folders import read_folders
from evoweight.data.layout import Layout
from evoweight.data.likeness import traits_of
from evoweight.data.media.excerpt import Excerpt, name_of
from evoweight.data.media.intensity import learned_from
from evoweight.data.media.kinds import MEDIA, PIXEL_MEDIA, Finding, ImageSettings, medium_of, reader_of
from evoweight.data.tables.data_frames import columns_like, form_of, has_names, id_columns
from evoweight.encoders.auto_channels import DEEP_WORDS, channels_of_auto, reading_for
from evoweight.encoders.channel import Channel, features_of, sample_list
from evoweight.encoders.features import Features
from evoweight.encoders.sequence_channels import WHOLE_SERIES
from evoweight.encoders.vocabularies import vocabulary_rows, with_vocabularies
from evoweight.encoders.whole import Whole
from evoweight.estimator_groups import groups_of_files, groups_of_rows
from evoweight.estimators import seed_of
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.evaluation.results import BEST
from evoweight.methods.auto import POOLED, auto_methods, needs_search
from evoweight.methods.members.columns import as_cells
from evoweight.methods.members.settings import Sizes
from evoweight.methods.method import ROWS, Training
from evoweight.methods.model import Model
from evoweight.methods.pooled_svm import PooledSvm
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.settings import ChannelSettings
from evoweight.support.checksums import content_digest
from evoweight.support.errors import InputError, stop_if_any
from evoweight.support.threads import thread_map, usable_threads
from evoweight.weighting.counts import refuse_negative


@dataclass(eq=False, repr=False)
class AutoClassifier(ClassifierMixin, BaseEstimator):
    """The strongest model that evoweight can make of some samples, without a setting.

    Samples are files of any medium, or images as arrays or Pillow's images, each perhaps as (image, mask).
    A sound may be (array, samples a second). A folder stands for its files in the order of their paths,
    and without `y` its subfolders are the classes.
    A matrix with one row a sample is a table, or counts if it is sparse. A DataFrame's columns go by name.

    Parameters
    ----------
    deep : bool
        Add a pretrained network's channels. This needs the extra `deep`, and images.
    independent : bool
        Your word that the samples share no source. Otherwise their names or columns of ids make groups.
    random_state : int or RandomState
        The seed of the search.
    n_jobs : int, optional
        Threads; -1 takes all cores. They never change the result.

    Attributes
    ----------
    classes_ : array
    formula_ : str or None
        The share, name and weighting of each channel that was chosen. A table has none.

    Examples
    --------
    >>> from skimage import data
    >>> from evoweight import AutoClassifier
    >>> photos = data.brick(), data.grass()
    >>> tiles = [photo[at : at + 48, :48] for photo in photos for at in range(0, 384, 48)]
    >>> model = AutoClassifier().fit(tiles, ["brick"] * 8 + ["grass"] * 8)
    >>> model.predict([data.grass()[-48:, -48:]]).tolist()
    ['grass']
    """

    _: KW_ONLY
    deep: bool = False
    independent: bool = False
    random_state: Any = 0
    n_jobs: int | None = None

    def fit(self, samples: Any, y: Any = None, groups: Any = None) -> Self:
        """Search for the best mixture of channels.

        Copies, and samples of a group, never validate each other.
        """
        samples, y = _labelled(samples) if y is None else (samples, y)
        y, threads = column_or_1d(y), usable_threads(self.n_jobs)
        check_classification_targets(y)
        samples = samples if getattr(samples, "ndim", 0) == 2 else list(sample_list(samples))
        if (count := len(samples) if isinstance(samples, list) else samples.shape[0]) != len(y):
            raise InputError(f"there are {count} samples, but y has {len(y)} labels")
        if len(Classes().columns(y)) < 2:
            raise InputError("there is only one class, or none; classification needs at least two")
        kind = _kind_of(samples)
        if self.deep and kind != "images":
            raise InputError(f"deep=True needs images, but these samples are {kind}")
        digests = list[str]()
        if kind in MEDIA:
            findings = list(thread_map(partial(reader_of(kind).inspect, **_reading(kind)), samples, threads))
            groups = groups_of_files(samples, findings, kind, y, groups, self.independent)
            channels = self._channels(kind, samples, findings)
            learned = with_vocabularies(
                channels, [samples[r] for r in vocabulary_rows(findings, channels)], threads
            )
            features, reading = features_of(samples, learned, threads), traits_of(findings, kind)
            files = (Path(sample) for sample in samples if isinstance(sample, str | PathLike))
            digests += (content_digest(file) for file in files if file.is_file())
            is_masked = kind == "images" and all(isinstance(sample, tuple) for sample in samples)
            reading |= {"masks": "all"} if is_masked else {}
        else:
            ids = id_columns(samples, y.astype(str).tolist()) if has_names(samples) else {}
            learned, reading = {}, form_of(samples, ids) if has_names(samples) else {}
            features = {ROWS: _rows(kind, columns_like(samples, reading) if reading else samples)}
            groups = groups_of_rows(features[ROWS].values, y, groups, ids, self.independent)
        method, _ = auto_methods(kind, list(features), Sizes(), PooledSvm())[BEST]
        training = Training(features, y, groups, threads=threads)
        if needs_search(method):
            result = evolve(training, ChannelSettings(), seed_of(self.random_state), threads, Journal())
            training = replace(training, formulas={ROWS: {"formula": result.formula}})
        held = (classifier := method.fit(training)).held_out(training)
        model = Model.trained(method.kind, classifier, training, held, learned, reading, digests)
        self._model = replace(model, n_jobs=self.n_jobs).for_new_samples()
        self.classes_, self.formula_ = classifier.classes, classifier.formula
        return self

    def predict_proba(self, samples: Any) -> np.ndarray:
        """Return calibrated probabilities, with one column for each class."""
        check_is_fitted(self)
        return self._model.predict_proba(samples)

    def predict(self, samples: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._model.predict(samples)

    def score(self, samples: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the accuracy."""
        return super().score(*(_labelled(samples) if y is None else (samples, y)), sample_weight)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model that `load_model` and `evoweight predict` open. Its labels are text."""
        check_is_fitted(self)
        self._model.write(Path(path), {})

    def _channels(self, kind: str, samples: list[Any], findings: list[Finding]) -> dict[str, Channel]:
        reading = _reading(kind)
        images = learned_from(findings, reading["images"]) if kind in PIXEL_MEDIA else ImageSettings()
        named = {f"{name_of(samples[row])} (sample {row})": finding for row, finding in enumerate(findings)}
        channels = channels_of_auto(kind, named, images, reading, len(findings))
        channels.pop(WHOLE_SERIES, None)
        if not channels:
            usual = MEDIA[kind].features
            return {usual: Channel.of({"kind": usual} | ({"images": images} if kind in PIXEL_MEDIA else {}))}
        if self.deep:
            channels["deep"] = words = Channel.of({"kind": "deep", "images": images, **DEEP_WORDS})
            channels[POOLED] = Channel(descriptor=words.descriptor, encoder=Whole())
        return channels


def _labelled(folder: Any) -> tuple[list[Path], list[str]]:
    if not (isinstance(folder, str | PathLike) and Path(folder).is_dir()):
        raise InputError("y is required, unless the samples are a folder of class folders")
    dataset = read_folders(Path(folder))
    stop_if_any(dataset.problems)
    if any(sample.side for sample in dataset.samples):
        raise InputError(f"{folder}: it is split into training and test samples; give one of those folders")
    return [sample.path for sample in dataset.samples], [sample.label for sample in dataset.samples]


def _reading(kind: str) -> dict[str, Any]:
    """The options of the medium's reader, as `fit` has them by default."""
    options = Channel.of({"kind": MEDIA[kind].features}).descriptor.reading()
    return options | ({"images": reading_for(ImageSettings())} if "images" in options else {})


def _kind_of(samples: Any) -> str:
    if not isinstance(samples, list):
        return "counts" if sparse.issparse(samples) else "table"
    first = samples[0][0] if isinstance(samples[0], tuple) else samples[0]
    if isinstance(first, str | PathLike):
        return medium_of(Excerpt.of(first).path)
    if isinstance(samples[0], tuple) and np.isscalar(samples[0][-1]) and np.ndim(first):
        return "audio"
    return "table" if np.ndim(first) == 1 else "images"


def _rows(kind: str, matrix: Any) -> Features:
    if kind == "table":
        return Features(np.asarray(as_cells(matrix)))
    refuse_negative(counts := sparse.csr_array(matrix))
    return Features(counts, Layout(counts.shape[1]))

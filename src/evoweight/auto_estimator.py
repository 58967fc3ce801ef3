"""What `AutoClassifier` and `AutoRegressor` share: `evoweight fit` in one process."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from evoweight.data.confounds import size_question
from evoweight.data.covariates import COVARIATES, Design, covariate_matrix, given_covariates
from evoweight.data.cutting import with_scenes_apart
from evoweight.data.dataset import Dataset, Sample
from evoweight.data.dicom_series import with_series_joined
from evoweight.data.folders import read_folders
from evoweight.data.groups import Grouping
from evoweight.data.labels import read_labels
from evoweight.data.layout import Layout
from evoweight.data.likeness import traits_of
from evoweight.data.media.excerpt import Excerpt, name_of
from evoweight.data.media.intensity import learned_from
from evoweight.data.media.kinds import (
    MEDIA,
    PICTURE_MEDIA,
    PIXEL_MEDIA,
    Finding,
    ImageSettings,
    medium_of,
    reader_of,
)
from evoweight.data.new_samples import sample_list
from evoweight.data.question import Question
from evoweight.data.stain_files import with_stains_joined
from evoweight.data.tables.data_frames import columns_like, form_of, has_names, id_columns
from evoweight.data.units import numbered_units, unit_problems
from evoweight.encoders.auto_channels import DEEP_WORDS, channels_of_auto, reading_for
from evoweight.encoders.channel import Channel, features_of
from evoweight.encoders.features import Features
from evoweight.encoders.sequence_channels import WHOLE_SERIES
from evoweight.encoders.vocabularies import vocabulary_rows, with_vocabularies
from evoweight.encoders.whole import Whole
from evoweight.estimator_groups import grouping_of_files, grouping_of_rows, groups_to_validate
from evoweight.estimators import seed_of
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import BEST
from evoweight.methods.auto import POOLED, auto_methods
from evoweight.methods.members.columns import as_cells
from evoweight.methods.members.settings import Sizes
from evoweight.methods.method import ROWS, Training
from evoweight.methods.model import Model
from evoweight.methods.model_file import write_model
from evoweight.methods.pooled_svm import PooledSvm
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.settings import ChannelSettings
from evoweight.support.checksums import content_digest
from evoweight.support.errors import InputError, stop_if_any
from evoweight.support.threads import thread_map, usable_threads
from evoweight.weighting.counts import refuse_negative

_LEAST_SIDE = 8


class _Described(NamedTuple):
    features: dict[str, Features]
    grouping: Grouping
    channels: dict[str, tuple[Channel, Any]]
    reading: dict[str, Any]
    digests: list[str]


@dataclass(eq=False, repr=False)
class AutoEstimator(BaseEstimator):
    _: KW_ONLY
    deep: bool = False
    independent: bool = False
    size_is: str | None = None
    unit: str = "sample"
    random_state: Any = 0
    n_jobs: int | None = None

    def predict(self, samples: Any, *, covariates: Any = None, groups: Any = None) -> np.ndarray:
        return self._fitted().predict(samples, covariates=covariates, groups=groups)

    def transform(self, samples: Any) -> np.ndarray:
        """Return up to 256 coordinates a sample, in the space in which the model compares them."""
        return self._fitted().transform(samples)

    def measurements(self, samples: Any) -> Any:
        """Return the named measurements of images, as a DataFrame."""
        return self._fitted().measurements(samples)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model that `load_model` and `evoweight predict` open. Its classes are text."""
        write_model(self._fitted(), Path(path), {})

    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self._model

    def _fit(self, samples: Any, y: np.ndarray, groups: Any, covariates: Any, keys: dict[str, Any]) -> None:
        """`keys` are those of a data set in a config."""
        question, threads = Question.parse(keys | {"unit": self.unit}), usable_threads(self.n_jobs)
        samples = samples if getattr(samples, "ndim", 0) == 2 else list(sample_list(samples))
        if (count := len(samples) if isinstance(samples, list) else samples.shape[0]) != len(y):
            raise InputError(f"there are {count} samples, but y has {len(y)} labels")
        if (kind := _kind_of(samples)) != "images" and self.deep:
            raise InputError(f"deep=True needs images, but these samples are {kind}")
        labelled = Dataset(tuple(Sample("", Path(), str(label)) for label in np.unique(y)))
        outcome = Outcome.model_validate(read_labels(labelled, question, decimal=".")[1])
        beside, design = _covariates(covariates, kind, count)
        design = design.model_copy(update={"by_group": question.unit == "group"})
        described = (
            self._of_files(kind, samples, y, groups, outcome)
            if kind in MEDIA
            else self._of_rows(kind, samples, y, groups)
        )
        features, units = described.features | beside, None
        if design.by_group:
            stop_if_any(list(unit_problems(list(described.grouping.findings))))
            units = numbered_units([sample.unit for sample in described.grouping.findings])[0]
        groups = groups_to_validate(described.grouping, y, outcome)
        training = Training(features, y, groups, threads=threads, outcome=outcome, units=units)
        method, _ = auto_methods(kind, list(features), outcome, design.by_group, Sizes(), PooledSvm())[BEST]
        if method.searches:
            result = evolve(training, ChannelSettings(), seed_of(self.random_state), threads, Journal())
            training = replace(training, formulas={ROWS: result.details | {"formula": result.formula}})
        held = (classifier := method.fit(training)).held_out(training)
        model = Model.trained(
            method.kind,
            classifier,
            training,
            held,
            described.channels,
            described.reading,
            described.digests,
            design,
        )
        self._model, self.formula_ = replace(model, n_jobs=self.n_jobs).for_new_samples(), classifier.formula

    def _of_files(self, kind: str, samples: Any, y: np.ndarray, groups: Any, outcome: Outcome) -> _Described:
        threads = usable_threads(self.n_jobs)
        findings = list(thread_map(partial(reader_of(kind).inspect, **_reading(kind)), samples, threads))
        grouping = grouping_of_files(samples, findings, kind, y, groups, self.independent)
        if kind == "images" and not self.size_is:
            together = groups_to_validate(grouping, y, outcome)
            if question := size_question(
                findings, y.tolist(), together, not outcome.has_classes, "`size_is`"
            ):
                raise InputError(question)
        channels = self._channels(kind, samples, findings)
        learned = with_vocabularies(
            channels, [samples[r] for r in vocabulary_rows(findings, channels)], threads
        )
        files = (Path(sample) for sample in samples if isinstance(sample, str | PathLike))
        is_masked = kind in PICTURE_MEDIA and all(isinstance(sample, tuple) for sample in samples)
        reading = traits_of(findings, kind) | ({"masks": "all"} if is_masked else {})
        if any(getattr(sample, "stains", ()) for sample in samples):
            reading["division"] = {"channel_pattern": None}
        digests = [content_digest(file) for file in files if file.is_file()]
        return _Described(features_of(samples, learned, threads), grouping, learned, reading, digests)

    def _of_rows(self, kind: str, samples: Any, y: np.ndarray, groups: Any) -> _Described:
        ids = id_columns(samples, y.astype(str).tolist()) if has_names(samples) else {}
        reading = form_of(samples, ids) if has_names(samples) else {}
        rows = _rows(kind, columns_like(samples, reading) if reading else samples)
        return _Described(
            {ROWS: rows}, grouping_of_rows(rows.values, y, groups, ids, self.independent), {}, reading, []
        )

    def _channels(self, kind: str, samples: list[Any], findings: list[Finding]) -> dict[str, Channel]:
        reading = _reading(kind)
        images = ImageSettings()
        if kind in PIXEL_MEDIA:
            images = learned_from(
                findings, ImageSettings.parse(dict(reading["images"], size_is=self.size_is))
            )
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


def _covariates(given: Any, kind: str, count: int) -> tuple[dict[str, Features], Design]:
    if given is None:
        return {}, Design()
    if kind == "table":
        raise InputError("covariates: a table needs none. Add them to its columns.")
    columns, design = given_covariates(given)
    if len(cells := covariate_matrix(columns)) != count:
        raise InputError(f"there are {count} samples, but covariates has {len(cells)} entries")
    return {COVARIATES: Features(cells, terms=design.covariates)}, design


def labelled_folder(folder: Any) -> tuple[list[Any], list[str]]:
    if not (isinstance(folder, str | PathLike) and Path(folder).is_dir()):
        raise InputError("y is required, unless the samples are a folder of class folders")
    dataset = with_scenes_apart(
        with_stains_joined(with_series_joined(read_folders(Path(folder)), False, None), None), None
    )
    stop_if_any(dataset.problems)
    if any(sample.side for sample in dataset.samples):
        raise InputError(f"{folder}: it is split into training and test samples; give one of those folders")
    return [sample.source.given for sample in dataset.samples], [sample.label for sample in dataset.samples]


def _reading(kind: str) -> dict[str, Any]:
    """The options of the medium's reader, as `fit` has them by default."""
    options = Channel.of({"kind": MEDIA[kind].features}).descriptor.reading()
    return options | ({"images": reading_for(ImageSettings())} if "images" in options else {})


def _kind_of(samples: Any) -> str:
    if not isinstance(samples, list):
        return "counts" if sparse.issparse(samples) else "table"
    first = samples[0][0] if isinstance(samples[0], tuple) else samples[0]
    if isinstance(first, str | PathLike | Excerpt):
        return medium_of(Excerpt.of(first))
    if isinstance(samples[0], tuple) and np.isscalar(samples[0][-1]) and np.ndim(first):
        return "audio"
    shape = np.shape(first)
    # The many bands of a square image come last, and the slices of a volume first.
    if len(shape) == 4 or (len(shape) == 3 and shape[1] == shape[2] >= _LEAST_SIDE):
        return "volumes"
    return "table" if len(shape) == 1 else "images"


def _rows(kind: str, matrix: Any) -> Features:
    if kind == "table":
        return Features(np.asarray(as_cells(matrix)))
    refuse_negative(counts := sparse.csr_array(matrix))
    return Features(counts, Layout(counts.shape[1]))

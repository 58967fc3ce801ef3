"""Everything between a raw sample and its class, as one object."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from evoweight.data.covariates import COVARIATES, Design, covariate_matrix, given_covariates
from evoweight.data.media.excerpt import file_of
from evoweight.data.media.kinds import PIXEL_MEDIA, reader_of
from evoweight.data.media.regions import refuse_unmasked
from evoweight.data.new_samples import sample_list
from evoweight.data.units import numbered_units
from evoweight.descriptors.descriptor import Descriptor
from evoweight.encoders.auto_channels import MEASUREMENTS
from evoweight.encoders.channel import Channel, features_of
from evoweight.encoders.features import Features
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.methods.embedding import coordinates
from evoweight.methods.judging import Judged, mostly
from evoweight.methods.members.columns import as_cells
from evoweight.methods.method import ROWS, Channels, Classifier, Training
from evoweight.methods.trust import Trust
from evoweight.support.errors import InputError, listed, some
from evoweight.support.threads import thread_map, usable_threads
from evoweight.weighting.counts import refuse_negative

if TYPE_CHECKING:
    import pandas as pd

_BATCH = 192


@dataclass(frozen=True, repr=False)
class Model:
    """Takes what it was trained on: files or arrays, a matrix of counts, or a table's columns."""

    WITHOUT_TRUST: ClassVar[str] = (
        "this model has no probabilities, and cannot tell unfamiliar samples: evoweight 0.1.0 did not save "
        "what they need. Its labels and scores still work. Train it again to get them."
    )

    method: str
    classifier: Classifier
    channels: Mapping[str, tuple[Channel, Any]] = field(default_factory=dict)
    """By name, each with its vocabulary. Counts and tables have none."""
    terms: Sequence[str] = ()
    reading: Any = None
    """For counts and tables, how their file was read; for other samples, the form that they must have."""
    n_jobs: int | None = None
    trust: Trust | None = None
    outcome: Outcome = field(default_factory=Classes)
    design: Design = field(default_factory=Design)
    measuring: Channel | None = None
    """It makes the named measurements, which the classifier need not read."""

    def __post_init__(self) -> None:
        if MEASUREMENTS in self.channels and self.channels[MEASUREMENTS][0].descriptor.kind == MEASUREMENTS:
            object.__setattr__(self, "measuring", self.channels[MEASUREMENTS][0])
        if reads := self.classifier.reads:
            object.__setattr__(self, "channels", {n: c for n, c in self.channels.items() if n in reads})
        if COVARIATES not in (reads or ()):
            object.__setattr__(
                self, "design", self.design.model_copy(update={"covariates": (), "categories": ()})
            )

    @classmethod
    def trained(
        cls,
        method: str,
        classifier: Classifier,
        training: Training,
        held: np.ndarray,
        channels: Mapping[str, tuple[Channel, Any]],
        reading: Any,
        digests: Iterable[str],
        design: Design | None = None,
    ) -> "Model":
        """`held` are the classifier's held-out scores, and `digests` those of the training samples."""
        terms = [
            term
            for name, features in training.channels.items()
            if name != COVARIATES
            for term in features.terms
        ]
        trust = Trust.learn(classifier, training, held, digests)
        return cls(
            method, classifier, channels, terms, reading, None, trust, training.outcome, design or Design()
        )

    def __repr__(self) -> str:
        takes = (
            self.descriptor.takes
            if self.channels
            else "counts"
            if self.classifier.layout
            else "a table's rows"
        )
        classes = self.shown_classes
        lines = [
            f"An evoweight model of {takes}, with one answer a "
            f"{'group' if self.design.by_group else 'sample'}",
            f"{len(classes)} classes: {some(classes, 8)}" if classes else "It predicts a number.",
            f"covariates: {some(self.design.covariates, 8)}" * bool(self.design.covariates),
            f"formula_: {shorten(self.formula_ or '', 200)}" * bool(self.formula_),
        ]
        return "\n  ".join(filter(None, lines))

    @property
    def classes_(self) -> np.ndarray:
        return self.classifier.classes

    @property
    def shown_classes(self) -> list[str]:
        """In the order of tables and figures. A model of a number has none."""
        return list(map(str, self.outcome.arranged(self.classes_))) if self.outcome.has_classes else []

    @property
    def formula_(self) -> str | None:
        return self.classifier.formula

    @property
    def descriptor(self) -> Descriptor:
        """Its first channel's, which says how samples are read."""
        return next(iter(self.channels.values()))[0].descriptor

    def for_new_samples(self, rescale: float | None = None) -> "Model":
        """It refuses images unlike those of training. `rescale` converts the values of another depth."""
        if rescale is not None and not (self.channels and self.descriptor.takes in PIXEL_MEDIA):
            raise InputError("rescale: it converts the values of images, and this model takes none")
        channels = {
            name: (each.for_new_samples(rescale), words) for name, (each, words) in self.channels.items()
        }
        return replace(
            self, channels=channels, measuring=self.measuring and self.measuring.for_new_samples(rescale)
        )

    def decision_function(self, X: Any, *, covariates: Any = None, groups: Any = None) -> np.ndarray:
        """Scores: one row a sample, and one column a class even for two classes.

        If the model answers by group, every sample gets the scores of its group.
        """
        scores = replace(self, trust=None).judged(X, covariates, groups).scores
        return scores if (units := self._units(groups)) is None else scores[units]

    def predict(self, X: Any, **beside: Any) -> np.ndarray:
        return self.outcome.decoded(self.decision_function(X, **beside), self.classes_)

    def predict_proba(self, X: Any, **beside: Any) -> np.ndarray:
        """Calibrated probabilities: one row a sample, and one column a class."""
        return self._calibrated(
            "probabilities", "it predicts a number, which has no probabilities", X, beside
        )

    def predict_interval(self, X: Any, **beside: Any) -> np.ndarray:
        """The two ends of each sample's 90% interval."""
        return self._calibrated("limits", "it predicts classes, and only a number has an interval", X, beside)

    def predict_positive(self, X: Any, **beside: Any) -> np.ndarray:
        """Whether each sample reaches the threshold."""
        return self._calibrated("called_positive", "it was trained without 'positive'", X, beside)

    def _calibrated(self, name: str, reason: str, X: Any, beside: Mapping[str, Any]) -> np.ndarray:
        calibrated = self.outcome.calibrated(
            self.known_trust().calibration, self.decision_function(X, **beside)
        )
        if name not in calibrated:
            raise InputError(f"this model cannot give that: {reason}")
        return calibrated[name]

    def score(self, X: Any, y: Any, **beside: Any) -> float:
        """The accuracy, with labels compared as text; or for a number, R squared."""
        if len(scores := self.decision_function(X, **beside)) != len(y):
            raise InputError(f"there are {len(scores)} samples, but y has {len(y)} labels")
        measures = self.outcome.measures(np.asarray(y).astype(str), self.classes_.astype(str), scores)
        return measures["accuracy" if self.outcome.has_classes else "r2"]

    def transform(self, X: Any) -> np.ndarray:
        """Up to 256 coordinates a sample, in the space in which the model compares samples."""
        X = self._listed(X)
        order = _by_image(X) if self.channels else np.arange(X.shape[0])
        batches = self._batches([X[at] for at in order] if self.channels else X, None)
        values = np.vstack([coordinates(self.classifier, batch) for batch in batches])
        return values[np.argsort(order)]

    def measurements(self, X: Any) -> "pd.DataFrame":
        """The named measurements of images, with a row a sample. A column's name ends with any unit."""
        import pandas as pd  # Slow to import.

        if not self.measuring:
            raise InputError(
                "only the models that fit makes of images have named measurements, from version 0.3.0"
            )
        samples, descriptor = self._listed(X), dict(self.measuring)["descriptor"]
        order, quantities = _by_image(samples), descriptor.quantities()
        batches = self._described([samples[at] for at in order], {ROWS: (self.measuring, None)})
        values = np.vstack([batch[ROWS].values for _, batch in batches])[np.argsort(order)]
        np.exp(values, where=[quantity.is_amount for quantity in quantities], out=values)
        return pd.DataFrame(
            values, columns=[f"{name} ({unit})" if unit else name for name, unit, *_ in quantities]
        )

    def _listed(self, X: Any) -> Any:
        return (
            list(sample_list(X, self.descriptor.takes, self.reading or {}))
            if self.channels
            else self._checked(X)
        )

    @property
    def takes_images(self) -> bool:
        return bool(self.channels) and self.descriptor.takes == "images"

    def known_trust(self) -> Trust:
        if not self.trust:
            raise InputError(self.WITHOUT_TRUST)
        return self.trust

    def judged(self, X: Any, covariates: Any = None, groups: Any = None) -> Judged:
        """A row for each sample or, if the model answers by group, for each group as they first come."""
        X = self._listed(X)
        count, units = len(X) if self.channels else X.shape[0], self._units(groups)
        cells = self._covariates(covariates)
        for name, given in (("covariates", cells), ("groups", units)):
            if given is not None and len(given) != count:
                raise InputError(f"there are {count} samples, but {name} has {len(given)} entries")
        familiarity = self.trust.familiarity if self.trust else None
        order = _by_image(X) if self.channels else np.arange(count)
        batches = self._batches(
            [X[at] for at in order] if self.channels else X, None if cells is None else cells[order]
        )
        judged = Judged.by(
            self.classifier, familiarity, self.outcome, batches, None if units is None else units[order]
        ).put_back(order)
        if not (self.trust and count and np.any(are_grey := self._lack_colour(X))):
            return judged
        return judged._replace(
            unfamiliar=judged.unfamiliar | (are_grey if units is None else mostly(are_grey, units))
        )

    def _units(self, groups: Any) -> np.ndarray | None:
        if self.design.by_group and groups is None:
            raise InputError("this model gives one answer a group. Give each sample's group in `groups`.")
        return numbered_units(np.asarray(groups).astype(str))[0] if self.design.by_group else None

    def _covariates(self, given: Any) -> np.ndarray | None:
        if self.design.covariates and given is None:
            raise InputError(f"this model needs `covariates`: {listed(self.design.covariates)}")
        return covariate_matrix(given_covariates(given, self.design)[0]) if self.design.covariates else None

    def _lack_colour(self, samples: Any) -> Any:
        """To a model that has seen only colour and reads it, a grey image passes for a pale one."""
        descriptors = [channel.descriptor for channel, _ in self.channels.values()]
        if not (
            (self.reading or {}).get("in_colour") and any(getattr(d, "sees_colour", 0) for d in descriptors)
        ):
            return False
        inspect = partial(reader_of("images").inspect, **self.descriptor.reading())
        return np.array(
            [not seen.is_in_colour for seen in thread_map(inspect, samples, usable_threads(self.n_jobs))]
        )

    def _batches(self, X: Any, covariates: np.ndarray | None) -> Iterator[Channels]:
        def beside(rows: slice) -> dict[str, Features]:
            return {} if covariates is None else {COVARIATES: Features(covariates[rows])}

        if not self.channels:
            yield {ROWS: Features(X, self.classifier.layout), **beside(slice(None))}
            return
        yield from (batch | beside(rows) for rows, batch in self._described(X, self.channels))

    def _described(
        self, X: Any, channels: Mapping[str, tuple[Channel, Any]]
    ) -> Iterator[tuple[slice, dict[str, Features]]]:
        threads = usable_threads(self.n_jobs) if len(X) > 1 else 1
        if (self.reading or {}).get("masks") == "all":
            refuse_unmasked(X)
        for rows in (slice(start, start + _BATCH) for start in range(0, len(X), _BATCH)):
            yield rows, features_of(X[rows], channels, threads)

    def _checked(self, X: Any) -> Any:
        from sklearn.utils import check_array  # Slow to import.

        from evoweight.data.tables.data_frames import columns_like, has_names

        if not self.classifier.layout:
            X = columns_like(X, self.reading) if self.reading else X
            return check_array(as_cells(X), dtype=None, ensure_all_finite=False)
        if self.terms and has_names(X):
            X = columns_like(X, {"header": list(self.terms), "used": range(len(self.terms)), "headed": True})
        counts, terms = check_array(X, accept_sparse="csr"), self.classifier.layout.terms
        if counts.shape[1] != terms:
            raise InputError(f"there are {counts.shape[1]} terms, but the model was trained on {terms}")
        refuse_negative(counts)
        return counts


def _by_image(samples: Sequence[Any]) -> np.ndarray:
    """An order in which the regions of an image come in a row, so that it is decoded once."""
    firsts: dict[str, int] = {}
    return np.argsort(
        [firsts.setdefault(file_of(sample), at) for at, sample in enumerate(samples)], kind="stable"
    )

"""Work out the findings on a saved model, and what the figures of its samples, words and weights show."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from evoweight.data.covariates import Design
from evoweight.data.folds import stratified_subset
from evoweight.data.splits import Rows, Splits
from evoweight.data.units import numbered_units
from evoweight.descriptors.descriptor import Descriptor
from evoweight.descriptors.measurements import Measurements
from evoweight.descriptors.pixels import PixelDescriptor
from evoweight.encoders.channel import Channel
from evoweight.encoders.features import Features
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import EVOLVED, RULE, Key
from evoweight.evaluation.scores import Scores
from evoweight.findings import tables
from evoweight.findings.differences import differences
from evoweight.findings.labels import completed, doubts
from evoweight.findings.likeness import MOST_MAPPED
from evoweight.methods.embedding import coordinates
from evoweight.methods.method import ROWS, Classifier, Method, Training
from evoweight.methods.model import Model
from evoweight.methods.quantities import Source
from evoweight.methods.unit_means import UnitMeans
from evoweight.methods.weighted import Weighted
from evoweight.report import pictures, word_pictures
from evoweight.report.count_response import weight_curve
from evoweight.support.formats import EXPLANATION
from evoweight.workflow.stages.inputs import (
    best_learned,
    best_scores,
    channels_of,
    scored_classifier,
    training_of,
    with_vocabularies,
)
from evoweight.workflow.step import Samples, Step

_SCHEMES_SHOWN = ("tf", "sqrt-tf", "log-tf", "chi2-map", "boolean")


def main(
    step: Step,
    key: Key,
    outcome: Outcome,
    fold: str,
    svm: Weighted,
    best: Method | None,
    rule: tuple[Method, str, Source] | None,
    design: Design,
    descriptor: Descriptor | None,
    samples: Samples,
    channels: dict[str, Channel],
) -> None:
    """`fold` is that of the saved model, which is `best` or else `svm`. `rule` has its channel and names.

    `descriptor` reads the samples for figures, if any show them.
    """
    splits = Splits.read(step.input("splits"))
    training = training_of(step, splits, fold, step.threads, outcome)
    explained = _Explained(
        step, splits, fold, training, {n: each.given for n, each in samples.sources.items()}
    )
    with samples.unchanged():
        if isinstance(descriptor, PixelDescriptor):
            images = [explained.files[name] for name in splits.samples]
            explained.shown["samples"] = pictures.examples(images, splits.labels, descriptor, outcome)
        classifier = explained.of_best(best, descriptor) if best else svm.fit(training) if channels else None
        if classifier and channels:
            explained.of_model(
                Model("", classifier, with_vocabularies(step, channels), outcome=outcome, design=design),
                descriptor,
            )
        if rule:
            explained.of_names(*rule)
    found = {name: tuple(rows) for name, rows in explained.tables.items()}
    curves = list(_curves(step, key, svm, training))
    EXPLANATION.write_states(step.output, step.provenance(), curves=curves, tables=found, **explained.shown)


class _Explained:
    """It gathers stored tables, and the strips of the figures that show samples."""

    def __init__(
        self, step: Step, splits: Splits, fold: str, training: Training, files: dict[str, Any]
    ) -> None:
        self._step, self._splits, self._fold, self._training, self.files = step, splits, fold, training, files
        self._outcome, self._seeds = training.outcome, step.inputs_under("scores")
        self.tables: tables.Tables = {}
        self.shown: dict[str, pictures.Strips] = {}

    def of_best(self, best: Method, descriptor: Descriptor | None) -> Classifier:
        """The map of the samples, and the labels that it doubts."""
        splits, outcome, rows = self._splits, self._outcome, self._splits.by_unit().rows(self._fold, "train")
        classifier, scores = scored_classifier(self._seeds[self._fold], best, self._fold)
        some = stratified_subset(
            outcome.strata(np.array(splits.labels)), MOST_MAPPED, np.random.default_rng(0)
        )
        mapped = Rows(
            *(
                np.array(column)[some]
                for column in (splits.samples, splits.labels, splits.units or splits.groups)
            )
        )
        places = coordinates(classifier, channels_of(self._step, self._fold, mapped.samples))
        self.tables |= tables.of_likeness(places, mapped, outcome)
        training = replace(self._training, formulas={ROWS: {"formula": classifier.formula}})
        held = completed(scores.of(rows.samples), best, training)
        doubted = doubts(held, training)
        self.tables |= tables.of_doubts(rows, doubted, outcome.decoded(held, classifier.classes))
        if isinstance(descriptor, PixelDescriptor):
            # A group is shown by one of its samples.
            images = self.files | dict(zip(splits.units, map(self.files.get, splits.samples), strict=False))
            self.shown["suspects"] = pictures.suspects(self.tables["suspect_labels"], images, descriptor)
        return classifier

    def of_model(self, model: Model, descriptor: Descriptor | None) -> None:
        """Its words, its errors and its heat maps."""
        samples = [self.files[name] for name in self._splits.rows(self._fold, "train").samples]
        self.shown["words"] = word_pictures.words(model, self._training, samples, descriptor)
        if self._seeds and isinstance(descriptor, PixelDescriptor):
            tested = Scores.pooled([best_scores(self._seeds[fold]) for fold in self._splits.scored_folds])
            self.shown["errors"] = pictures.errors(tested, self.files, descriptor)
            self.shown["heat_maps"] = pictures.heat_maps(model, tested, self.files)

    def of_names(self, rule: Method, channel: str, source: Source) -> None:
        """What differs, and the plot of the rule."""
        splits, outcome, labels = self._splits, self._outcome, np.array(self._splits.labels)
        cells = channels_of(self._step, self._fold, np.array(splits.samples), [channel])[channel].values
        self.tables |= tables.of_differences(found := differences(source, cells, splits, outcome))
        if isinstance(source, Measurements):
            images = [self.files[name] for name in splits.samples]
            self.shown["zones"] = pictures.zones(found, source, cells, images, labels, outcome)
        fitted = scored_classifier(self._step.inputs[RULE], rule, self._fold)[0]
        if (answers := getattr(fitted, "answers", None)) and answers.pools_words:
            units = splits.by_unit()
            cells = (
                UnitMeans(numbered_units(splits.units)[0])
                .add({ROWS: Features(cells)})
                .channels()[ROWS]
                .values
            )
            splits, labels = units, np.array(units.labels)
        rows = np.array(splits.folds[self._fold]["test"] or range(len(labels)))
        rows = rows[stratified_subset(outcome.strata(labels[rows]), MOST_MAPPED, np.random.default_rng(0))]
        self.tables |= tables.of_rule(fitted, cells[rows], labels[rows], outcome)


def _curves(step: Step, key: Key, svm: Weighted, training: Training) -> Iterator[dict[str, Any]]:
    formulas = {
        (EVOLVED, p): best_learned(seeds)["formula"] for p, seeds in step.inputs_under("evolved").items()
    }
    formulas |= {(name, ""): name for name in _SCHEMES_SHOWN if formulas}
    for (method, preset), formula in formulas.items():
        yield key | {"method": method, "preset": preset} | weight_curve(formula, svm.weighting, training)

"""Work out what the figures of samples, words, errors, heat maps and weights show."""

from evoweight.data.covariates import Design
from evoweight.data.splits import Splits
from evoweight.descriptors.descriptor import Descriptor
from evoweight.descriptors.pixels import PixelDescriptor
from evoweight.encoders.channel import Channel
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import EVOLVED, Key
from evoweight.evaluation.scores import Scores
from evoweight.methods.method import Classifier, Method, Training
from evoweight.methods.model import Model
from evoweight.methods.weighted import Weighted
from evoweight.report import pictures
from evoweight.report.contents import PIXEL_FIGURES
from evoweight.report.count_response import weight_curve
from evoweight.support.formats import EXPLANATION
from evoweight.workflow.stages.inputs import (
    best_learned,
    best_scores,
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
    design: Design,
    descriptor: Descriptor | None,
    images: Samples,
    channels: dict[str, Channel],
) -> None:
    """`fold` is that of the saved model. Only the one that leads its data set has `channels`."""
    splits = Splits.read(step.input("splits"))
    training = training_of(step, splits, fold, step.threads, outcome)
    shown = {kind: list[dict]() for kind in PIXEL_FIGURES}
    if isinstance(descriptor, PixelDescriptor):
        with images.unchanged():
            shown |= _pictures(step, splits, fold, training, svm, best, design, descriptor, images, channels)
    formulas = {
        (EVOLVED, p): best_learned(seeds)["formula"] for p, seeds in step.inputs_under("evolved").items()
    }
    formulas |= {(name, ""): name for name in _SCHEMES_SHOWN if formulas}
    curves = [
        key | {"method": method, "preset": preset} | weight_curve(formula, svm.weighting, training)
        for (method, preset), formula in formulas.items()
    ]
    EXPLANATION.write_states(step.output, step.provenance(), curves=curves, **shown)


def _pictures(
    step: Step,
    splits: Splits,
    fold: str,
    training: Training,
    svm: Weighted,
    best: Method | None,
    design: Design,
    descriptor: PixelDescriptor,
    images: Samples,
    channels: dict[str, Channel],
) -> dict[str, list[dict]]:
    files = {name: source.given for name, source in images.sources.items()}
    shown = {
        "samples": pictures.examples(
            [files[n] for n in splits.samples], splits.labels, descriptor, training.outcome
        )
    }
    classifier: Classifier | None = None
    sources = with_vocabularies(step, channels)
    if "words" in training.channels:
        train = [files[name] for name in splits.rows(fold, "train").samples]
        classifier, centres = svm.fit(training), sources["words"][1]
        shown["words"] = pictures.influential_patches(classifier, training, train, centres, descriptor)
    if seeds := step.inputs_under("scores"):
        classifier = classifier or scored_classifier(seeds[fold], best or svm, fold)[0]
        tested = Scores.pooled([best_scores(seeds[scored]) for scored in splits.scored_folds])
        shown["errors"] = pictures.errors(tested, files, descriptor)
        shown["heat_maps"] = pictures.heat_maps(
            Model("", classifier, sources, outcome=training.outcome, design=design), tested, files
        )
    return shown

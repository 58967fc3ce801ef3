"""Work out what the figures of samples, of words and of weights show."""

from evoweight.data.splits import Splits
from evoweight.descriptors.descriptor import Descriptor
from evoweight.descriptors.pixels import PixelDescriptor
from evoweight.encoders.features import read_vocabulary
from evoweight.evaluation.results import EVOLVED, Key
from evoweight.methods.weighted import Weighted
from evoweight.report import pictures
from evoweight.report.count_response import weight_curve
from evoweight.support.formats import EXPLANATION
from evoweight.workflow.job import Job, Samples
from evoweight.workflow.stages.inputs import best_learned, training_of

_SCHEMES_SHOWN = ("tf", "sqrt-tf", "log-tf", "chi2-map", "boolean")


def main(
    job: Job, key: Key, fold: str, svm: Weighted, descriptor: Descriptor | None, images: Samples
) -> None:
    splits = Splits.read(job.input("splits"))
    training, samples, words = training_of(job, splits, fold, job.threads), [], []
    if isinstance(descriptor, PixelDescriptor):
        files = {name: source.path for name, source in images.sources.items()}
        samples = pictures.examples([files[name] for name in splits.samples], splits.labels, descriptor)
        if "vocabulary" in job.inputs:
            train = [files[name] for name in splits.rows(fold, "train").samples]
            centres = read_vocabulary(job.input("vocabulary"))
            words = pictures.influential_patches(svm.fit(training), training, train, centres, descriptor)
    formulas = {
        (EVOLVED, p): best_learned(seeds)["formula"] for p, seeds in job.inputs_under("evolved").items()
    }
    formulas |= {(name, ""): name for name in _SCHEMES_SHOWN if formulas}
    curves = [
        key | {"method": method, "preset": preset} | weight_curve(formula, svm.weighting, training)
        for (method, preset), formula in formulas.items()
    ]
    EXPLANATION.write_states(job.output, job.provenance(), curves=curves, samples=samples, words=words)

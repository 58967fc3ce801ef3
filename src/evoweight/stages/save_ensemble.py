"""Train an ensemble on the last fold's training rows, and keep it as a model."""

from evoweight.descriptors.columns_file import read_columns, read_form
from evoweight.ensembles.heterogeneous import HeterogeneousEnsemble
from evoweight.ensembles.reduction import project
from evoweight.models.model import EnsembleClassifier, Model
from evoweight.models.model_file import save_model
from evoweight.samples.splits_file import Splits
from evoweight.stages.job import Job, run
from evoweight.stages.reducing import learn_reduction
from evoweight.stages.sources import sources_of
from evoweight.vocabulary.counts_file import read_term_names


def main(job: Job) -> None:
    settings, splits = job.settings, Splits.read(job.input("splits"))
    ensemble = HeterogeneousEnsemble(**settings["ensemble"], n_jobs=job.threads)
    if job.inputs("counts"):
        train, weighting, projection = learn_reduction(job)
        rows = project(weighting, projection, train.counts)
        classifier = EnsembleClassifier(ensemble, weighting, projection)
        model = Model(classifier, sources_of(job), read_term_names(job.input("counts")), settings["reading"])
    else:
        rows = read_columns(job.inputs("columns"), splits.of(settings["fold"], "train", splits.samples))
        model = Model(EnsembleClassifier(ensemble), sources_of(job), (), read_form(job.inputs("columns")[0]))
    ensemble.fit(rows, *splits.training_labels(settings["fold"]))
    save_model(job.output("model"), job.provenance(), model)


if __name__ == "__main__":
    run(main)

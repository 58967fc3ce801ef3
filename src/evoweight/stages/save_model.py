"""Keep the formula that validated best on training rows, with all that it needs to classify new samples."""

from evoweight.models.model import Model
from evoweight.models.model_file import save_model
from evoweight.stages.job import Job, run
from evoweight.stages.retraining import best_svm
from evoweight.stages.sources import sources_of
from evoweight.vocabulary.counts_file import read_counts, read_term_names


def main(job: Job) -> None:
    settings, train = job.settings, read_counts(job.input("counts"), "train")
    svm = best_svm(job, job.inputs("rivals"), train)
    model = Model(svm, sources_of(job), read_term_names(job.input("counts")), settings["reading"])
    save_model(job.output("model"), job.provenance(), model)


if __name__ == "__main__":
    run(main)

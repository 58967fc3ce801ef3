"""Keep the formula that validated best on training rows, with all that it needs to classify new samples."""

from evoweight.classifiers.settings import ScoringSettings
from evoweight.classifiers.weighted_svm import fit_weighted_svm
from evoweight.evaluation.scores_file import best_learned
from evoweight.models.model import Model
from evoweight.models.model_file import save_model
from evoweight.parallel import usable_threads
from evoweight.stages.job import Job, run
from evoweight.stages.sources import sources_of
from evoweight.vocabulary.counts_file import read_counts, read_term_names
from evoweight.weighting.term_weighting import TermWeighting


def main(job: Job) -> None:
    settings, train = job.settings, read_counts(job.input("counts"), "train")
    best = best_learned(job.inputs("rivals"))
    # Training is deterministic, so at the same C this is the very SVM that was scored.
    scoring = ScoringSettings.parse(settings["scoring"] | {"c_grid": [best["c"]]})
    weighting = TermWeighting(best["formula"], layout=train.layout, **settings["weighting"])
    svm = fit_weighted_svm(
        weighting, train.counts, train.labels, train.groups, scoring, usable_threads(job.threads)
    )
    model = Model(svm, sources_of(job), read_term_names(job.input("counts")), settings["reading"])
    save_model(job.output("model"), job.provenance(), model)


if __name__ == "__main__":
    run(main)

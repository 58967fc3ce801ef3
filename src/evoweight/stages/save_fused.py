"""Keep the fusion of a data set's kinds of feature as a model."""

from evoweight.models.model import Model
from evoweight.models.model_file import save_model
from evoweight.samples.splits_file import Splits
from evoweight.stages.fusing import train_fusion
from evoweight.stages.job import Job, run
from evoweight.stages.sources import sources_of


def main(job: Job) -> None:
    model = Model(
        train_fusion(job, Splits.read(job.input("splits"))), sources_of(job), (), job.settings["reading"]
    )
    save_model(job.output("model"), job.provenance(), model)


if __name__ == "__main__":
    run(main)

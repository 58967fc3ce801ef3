"""Write counts made elsewhere as one fold's counts file."""

from pathlib import Path

from evoweight.intake.imported_counts import ImportedCounts
from evoweight.intake.reading import read_data
from evoweight.intake.settings import DataSettings
from evoweight.samples.splits_file import Splits
from evoweight.stages.job import Job, run
from evoweight.vocabulary.counts_file import write_counts


def main(job: Job) -> None:
    settings, splits = DataSettings.parse(job.settings["data"]), Splits.read(job.input("splits"))
    _, imported = read_data(Path(str(settings.path)), settings, "counts")
    assert isinstance(imported, ImportedCounts)
    assert imported.layout
    row_of = {name: row for row, name in enumerate(imported.names)}
    counts = imported.counts[[row_of[name] for name in splits.samples]]
    fold = job.settings["fold"]
    write_counts(
        job.output("counts"), job.provenance(), counts, imported.layout, splits, fold, imported.terms
    )


if __name__ == "__main__":
    run(main)

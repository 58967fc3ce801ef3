"""Store a table's columns."""

from pathlib import Path

from evoweight.descriptors.columns_file import write_columns
from evoweight.intake.feature_tables import ImportedTable
from evoweight.intake.reading import read_data
from evoweight.intake.settings import DataSettings
from evoweight.stages.job import Job, run


def main(job: Job) -> None:
    settings = DataSettings.parse(job.settings["data"])
    _, table = read_data(Path(str(settings.path)), settings, "table")
    assert isinstance(table, ImportedTable)
    write_columns(job.output("columns"), job.provenance(), table.names, table.cells, table.form)


if __name__ == "__main__":
    run(main)

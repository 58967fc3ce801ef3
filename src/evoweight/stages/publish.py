"""Set the stored tables for LaTeX, Markdown and spreadsheets, and write the page and the summary."""

import pandas as pd

from evoweight.report.contents import REPORT, Subject
from evoweight.report.page import page
from evoweight.report.privacy import without_names
from evoweight.report.stored import Stored, write_csv
from evoweight.report.tables import latex, markdown
from evoweight.report.tables.typesetting import summary, tables_of
from evoweight.stages.job import Job, run
from evoweight.storage import write_text


def main(job: Job) -> None:
    stored, settings = Stored.read(job.inputs("tables")), job.settings
    tables = tables_of(stored)
    for name, table in tables.items():
        csv, md, tex = job.outputs(name)
        write_csv(csv, pd.DataFrame(table.rows, columns=table.header))
        write_text(md, markdown.table_text(table))
        write_text(tex, latex.floats(name, table))
    ((_, methods),), (md, tex) = stored.about("methods"), job.outputs("methods")
    write_text(md, markdown.escape(methods) + "\n")
    write_text(tex, latex.paragraph(methods))
    write_text(job.output("document"), latex.document(["methods", *tables]))
    shown = without_names if settings["hide_samples"] else str
    warnings = list(dict.fromkeys((dataset, shown(text)) for dataset, text in stored["warnings"].to_numpy()))
    figures = {
        Subject(*subject): file
        for number, subject in enumerate(settings["figures"])
        for file in job.inputs(f"figure{number}")
    }
    write_text(job.output("page"), page(stored, tables, figures, warnings, settings["notes"]))
    write_text(job.output("summary"), summary(stored, tables, warnings, settings["notes"]))
    REPORT.write_json(job.output("provenance"), job.provenance(), {})


if __name__ == "__main__":
    run(main)

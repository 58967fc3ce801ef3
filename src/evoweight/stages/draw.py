"""Draw the figures from the report's tables alone."""

from evoweight.report import figures
from evoweight.report.rank_diagram import critical_differences
from evoweight.report.style import paper_style, save
from evoweight.report.table_files import REPORT, read_csv
from evoweight.stages.job import Job, run


def main(job: Job) -> None:
    drawings = {
        "gains": (figures.gains, "scores"),
        "terminals": (figures.terminal_use, "formulas"),
        "fitness": (figures.fitness, "generations"),
        "ranks": (critical_differences, "scores"),
    }
    with paper_style():
        for name, (draw, table) in drawings.items():
            if job.outputs(name):
                save(draw(read_csv(job.input(table))), job.outputs(name))
    REPORT.write_json(job.output("provenance"), job.provenance(), {})


if __name__ == "__main__":
    run(main)

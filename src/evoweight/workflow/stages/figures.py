"""Draw the figures, typeset the tables, and write the page and the summary, from stored tables."""

from evoweight.report.contents import PIXEL_FIGURES, Subject
from evoweight.report.settings import ReportSettings
from evoweight.report.stored import Stored
from evoweight.report.writing import write_report
from evoweight.support.formats import EXPLANATION
from evoweight.support.storage import read_provenance
from evoweight.workflow.ownership import write_record
from evoweight.workflow.results_folder import ResultsFolder
from evoweight.workflow.step import Step


def main(
    step: Step,
    figures: dict[str, Subject],
    style: ReportSettings,
    from_tables: bool,
    texts: str,
    certain: list[str],
) -> None:
    """`texts` is the digest of the page's texts, which only makes an edit of them count as a change."""
    stored, files = Stored.read(step.inputs["tables"][0].parent), step.output_files
    pictures = {
        Subject(kind, **read_provenance(file)["settings"]["key"]): strips
        for file in step.inputs["pictures"]
        for kind, strips in EXPLANATION.read_states(file, PIXEL_FIGURES).items()
    }
    by_subject = {subject: step.outputs[name] for name, subject in figures.items()}
    # Without the data, the figures that show pixels cannot be drawn again.
    with ResultsFolder(step.root).replacing(step.output, files, style.hide_samples, keeps_pixels=from_tables):
        brief = write_report(
            stored, pictures, by_subject, step.outputs["texts"], style, certain, step.threads, from_tables
        )
        write_record(step.output, files, step.provenance(), {"brief": brief})

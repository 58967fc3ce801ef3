"""Draw the figures from the stored tables, and from stored patches."""

import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from evoweight.evaluation.explanation_files import read_explanation
from evoweight.parallel import usable_threads
from evoweight.report.contents import PIXEL_FIGURES, REPORT, Subject, figures_of
from evoweight.report.figures.drawing import draw
from evoweight.report.figures.pixels import strips
from evoweight.report.figures.style import save, styled
from evoweight.report.settings import Style
from evoweight.report.stored import Stored
from evoweight.stages.job import Job, run

_FIGURES_THAT_EARN_A_PROCESS = 5


def _draw_some(job: Job, numbers: range) -> None:
    """In a partial report, a figure whose results are missing is passed over."""
    style, stored = Style.parse(job.settings["style"]), Stored.read(job.inputs("tables"))
    possible = set(figures_of(stored["scores"].to_dict("records")))
    with styled(style):
        for number in numbers:
            subject, files = Subject(*job.settings["figures"][number]), job.outputs(f"figure{number}")
            for explanation in job.inputs(f"figure{number}"):
                words = read_explanation(explanation, "words")
                patches = {f"{found['label']}: word {found['word']}": found["patches"] for found in words}
                save(strips(patches or {"No word favours a class": []}, style), files)
            if subject in possible and (subject.kind != "weights" or len(stored.of("weights", subject))):
                save(draw(stored, subject, style), files)


def main(job: Job) -> None:
    if job.settings["hide_samples"]:
        for kind in PIXEL_FIGURES:
            shutil.rmtree(job.output("provenance").with_name(kind), ignore_errors=True)
    count = len(job.settings["figures"])
    processes = min(usable_threads(job.threads), 1 + count // _FIGURES_THAT_EARN_A_PROCESS)
    # Matplotlib is not safe in threads. Forked processes need not import it again.
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
        list(pool.map(partial(_draw_some, job), (range(at, count, processes) for at in range(processes))))
    REPORT.write_json(job.output("provenance"), job.provenance() | {"warnings": []}, {})


if __name__ == "__main__":
    run(main)

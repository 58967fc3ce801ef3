"""Makes way for new results. Only our own unedited files are replaced; all others are moved aside."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

import xxhash

from evoweight.data.survey import Survey
from evoweight.report.contents import OF_SAMPLES, PIXEL_FIGURES, STORED, TEXTS, TYPESET
from evoweight.support.checksums import content_digest
from evoweight.support.errors import InputError, some
from evoweight.support.formats import MEMO
from evoweight.support.set_aside import SetAside
from evoweight.support.storage import SCRATCH_PREFIX
from evoweight.workflow import own_files, paths
from evoweight.workflow.job import Job

_MOST_NAMED = 20


class ResultsFolder:
    def __init__(self, root: Path) -> None:
        self.root, self._aside = root, SetAside(root)
        self._records = [root / paths.TABLES_RECORD, root / paths.PAGE_RECORD]

    def holds_results(self) -> bool:
        marks, splits = f"{paths.SAMPLE_MARKS}/*.json", paths.SPLITS.format(dataset="*")
        documents = chain(self._records, self.root.glob(marks), self.root.glob(splits))
        return (
            any(map(own_files.has_our_format, documents))
            or any(map(own_files.is_own_result, self._models("*")))
            or any(map(own_files.listed_in, self._records))
        )

    def refuse_to_replace(self, files: Iterable[Path]) -> None:
        """Where we have no results yet, a file in our way means that the folder serves something else."""
        if (present := [file for file in files if os.path.lexists(file)]) and not self.holds_results():
            names = some([os.path.relpath(file, self.root) for file in present], _MOST_NAMED)
            raise InputError(
                f"{self.root.absolute()} holds files that evoweight did not write, and would replace: "
                f"{names}. Move them, or choose another folder for the results."
            )

    def refuse_to_replace_report(self) -> None:
        """The same for the files that every report has, which are known without a plan."""
        typeset = (f"{name}.{end}" for name in TYPESET for end in ("csv", "md", "tex"))
        names = (*(f"{name}.csv" for name in (*STORED, *OF_SAMPLES)), *typeset, *TEXTS)
        files = (paths.PAGE, paths.SUMMARY, *(f"{paths.TABLES}/{name}" for name in names))
        self.refuse_to_replace([*(self.root / file for file in files), *self._records])

    def foreign_files(self, jobs: Iterable[Job]) -> list[Path]:
        """The files that these jobs would replace, and that are not ours or have been edited."""
        return [file for job in jobs for file, is_own in _ownership(job) if not is_own]

    def keep_foreign_files(self, jobs: Iterable[Job]) -> None:
        self._aside.move(self.foreign_files(jobs))

    def make_way(self, job: Job) -> None:
        """Call this just before the job. What it made last time, but makes no longer, is cleared away too."""
        outputs = job.output_files
        listed = own_files.listed_in(job.output) if job.has_record else {}
        outdated = [file for file in listed if file not in outputs and file.is_file()]
        pixel_folders = [self.root / paths.FIGURES / kind for kind in PIXEL_FIGURES]
        if job.stage == "figures" and job.params["style"].hide_samples:
            # Up to version 0.2.0, no record listed the figures that were left from an earlier run.
            outdated += (file for folder in pixel_folders for file in folder.glob("*/*.*") if file.is_file())
        elif job.params.get("from_tables"):
            # Without the data they cannot be drawn again.
            kept = [file for file in outdated if any(map(file.is_relative_to, pixel_folders))]
            unedited = (file for file in kept if own_files.is_as_listed(file, listed))
            own_files.add_to_ledger(job.output, {file: content_digest(file) for file in unedited})
            outdated = [file for file in outdated if file not in kept]
        edited = [file for file in outdated if not own_files.is_as_listed(file, listed)]
        self._aside.move([*self.foreign_files([job]), *edited])
        for file in outdated:
            file.unlink(missing_ok=True)
            _remove_empty_folders(file, job.output.parent)
        _remove_scratch_files(outputs)

    def keep_results_of_other_data(self, marks: Mapping[str, set[int]], makes_report: bool) -> None:
        """`marks` are those of each data set that the run works on, by its id.

        Results can be made again only while all of their samples are there, with the same labels.
        """
        earlier = {dataset: self._earlier_marks(dataset) for dataset in marks}
        replaced = {dataset for dataset, then in earlier.items() if not then or not then <= marks[dataset]}
        files = [file for dataset in sorted(replaced) for file in self._models(dataset)]
        report = [file for record in self._records for file in (*own_files.listed_in(record), record)]
        class_scores = (self.root / paths.CLASS_SCORES).parent
        reported = {file.stem for file in report if file.parent == class_scores}
        if reported & replaced or (makes_report and reported and not reported & set(marks)):
            files += sorted(filter(Path.is_file, report))
        self._aside.move(files, "made from other data, or by an earlier version")
        for file in files:
            _remove_empty_folders(file, self.root)
        for dataset in marks:
            if marks[dataset] != earlier[dataset]:
                MEMO.write_json(self._marks_file(dataset), {}, {"marks": sorted(marks[dataset])})

    def _marks_file(self, dataset: str) -> Path:
        return self.root / paths.SAMPLE_MARKS / f"{dataset}.json"

    def _earlier_marks(self, dataset: str) -> set[int]:
        with suppress(InputError, KeyError):
            return set(MEMO.read_json(self._marks_file(dataset))["marks"])
        return set()

    def _models(self, dataset: str) -> Iterator[Path]:
        for pattern in (paths.BEST_MODEL, paths.MODEL):
            yield from self.root.glob(pattern.format(dataset=dataset, features="*", preset="*", method="*"))


def sample_marks(survey: Survey) -> set[int]:
    """A number for each sample, from its content and its label. Names and places may change."""
    return {
        xxhash.xxh3_64_intdigest(repr((finding.digest, sample.label)).encode())
        for sample, finding in survey.findings.items()
    }


def _ownership(job: Job) -> Iterator[tuple[Path, bool]]:
    """Each existing file that the job replaces, and whether it is as we wrote it."""
    listed = own_files.listed_in(job.output) if job.has_record else {}
    for file in filter(os.path.lexists, job.output_files):
        is_listed = job.has_record and file != job.output
        yield file, own_files.is_as_listed(file, listed) if is_listed else own_files.is_own_result(file)
    if job.log:
        log, benchmark = Path(job.log), Path(job.log).with_suffix(".tsv")
        if os.path.lexists(log):
            yield log, own_files.is_own_log(log, benchmark)
        if job.outputs and os.path.lexists(benchmark):
            yield benchmark, own_files.is_own_benchmark(benchmark)


def _remove_scratch_files(outputs: list[Path]) -> None:
    """A killed job leaves them. Those of other outputs may be in use."""
    names = {file.name for file in outputs}
    for folder in {file.parent for file in outputs}:
        for scratch in folder.glob(f"{SCRATCH_PREFIX}*"):
            if scratch.name.split(".", 2)[2] in names:
                scratch.unlink(missing_ok=True)


def _remove_empty_folders(file: Path, top: Path) -> None:
    with suppress(OSError):
        for folder in file.relative_to(top).parents[:-1]:
            (top / folder).rmdir()

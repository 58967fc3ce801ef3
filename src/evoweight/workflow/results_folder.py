"""Makes way for new results. Only our own unedited files are replaced; all others are moved aside."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from evoweight.report.contents import PIXEL_FIGURES
from evoweight.support.checksums import content_digest
from evoweight.support.errors import InputError, some
from evoweight.support.set_aside import SetAside
from evoweight.support.storage import SCRATCH_PREFIX
from evoweight.workflow import ownership, paths, report_files
from evoweight.workflow.other_data import models_of

_MOST_NAMED = 20


class ResultsFolder:
    def __init__(self, root: Path) -> None:
        self.root, self._aside = root, SetAside(root)
        self._records = [root / paths.TABLES_RECORD, root / paths.PAGE_RECORD]

    def holds_results(self) -> bool:
        marks, splits = f"{paths.SAMPLE_MARKS}/*.json", paths.SPLITS.format(dataset="*")
        documents = chain(self._records, self.root.glob(marks), self.root.glob(splits))
        return (
            any(map(ownership.has_our_format, documents))
            or any(map(ownership.is_own_result, models_of(self.root, "*")))
            or any(
                map(
                    ownership.listed_in,
                    chain(self._records, self.root.glob(paths.MAP_RECORD.format(maps="*", image="*"))),
                )
            )
        )

    def refuse_to_replace(self, outputs: Iterable[Path], logs: Iterable[Path] = ()) -> None:
        """Where we have no results yet, a file in our way means that the folder serves something else."""
        if not self.holds_results() and (theirs := [*_foreign_results(outputs), *_foreign_logs(logs)]):
            names = some([os.path.relpath(file, self.root) for file in theirs], _MOST_NAMED)
            raise InputError(
                f"{self.root.absolute()} holds files that evoweight did not write, and would replace: "
                f"{names}. Move them, or choose another folder for the results."
            )

    def refuse_to_replace_report(self) -> None:
        """The same for the files that every report has, which are known without a plan."""
        files = (
            *report_files.texts(),
            *report_files.tables([]).values(),
            paths.TABLES_RECORD,
            paths.PAGE_RECORD,
        )
        self.refuse_to_replace(self.root / file for file in files)

    def make_way(self, results: list[Path]) -> None:
        """For files that hold their own checksum."""
        self._aside.move(_foreign_results(results))
        _remove_scratch_files(results)

    def keep_edited_logs(self, logs: Iterable[Path]) -> None:
        self._aside.move(_foreign_logs(logs))

    @contextmanager
    def replacing(
        self, record: Path, outputs: list[Path], hides_pixels: bool = False, keeps_pixels: bool = False
    ) -> Iterator[None]:
        """Hold this while these files and their record are written. All that the record listed goes first."""
        listed = ownership.listed_in(record)
        earlier = [file for file in listed if file not in outputs and file.is_file()]
        pixel_folders = [self.root / paths.FIGURES / kind for kind in PIXEL_FIGURES]
        if hides_pixels:
            # Up to version 0.2.0, no record listed the figures that were left from an earlier run.
            earlier += (file for folder in pixel_folders for file in folder.glob("*/*.*") if file.is_file())
        elif keeps_pixels:
            kept = [file for file in earlier if any(map(file.is_relative_to, pixel_folders))]
            earlier = [file for file in earlier if file not in kept]
            unedited = (file for file in kept if ownership.is_as_listed(file, listed))
            ownership.add_to_ledger(record, {file: content_digest(file) for file in unedited})
        earlier += (file for file in outputs if file != record and os.path.lexists(file))
        edited = [file for file in earlier if not ownership.is_as_listed(file, listed)]
        self._aside.move([*edited, *_foreign_results([record])])
        for file in (*earlier, record):
            file.unlink(missing_ok=True)
            ownership.remove_empty_folders(file, record.parent)
        _remove_scratch_files([record, *outputs])
        record.parent.mkdir(parents=True, exist_ok=True)
        with ownership.keeping_ledger(record, outputs):
            yield


def _foreign_results(files: Iterable[Path]) -> list[Path]:
    return [file for file in files if os.path.lexists(file) and not ownership.is_own_result(file)]


def _foreign_logs(logs: Iterable[Path]) -> Iterator[Path]:
    for log in logs:
        benchmark = log.with_suffix(".tsv")
        if os.path.lexists(log) and not ownership.is_own_log(log, benchmark):
            yield log
        if os.path.lexists(benchmark) and not ownership.is_own_benchmark(benchmark):
            yield benchmark


def _remove_scratch_files(outputs: list[Path]) -> None:
    """A killed job leaves them. Those of other outputs may be in use."""
    names = {file.name for file in outputs}
    for folder in {file.parent for file in outputs}:
        for scratch in folder.glob(f"{SCRATCH_PREFIX}*"):
            if scratch.name.split(".", 2)[2] in names:
                scratch.unlink(missing_ok=True)

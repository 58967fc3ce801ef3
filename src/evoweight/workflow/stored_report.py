"""What planning reads from the stored tables that a report is to be drawn from. It needs no pandas."""

import csv
from collections.abc import Mapping
from pathlib import Path

from evoweight.evaluation.outcome import Outcome, outcomes_in
from evoweight.evaluation.results import Key
from evoweight.report.contents import ALWAYS_STORED, OF_FINDINGS, OF_THE_LEADER, STORED
from evoweight.support.checksums import content_digest
from evoweight.support.csv_text import unescape
from evoweight.support.errors import InputError, stop_if_any
from evoweight.support.formats import REPORT


class StoredReport:
    def __init__(self, folder: str) -> None:
        self._folder, record = Path(folder), Path(folder, "provenance.json")
        wanted = [record, *map(self._file, ALWAYS_STORED)]
        stop_if_any([f"tables: no such file: {file}" for file in wanted if not file.is_file()][:3])
        self._verify(record)

    @property
    def files(self) -> list[Path]:
        return [file for file in map(self._file, STORED) if file.exists()]

    @property
    def keys(self) -> list[Key]:
        if not (keys := self._rows("scores", "dataset", "features", "method", "preset", "seed")):
            raise InputError(f"tables: {self._file('scores')} holds no scores")
        return keys

    @property
    def outcomes(self) -> Mapping[str, Outcome]:
        return outcomes_in([*row.values()] for row in self._rows("about", *STORED["about"]))

    @property
    def filled(self) -> set[str]:
        """As `figures_of` takes them."""
        names = (*OF_THE_LEADER, *OF_FINDINGS.values())
        pairs = {(name, row["dataset"]) for name in names for row in self._rows(name, "dataset")}
        return {text for name, dataset in pairs for text in (name, f"{name}/{dataset}")}

    def _file(self, name: str) -> Path:
        return self._folder / f"{name}.csv"

    def _rows(self, name: str, *columns: str) -> list[dict[str, str]]:
        if not (path := self._file(name)).exists():
            return []
        try:
            with path.open(encoding="utf-8-sig", newline="") as file:
                return [
                    {each: unescape(row[each]) for each in columns}
                    for row in csv.DictReader(file, restval="")
                ]
        except (KeyError, ValueError, csv.Error) as error:
            raise InputError(f"{path}: not a table as evoweight writes it ({error!r})") from None

    def _verify(self, record: Path) -> None:
        stored = REPORT.read_json(record)
        digests = stored["provenance"].get("outputs", {}) if "checksum" in stored else {}
        for file in (file for file in map(self._file, STORED) if file.name in digests):
            if not file.is_file():
                raise InputError(f"tables: no such file: {file}")
            if content_digest(file) != digests[file.name]:
                raise InputError(
                    f"tables: {file} is damaged or was edited. To draw from it as it is, "
                    f'delete the line "checksum" at the top of {record}.'
                )

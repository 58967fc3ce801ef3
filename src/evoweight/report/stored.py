"""The small tables that a whole report is made from, as CSV in which users' text stays text."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from evoweight.data.splits import ALL_ROWS
from evoweight.evaluation.outcome import Outcome, outcomes_in
from evoweight.evaluation.results import BEST, EVOLVED, KEY_COLUMNS
from evoweight.report.contents import OF_FINDINGS, OF_SAMPLES, STORED, Subject
from evoweight.report.earlier_tables import add_later_columns
from evoweight.support.csv_text import escape, unescape
from evoweight.support.errors import InputError
from evoweight.support.storage import write_text

SET = ["dataset", "features"]
RUN = [*SET, "preset"]

_TEXT_COLUMNS = [
    *KEY_COLUMNS,
    *("formula", "best_formula", "fallback", "truth", "predicted", "verdict", "warning"),
    *("source", "source_features", "medium", "topic", "item", "text", "rival", "answer", "without_names"),
    *("alarm", "level", "measure", "class", "column", "value", "channel", "sample", "positive"),
    *("label", "against", "measurement", "unit", "comparison", "twins", "other"),
]


def table_of(name: str, rows: Any) -> pd.DataFrame:
    """A row is a list of cells, or a dict whose other keys are left out."""
    return pd.DataFrame(rows, columns=(STORED | OF_SAMPLES)[name])


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    """Six decimals, or six digits of a small number, such as a concentration in mol."""
    numbers = table.select_dtypes(float).map(lambda x: round(x, 6) if abs(x) > 0.1 else float(f"{x:.6g}"))
    return table.assign(**numbers)


def write_tables(
    tables: Mapping[str, pd.DataFrame], files: Mapping[str, Path], certain: Collection[str]
) -> None:
    """One without rows is left out, unless Snakemake was told that it is `certain`."""
    for name, table in tables.items():
        if len(table) or name.partition("/")[0] in certain:
            write_text(files[name], csv_text(table))


def csv_text(table: pd.DataFrame) -> str:
    escaped, of_cell = table.copy(), cache(escape)
    for at in (at for at, kind in enumerate(table.dtypes) if kind.kind == "O"):
        escaped.isetitem(at, table.iloc[:, at].map(lambda c: of_cell(c) if isinstance(c, str) else c))
    return escaped.rename(columns=escape).to_csv(index=False, lineterminator="\n")


def read_csv(path: Path) -> pd.DataFrame:
    try:
        return _typed(pd.read_csv(path, dtype=str, keep_default_na=False))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: not a table as evoweight writes it ({error})") from None


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    for name in table:
        is_text = name in _TEXT_COLUMNS
        table[name] = table[name].map(unescape).astype(str) if is_text else pd.to_numeric(table[name])
    return table


class Stored(dict[str, pd.DataFrame]):
    """The tables by name."""

    @classmethod
    def read(cls, folder: Path) -> "Stored":
        """A table that has no file has no rows."""
        files = {name: folder / f"{name}.csv" for name in STORED}
        stored = cls(
            {
                name: read_csv(file) if file.exists() else _typed(table_of(name, []))
                for name, file in files.items()
            }
        )
        add_later_columns(stored)
        return stored

    @property
    def filled(self) -> list[str]:
        of_datasets = (
            f"{name}/{dataset}" for name in OF_FINDINGS.values() for dataset in self[name].dataset.unique()
        )
        return [*(name for name, table in self.items() if len(table)), *of_datasets]

    def of_dataset(self, name: str, dataset: str) -> pd.DataFrame:
        return self[name][self[name].dataset == dataset]

    def of(self, name: str, subject: Subject) -> pd.DataFrame:
        table = self[name]
        rows = table[(table.dataset == subject.dataset) & (table.features == subject.features)]
        return rows[rows.preset == subject.preset] if subject.preset else rows

    @property
    def outcomes(self) -> Mapping[str, Outcome]:
        """By data set."""
        return outcomes_in(self["about"].to_numpy().tolist())

    def about(self, topic: str) -> list[tuple[str, str]]:
        rows = self["about"][self["about"].topic == topic]
        return list(zip(rows["item"], rows.text, strict=True))


def searched(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of `evolved` and of `best`."""
    return table[table.method.isin([EVOLVED, BEST]) & (table.seed != "")]


def chosen_seeds(formulas: pd.DataFrame, methods: tuple[str, ...] = (EVOLVED,)) -> pd.DataFrame:
    """For each fold and preset, the seed that validated best on training rows. Ties go to the first."""
    evolved = formulas[formulas.method.isin(methods) & (formulas.seed != "")]
    return evolved.loc[evolved.groupby([*RUN, "fold"], sort=False).validation_f1.idxmax()]


def of_saved_models(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the fold that each model is trained on: that of all rows, or else the first."""
    folds = table.groupby(RUN).fold.transform(
        lambda folds: ALL_ROWS if ALL_ROWS in set(folds) else folds.iloc[0]
    )
    return table[table.fold == folds]


def lacks_saved_formulas(formulas: pd.DataFrame) -> bool:
    """That is so under k-fold in the tables of version 0.2.0, and where the search on all rows has failed."""
    folds = searched(formulas).groupby(RUN).fold.unique()
    return any(len(of_run) > 1 and ALL_ROWS not in list(of_run) for of_run in folds)


def method_name(method: str, preset: str) -> str:
    return f"{method} ({preset})" if preset else method


def run_name(dataset: str, features: str, preset: str) -> str:
    return f"{dataset} ({features}, {preset})" if preset else f"{dataset} ({features})"

"""Gives the stored tables of earlier versions the columns that they lack."""

import re

import pandas as pd

from evoweight.evaluation.results import BEST_STANDARD
from evoweight.report.contents import OF_GRADES_AND_NUMBERS

_FILE_NAME = r"\.[A-Za-z][A-Za-z0-9]{1,7}"
_LEADING_FILE = re.compile(rf"^[^:]*{_FILE_NAME}(, row \d+)?: ")
_TRANSFERRED = "in the transfer table, "
_NAMED_MID_SENTENCE = {
    r"^.* count as different groups$": "some groups differ only in spelling, and count as different groups",
    r"^.*/ (?=has no class folders)": "a folder ",
    rf"^(the vocabulary of )?.*{_FILE_NAME} (?=has )": r"\1the file ",
    r"^the id .* repeats": "an id repeats",
    r", such as '.*": "",
    r" \(.*\)(?=, and yet the top folders)": "",
}


def add_later_columns(tables: dict[str, pd.DataFrame]) -> None:
    verdicts, warnings = tables["verdicts"], tables["warnings"]
    if "rival" not in verdicts:
        verdicts["rival"] = BEST_STANDARD  # The only one in version 0.1.0.
    if "answer" not in verdicts:
        answers = verdicts.verdict.str.extract(": evolution (helped|did harm),", expand=False)
        verdicts["answer"] = answers.replace("did harm", "harmed").fillna("")
    for name in OF_GRADES_AND_NUMBERS:
        if name not in tables["scores"]:
            tables["scores"][name] = float("nan")
    for curves in (tables["roc"], tables["precision_recall"]):
        if "positive" not in curves:
            curves["positive"] = curves.dataset.map(_second_of_two(tables["confusions"])).fillna("")
    if "without_names" not in warnings:
        warnings["without_names"] = warnings.warning.map(without_names)


def _second_of_two(confusions: pd.DataFrame) -> dict[str, str]:
    """By data set, the class that its curves took for positive."""
    classes = {
        str(name): sorted({*rows.truth, *rows.predicted}) for name, rows in confusions.groupby("dataset")
    }
    return {name: labels[1] for name, labels in classes.items() if len(labels) == 2}


def without_names(warning: str) -> str:
    """A warning says what is wrong and then, after a colon, where. Some start with a file's name."""
    if warning.startswith(_TRANSFERRED):
        return _TRANSFERRED + without_names(warning.removeprefix(_TRANSFERRED))
    what = _LEADING_FILE.sub("", warning).partition(": ")[0]
    for pattern, replacement in _NAMED_MID_SENTENCE.items():
        what = re.sub(pattern, replacement, what)
    return what

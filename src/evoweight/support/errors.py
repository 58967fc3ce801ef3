"""What users are told about their input."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from os import PathLike
from pathlib import Path

BAD_INPUT_STATUS = 2


class InputError(ValueError):
    """Bad data or settings. The message names the file, row or key, and is shown without a traceback."""


class MissingData(InputError):
    """The folder or file of a data set is not there."""


class DamagedError(InputError):
    """A stored file is not as it was written."""

    def __init__(self, path: str | PathLike[str], sign: str) -> None:
        super().__init__(path, sign)
        self.path, self._sign = Path(path), sign

    def __str__(self) -> str:
        return f"{self.path}: the file is damaged ({self._sign})"


@dataclass(frozen=True)
class Notice:
    """A warning about the data. The page, which users share, shows only `what`."""

    what: str
    names: str = ""
    """The samples, groups or cells that are meant."""
    file: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.file, self.what, self.names)))


class DataWarning(UserWarning):
    """Something that may bias the results but does not stop the run. It takes a text or a `Notice`."""

    @property
    def notice(self) -> Notice:
        return self.args[0] if isinstance(self.args[0], Notice) else Notice(str(self))


@contextmanager
def exit_on_bad_input() -> Iterator[None]:
    """For code that Snakemake calls, which would show a traceback."""
    try:
        yield
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT_STATUS)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or all of them if none is near."""
    by_folded = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from: {', '.join(by_folded.values())}."


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def listed(items: Iterable[object]) -> str:
    """The items as a list in prose, as in "a, b and c"."""
    *others, last = (f"{item:g}" if isinstance(item, float) else str(item) for item in items)
    return f"{', '.join(others)} and {last}" if others else last


def stop_if_any(problems: Sequence[str]) -> None:
    """Report all problems at once, so that users need not fix them one run at a time."""
    if problems:
        raise InputError("\n".join(problems))

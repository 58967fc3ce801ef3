"""A folder that lasts as long as a run of Snakemake. Its jobs, and what shows its progress, meet there."""

import json
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import xxhash

from evoweight.support.errors import BAD_INPUT_STATUS, InputError
from evoweight.workflow import paths

RUN_VARIABLE = "EVOWEIGHT_RUN"
"""It names the folder to the run's jobs."""
_SECONDS_OF_CLOCK_ERROR = 2


class JobNews(NamedTuple):
    name: str
    stage: str
    log: str
    seconds: float
    """As estimated."""
    threads: int = 1
    status: int | None = None
    """None until it has ended."""
    error: str = ""
    warnings: Sequence[str] = ()

    @property
    def is_refusal(self) -> bool:
        return self.status == BAD_INPUT_STATUS


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def of(cls, process: int, folder: Path = Path()) -> Self:
        return cls(folder / paths.RUNS / f"{process}@{socket.gethostname()}")

    @classmethod
    def current(cls) -> Self | None:
        """A job that a user starts by hand has none."""
        path = paths.RUNS / os.environ.get(RUN_VARIABLE, "none")
        return cls(path) if path.is_dir() else None

    @property
    def is_here(self) -> bool:
        return self.path.name.partition("@")[2] == socket.gethostname()

    @property
    def may_be_alive(self) -> bool:
        """A process that is younger than the folder has only inherited its number."""
        import psutil

        if not self.is_here:
            return True
        with suppress(psutil.NoSuchProcess, FileNotFoundError):
            process = psutil.Process(int(self.path.name.partition("@")[0]))
            is_older = process.create_time() < self.path.stat().st_mtime + _SECONDS_OF_CLOCK_ERROR
            return is_older and process.status() != psutil.STATUS_ZOMBIE
        return False

    def others(self) -> list[Self]:
        return [type(self)(path) for path in self.path.parent.glob("*@*") if path != self.path]

    def refuse_company(self) -> None:
        """Snakemake's lock lets two runs through if they start at the same moment."""
        (self.path / "busy").touch()
        if any((run.path / "busy").exists() and run.is_here and run.may_be_alive for run in self.others()):
            raise InputError(f"another run is using {Path.cwd()}. Try again when it has ended.")

    @property
    def messages(self) -> Path:
        """What the user is to read. It exists only if the run is watched."""
        return self.path / "messages.txt"

    @property
    def start(self) -> Path:
        """It exists once Snakemake starts jobs, and lists those that are expected."""
        return self.path / "start.json"

    def bookings(self, root: Path) -> Path:
        return self.path / f"{_digest(root)}.jsonl"

    def tell(self, news: JobNews) -> None:
        # The job says itself if the disk is full.
        with suppress(OSError):
            write_whole(self.path / f"{_digest(news.log)}.job", news)

    def news(self, known: dict[Path, int]) -> Iterator[JobNews]:
        """`known` has the date at which each file was last read, and is brought up to date."""
        for file in self.path.glob("*.job"):
            if known.get(file) != (changed := file.stat().st_mtime_ns + file.stat().st_size):
                known[file] = changed
                yield JobNews(*json.loads(file.read_bytes()))


@contextmanager
def speaking() -> Iterator[None]:
    """What is printed to standard error meanwhile reaches the user, even if Snakemake's output does not."""
    if (run := RunFolder.current()) and run.messages.exists():
        with run.messages.open("a", buffering=1, encoding="utf-8") as file, redirect_stderr(file):
            yield
    else:
        yield


def write_whole(file: Path, content: Any) -> None:
    """A reader never sees half of it."""
    (scratch := file.with_suffix(".part")).write_text(json.dumps(content), encoding="utf-8")
    scratch.replace(file)


def _digest(text: object) -> str:
    return xxhash.xxh3_64_hexdigest(str(text).encode())

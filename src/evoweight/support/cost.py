"""What a job is expected to need. docs/cluster.md sets that against measured peaks."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    """On one core of 2021, beside starting Python."""
    mb: float = 0
    mb_a_thread: float = 0
    disk_mb: float = 0
    is_serial: bool = False
    """Further threads would not help."""


class Size(NamedTuple):
    """Of one fold of a channel."""

    samples: int
    rows: int
    """That train."""
    columns: int
    classes: int

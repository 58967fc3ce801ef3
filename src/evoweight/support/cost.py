"""What a job is expected to need. `python -m benchmarks.asked` sets that against measured peaks."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    """On one fast core, such as AMD's Zen 5."""
    mb: float = 0
    mb_a_thread: float = 0
    disk_mb: float = 0
    is_serial: bool = False
    """Further threads would not help."""
    decoding_mb: float = 0
    """What each thread needs for a sample at its full size. The channels of a job share that."""

    @classmethod
    def in_turn(cls, costs: Iterable["Cost"]) -> "Cost":
        """The cost of one job that does all of these. A thread may keep what each of them has made."""
        seconds, mb, mb_a_thread, disk_mb, _, decoding_mb = zip(*map(astuple, costs), strict=True)
        return cls(sum(seconds), max(mb), sum(mb_a_thread), sum(disk_mb), decoding_mb=max(decoding_mb))

    def beside(self, other: "Cost") -> "Cost":
        """With the time and the memory of something that is held all the while."""
        return replace(self, seconds=self.seconds + other.seconds, mb=self.mb + other.mb)

    @classmethod
    def of_steps(cls, costs: Sequence["Cost"]) -> "Cost":
        """The same for steps that keep nothing of each other."""
        is_serial = all(cost.is_serial for cost in costs)
        return replace(cls.in_turn(costs), mb_a_thread=max(c.mb_a_thread for c in costs), is_serial=is_serial)


class Size(NamedTuple):
    """The size of one fold of a channel."""

    samples: int
    rows: int
    """How many of the samples train."""
    columns: int
    classes: int

"""What every descriptor is: a sample in, and local vectors with positions, or one vector, out."""

import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt

from evoweight.data.media.kinds import MEDIA, reader_name, reader_of
from evoweight.support.cost import Cost
from evoweight.support.errors import InputError
from evoweight.support.settings import Kind

Lengths = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]


class Described(NamedTuple):
    vectors: np.ndarray = np.empty((0, 0), np.float32)
    """(descriptors, dimensions), uint8 or float."""
    positions: np.ndarray = np.empty((0, 2))
    """(descriptors, 2): x and y, each as a fraction of the sample's extent. In a sequence, x is time."""
    whole: np.ndarray | None = None
    """One vector for the whole sample or, for a series, its (steps, channels)."""


# Once glibc has freed a block this large, it keeps the memory of smaller ones, and does not fetch fresh pages
# from the system for each array of each sample.
np.empty(32_000_000, np.uint8)


class Shared(dict[Hashable, Any]):
    """What the descriptors of one sample have made of it so far. None of them may change it."""

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self:
            self[key] = make()
        return self[key]

    def described(self, descriptor: "Descriptor", sample: Any) -> Described:
        return self.once(descriptor, lambda: descriptor.extract(sample, self))


class Effort(NamedTuple):
    seconds_a_million: float = 0.25
    """The time for a million pixels or other values."""
    seconds_a_sample: float = 0.001
    kept_mb: float = 8e-4
    """For each descriptor of `sample_per_image`."""
    mb: float = 50
    mb_a_thread: float = 0
    """Where it does not grow with the sample."""


class Descriptor(Kind):
    """A subclass has its keys of the config as fields, and gives `takes`, `sentence` and `describe`."""

    package = "evoweight.descriptors"
    takes: ClassVar[str]
    """The medium that it describes."""
    sentence: ClassVar[str]
    """For the methods paragraph. Its keys in braces are filled in."""
    encoding: ClassVar[Mapping[str, Any]] = {"encoder": "whole"}
    """The defaults of its encoder."""
    effort: ClassVar[Effort] = Effort()
    is_dense: ClassVar[bool] = False
    """Each sample has many descriptors, which fit half precision. So few samples are enough for the words."""
    costly: ClassVar[bool] = False
    """Costly descriptors are stored whole. The others are computed again for counting."""
    baseline: ClassVar[str] = ""
    """A method on `Described.whole` that is scored beside the words."""
    needs: ClassVar[tuple[str, ...]] = ()
    """Modules from the extra of the kind's name."""

    @classmethod
    def named(cls, kind: str, where: str = "kind") -> Any:
        return resolve_name(f"{cls.package}.own:Own") if ":" in kind else super().named(kind, where)

    @property
    def medium_wanted(self) -> str:
        """How the data is to be read. Empty leaves that to its files."""
        return self.takes

    def describe(self, decoded: Any) -> Described:
        raise NotImplementedError

    def extract(self, sample: Any, shared: Shared | None = None) -> Described:
        """Describe a sample from a file or an array."""
        if shared is None or self.takes in ("video", "depth"):  # Their frames are a stream, which is used up.
            return self.describe(self.decode(sample))
        return self.describe(shared.once((self.takes, repr(self.reading())), lambda: self.decode(sample)))

    def stretch_of(self, sample: Any, vector: np.ndarray, position: np.ndarray) -> tuple[np.ndarray, slice]:
        """For figures: the series (steps,) or the spectrogram (steps, bands), and one descriptor's steps."""
        raise NotImplementedError

    def decode(self, sample: Any) -> Any:
        return reader_of(self.takes).read(sample, **self.reading())

    def reading(self) -> dict[str, Any]:
        """The options of the medium's reader. Every use starts here, so a missing extra is named here."""
        if missing := [name for name in self.needs if name not in sys.modules and not find_spec(name)]:
            raise InputError(
                f"the features '{self.kind}' need {' and '.join(missing)}. "
                f"In evoweight's folder, run: pip install '.[{self.kind}]'"
            )
        return {key: getattr(self, key) for key in MEDIA[self.takes].options}

    def found_keys(self, example: Any) -> dict[str, Any]:
        """The keys that follow from this machine, or from an example of the data."""
        return {}

    def admit(self, allowed: Sequence[str]) -> None:
        """Called when a model file asks for this descriptor, with the modules that the user has allowed."""

    @property
    def code(self) -> list[str]:
        return [*super().code, reader_name(self.takes)]

    def whole_length(self, size: int) -> int:
        """About how many values `Described.whole` has, for a sample of this many."""
        return 600

    def cost(self, sizes: Sequence[int], kept: int) -> Cost:
        """The cost of describing samples of these sizes, and of storing `kept` descriptors of each."""
        effort = self.effort
        seconds = sum(sizes) / 1e6 * effort.seconds_a_million + len(sizes) * effort.seconds_a_sample
        working = effort.mb_a_thread or max(sizes) * 2e-4
        return Cost(seconds, effort.mb, working, len(sizes) * max(kept, 10) * effort.kept_mb)


def steps_about(middle: float, length: float) -> slice:
    return slice(max(0, round(middle - length / 2)), round(middle + length / 2))


def in_time(fractions: np.ndarray) -> np.ndarray:
    return np.column_stack([fractions, np.zeros(len(fractions))])

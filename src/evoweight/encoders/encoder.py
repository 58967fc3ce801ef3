"""What every encoder is: learned on training rows without labels, it gives one row for each sample."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from evoweight.data.layout import Layout
from evoweight.descriptors.descriptor import Described
from evoweight.support.cost import Cost
from evoweight.support.settings import Kind


class Encoder(Kind):
    """A subclass has its keys of the config as fields. One with a layout learns a vocabulary in each fold."""

    package = "evoweight.encoders"

    @property
    def layout(self) -> Layout | None:
        return None

    @property
    def draw(self) -> int:
        """How many descriptors of each sample it learns from."""
        return 0

    @property
    def sentence(self) -> str:
        """What the methods paragraph says after the descriptor."""
        return ""

    def learn(self, samples: Iterable[Described], threads: int) -> Any:
        raise NotImplementedError

    def coder(self, vocabulary: Any) -> Callable[[Described], Any]:
        """The function that gives a sample's row."""
        raise NotImplementedError

    def stacked(self, rows: Sequence[Any]) -> Any:
        raise NotImplementedError

    def cost(self, rows: int, costly: bool) -> Cost:
        """The cost of learning from this many samples."""
        return Cost()

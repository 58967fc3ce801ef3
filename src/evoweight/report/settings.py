"""The look of the report, and what it leaves out."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from evoweight.report.contents import TITLED
from evoweight.support.settings import Settings, known

Format = Literal["pdf", "png", "svg", "tiff", "eps"]
Inches = Annotated[float, Field(ge=2.5, le=20)]
Colour = Annotated[str, Field(pattern="^#[0-9A-Fa-f]{6}$")]

# Okabe and Ito's colour-blind safe palette, ordered so that neighbours differ in grey.
_COLOURS = ("#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#CC79A7", "#009E73")


class Names(Settings):
    """How figures and typeset tables call things. An empty name is left out."""

    methods: dict[str, str | None] = Field(default_factory=dict)
    """As in `{best: Ours}`."""
    classes: dict[str, str | None] = Field(default_factory=dict)
    """New names for classes."""
    datasets: dict[str, str | None] = Field(default_factory=dict)
    """New names for data sets."""
    features: dict[str, str | None] = Field(default_factory=dict)
    """New names for sets of features."""

    def method(self, name: str) -> str:
        """It may be followed by its preset in brackets, or by a mark."""
        fits = [
            start
            for start in self.methods
            if name == start or name.startswith((f"{start} (", f"{start} *", f"{start} !"))
        ]
        return (
            f"{self.methods[start := max(fits, key=len)] or ''}{name[len(start) :]}".strip() if fits else name
        )

    def label(self, name: str) -> str:
        return self.classes.get(name, name) or ""

    def dataset(self, name: str) -> str:
        return self.datasets.get(name, name) or ""

    def feature_set(self, name: str) -> str:
        return self.features.get(name, name) or ""


class Style(Settings):
    formats: Annotated[tuple[Format, ...], Field(min_length=1)] = ("pdf", "svg", "png")
    """The formats of figures; also `tiff` and `eps`. The page needs `svg` or `png`, so `[pdf]` gets `svg`
    too.
    """
    titles: bool | dict[str, str | None] = True
    """`false` leaves out the figures' titles. `{roc: My title, confusion: null}` changes or drops some."""
    names: Names = Names()
    """What figures and typeset tables call things."""
    columns: Literal[1, 2] | None = None
    """1 or 2 makes every figure that many columns wide. By default, each takes what suits it."""
    widths: tuple[Inches, Inches] = (3.4, 7.0)
    """The inches of one column and of two."""
    font: str = "DejaVu Sans"
    """An installed font family."""
    font_size: Annotated[float, Field(ge=5, le=14)] = 8
    """In points."""
    colours: Annotated[tuple[Colour, ...], Field(min_length=2)] = _COLOURS
    """At least two. The default is Okabe and Ito's set, which colour-blind readers can tell apart."""
    dpi: Annotated[int, Field(ge=50, le=1200)] = 300
    """The resolution of PNG and TIFF files."""

    @field_validator("titles", mode="before")
    @classmethod
    def _known_figures(cls, titles: Any) -> Any:
        if isinstance(titles, dict):
            known(tuple(map(str, titles)), TITLED, "figure")
        elif not isinstance(titles, bool):
            raise ValueError(
                f"give true, false, or a title for some figures, as in {{roc: My title}}, not {titles!r}"
            )
        return titles

    def title(self, kind: str, usual: str) -> str:
        if isinstance(self.titles, dict):
            return self.titles.get(kind, usual) or ""
        return usual if self.titles else ""

    def width(self, columns: int) -> float:
        """The inches of a figure that, left to itself, takes this many columns."""
        return self.widths[(self.columns or columns) - 1]

    @property
    def line(self) -> float:
        """Inches that a row of text needs."""
        return 1.35 * self.font_size / 72

    @property
    def letter(self) -> float:
        """Inches that an average letter needs."""
        return 0.58 * self.font_size / 72

    def letters(self, inches: float) -> int:
        return int(inches / self.letter)

    @property
    def all_formats(self) -> list[str]:
        """The formats to draw. The page's format comes first."""
        shown = "png" if "png" in self.formats and "svg" not in self.formats else "svg"
        return list(dict.fromkeys((shown, *self.formats)))


class ReportSettings(Style):
    hide_samples: bool = False
    """Leave out the figures that show pixels, and keep sample names and group ids out of the stored tables
    too. The page and the figures never name a sample.
    """
    transfer: bool = True
    """Score each data set's formula on every other data set."""
    permutations: Annotated[int, Field(ge=0, le=100_000)] = 0
    """How often a permutation test shuffles the labels. 0 leaves the test out."""
    learning_curve: bool = False
    """Train again on 10, 25 and 50% of the training rows."""

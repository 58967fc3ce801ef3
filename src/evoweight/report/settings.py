"""The look of the report, and what it leaves out."""

from typing import Annotated, Literal

from pydantic import Field

from evoweight.support.settings import Settings

Inches = Annotated[float, Field(ge=2.5, le=20)]
Colour = Annotated[str, Field(pattern="^#[0-9A-Fa-f]{6}$")]

# Okabe and Ito's colour-blind safe palette, ordered so that neighbours differ in grey.
_COLOURS = ("#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#CC79A7", "#009E73")


class Style(Settings):
    formats: Annotated[tuple[Literal["pdf", "png", "svg"], ...], Field(min_length=1)] = ("pdf", "svg", "png")
    columns: Literal[1, 2] | None = None
    widths: tuple[Inches, Inches] = (3.4, 7.0)
    font: str = "DejaVu Sans"
    font_size: Annotated[float, Field(ge=5, le=14)] = 8
    colours: Annotated[tuple[Colour, ...], Field(min_length=2)] = _COLOURS
    dpi: Annotated[int, Field(ge=50, le=1200)] = 300

    def width(self, columns: int) -> float:
        """Of a figure that, left to itself, takes this many columns."""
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
        """That of the page comes first."""
        shown = "png" if "png" in self.formats and "svg" not in self.formats else "svg"
        return list(dict.fromkeys((shown, *self.formats)))


class ReportSettings(Style):
    hide_samples: bool = False
    transfer: bool = True

"""Where a data set is, and how to read it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from evoweight.data.columns import Columns
from evoweight.data.demo import BUILTIN
from evoweight.data.division import Division
from evoweight.data.layout import Grids
from evoweight.data.media.kinds import FramesAxis, ImageSettings
from evoweight.data.public import PUBLIC
from evoweight.data.question import Question
from evoweight.data.splits import SplitSettings
from evoweight.support.settings import Settings, known

TABLE_IF_SPREADSHEET = "table if spreadsheet"


class LayoutSettings(Settings):
    words: PositiveInt
    """The size of the vocabulary."""
    grids: Grids
    """The levels of the pyramid. 2 means 2 x 2 cells, and `[1, 4]` one row of four. In a sequence, a lone
    number cuts time alone.
    """


class TableSettings(Settings):
    header: bool | None = None
    """Whether the first row is a header. By default, its content decides."""
    categorical: tuple[str, ...] = ()
    """Columns that are categories, though they hold numbers."""
    ignore: tuple[str, ...] = ()
    """Columns that are no features. They still break the scores down."""
    keep: tuple[str, ...] = ()
    """Columns that are features, though they look like ids, dates or row numbers."""


class DataSettings(Question, Division):
    path: Annotated[str, Field(min_length=1)] | None = None
    """Class folders or their zip, a sheet, annotations, a table, counts, or a file of many samples."""
    builtin: str | None = None
    """In place of a path: `cells`, the demo's generated cells, or `photo-tiles`."""
    public: str | None = None
    """In place of a path: the name of a public data set."""
    mirror: str | None = None
    """With `public`: the address of a folder that holds the archive."""
    columns: Columns = Columns()
    """The headers of the sheet's columns."""
    labels: str | None = None
    """For counts: a separate sheet with a column `label`, in the order of the rows."""
    further_labels: Annotated[
        tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
    ] = ()
    """Sheets with the columns `sample` and `label`, for rows without a label, as from `to_label.csv`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where the numbers leave it in doubt."""
    layout: LayoutSettings | None = None
    """For counts: the words and the pyramid that their terms stand for."""
    table: TableSettings = TableSettings()
    """How a table of measurements is read."""
    images: ImageSettings = ImageSettings()
    """How an image file becomes one picture."""
    frames_axis: FramesAxis = None
    """Whether frames are the `first` or `last` axis of an array of depths. By default, the format decides.
    """
    classes: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    """Use only these classes, and show them in this order. Put names that look like numbers in quotes."""
    label_pattern: re.Pattern[str] | None = None
    """A regular expression that finds the class in a sample's path: its first bracket, or else the whole
    match.
    """
    group_pattern: re.Pattern[str] | None = None
    """The same for the group."""
    independent: bool = False
    """Your word that the samples share no source. No groups are then looked for; given ones still hold."""
    duplicates: Literal["group", "warn", "drop", "refuse"] = "group"
    """What to do about copies. With `group`, they share a group, and test copies of training samples are left
    out. `drop` also leaves out all but the first of identical samples, and `refuse` stops at them. `warn`
    keeps every sample where it is, as for a published split.
    """
    skip_unreadable: bool = False
    """Leave out files that cannot be read, with a warning."""
    split: SplitSettings = SplitSettings()
    """By default the data's own split, or else 5 folds, or one fold for each of fewer groups."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.path, self.builtin, self.public)) != 1:
            raise ValueError("give one of 'path', 'public' and 'builtin'")
        for name, options in ((self.builtin, BUILTIN), (self.public, PUBLIC)):
            known(() if name is None else (name,), options, "data set")
        return self


@dataclass(frozen=True)
class DataFile:
    """Counts or a table, with what the check found that it holds."""

    path: Path
    kind: str
    settings: DataSettings
    digest: str
    fingerprint: str
